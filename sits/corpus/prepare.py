"""Build a corpus from turns."""

import numpy as np
import pandas as pd

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.corpus.corpus import NO_SHIFT_NOTE, Corpus
from sits.corpus.evidence import compute_lattice
from sits.corpus.frames import clean_turns
from sits.corpus.language_detection import check_language
from sits.corpus.settings import PrepareSettings
from sits.corpus.terms import build_terms, tokenise_texts
from sits.corpus.tokens import Tokens


def prepare_corpus(
    turns: pd.DataFrame, settings: PrepareSettings | None = None, *, with_evidence: bool = True
) -> Corpus:
    """Tokenise turns and build the arrays that the samplers use.

    Parameters
    ----------
    turns : DataFrame
        Columns conversation, speaker and text. Turns with fewer than `min_tokens` kept words stay
        in the corpus but are not modelled.
    settings : PrepareSettings, optional
        Language, stop words and thresholds.
    with_evidence : bool
        Apply the shift model, which only `ensemble` needs.

    Returns
    -------
    Corpus

    Raises
    ------
    InputError
        If the table is malformed, in another language, or too short to contain a shift.
    """
    settings = settings or PrepareSettings()
    input_frame = turns
    turns, notes = clean_turns(input_frame)
    source_names = format_truncated_list(
        input_frame["file" if "file" in input_frame else "conversation"].astype(str).unique()
    )
    conversation, conversations = pd.factorize(turns["conversation"])
    speaker, speakers = pd.factorize(turns["speaker"], sort=True)
    _check_is_conversation(turns, source_names)

    text = tokenise_texts(turns["text"].tolist(), settings.language)
    first_word = text.text_start[np.flatnonzero(np.diff(conversation, prepend=-1, append=-1))]
    if settings.default_stop_words:
        conversation_forms = dict(
            zip(conversations, np.split(text.form, first_word[1:-1]), strict=True)
        )
        notes += check_language(text.forms, conversation_forms, settings.language)

    term_of_form, terms = build_terms(text, settings)
    # The index of each kept word among all words.
    word_index = np.flatnonzero((term_of_form >= 0)[text.form])
    length = np.diff(np.searchsorted(word_index, text.text_start))
    modelled = length >= settings.min_tokens
    turns = turns.assign(words=np.diff(text.text_start), tokens=length, modelled=modelled)
    notes += _check_enough_text(turns, settings, source_names)

    word_index, length = word_index[np.repeat(modelled, length)], length[modelled]
    term = term_of_form[text.form[word_index]]
    used = np.bincount(term, minlength=len(terms)) > 0
    conversation = conversation[modelled]
    tokens = Tokens(
        word=(np.cumsum(used, dtype=np.int32) - 1)[term],
        position=(word_index - np.repeat(first_word[conversation], length)).astype(np.int32),
        turn_start=np.append(0, length.cumsum()).astype(np.int32),
        conversation_start=np.flatnonzero(np.diff(conversation, prepend=-1, append=-1)).astype(
            np.int32
        ),
        speaker=speaker[modelled].astype(np.int32),
        n_words=int(used.sum()),
        n_speakers=len(speakers),
        row=np.flatnonzero(modelled),
        lattice=compute_lattice(turns, settings) if with_evidence else None,
    )
    return Corpus(turns, tokens, terms[used].tolist(), speakers.tolist(), settings, notes)


def _check_is_conversation(turns: pd.DataFrame, source_names: str) -> None:
    if turns["speaker"].nunique() == 1:
        turn = "one turn" if len(turns) == 1 else f"{len(turns):,} turns"
        raise InputError(
            f"{source_names}: only one speaker, '{turns['speaker'].iloc[0]}', with {turn}. "
            "sits compares speakers: check that every turn is marked with who speaks."
        )
    if turns["conversation"].is_unique:
        raise InputError(
            f"{source_names}: each conversation has only one turn, so no topic can shift. "
            "Keep the turns of a conversation in one file, or under one conversation name."
        )


def _check_enough_text(
    turns: pd.DataFrame, settings: PrepareSettings, source_names: str
) -> list[str]:
    """Reject a corpus with no possible shift; return a warning about such conversations."""
    if not turns["tokens"].any():
        rare = f" and words seen under {settings.min_count} times" if settings.min_count > 1 else ""
        raise InputError(
            f"{source_names}: nothing but stop words{rare}, so there are no topics to follow. "
            "Check that the text is what was said, or give a longer transcript."
        )
    too_short = turns.groupby("conversation", sort=False)["modelled"].sum() < 2
    if too_short.all():
        raise InputError(
            f"{source_names}: no conversation has two turns with {settings.min_tokens} or more "
            "words that are not stop words. Give a longer transcript, or lower min_tokens."
        )
    if not too_short.any():
        return []
    return [
        f"{NO_SHIFT_NOTE} {format_truncated_list(too_short.index[too_short])}, "
        "for lack of two turns long enough to model."
    ]
