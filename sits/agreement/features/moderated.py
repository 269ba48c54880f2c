"""Features of turns in moderated conversations. The patterns are model-written."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sits.agreement.arrays import BoolArray, FloatArray, take_or_default
from sits.agreement.batches import Batch
from sits.agreement.features.statements import MAX_SEARCH_CHARACTERS

PREFIX_CHARACTERS = 120
CONVERSATION_PSEUDOCOUNT = 10  # Shrinks a conversation's mean towards 0, in turns
THIRD_PERSON = re.compile(r"\b(?:he|she|his|him|her|opponents?|other side)\b", re.IGNORECASE)
SECOND_PERSON = re.compile(r"(?<!thank )(?<!tell )\byour?\b(?! know)", re.IGNORECASE)
REBUTTAL_REQUEST = re.compile(
    r"\b(?:respon(?:d|se)|rebut\w*|reply|react\w*|comment|opponents?|other side)\b", re.IGNORECASE
)
_OPENER = r"^\W*(?:(?:well|oh|uh|um|look)\W+)*"
_AFFIRMATIVE = re.compile(
    _OPENER
    + r"(?:yes|yeah|yep|absolutely|of course|right|correct|i (?:sure )?(?:do|am|would|will|did)"
    r"(?=[.,]))\b(?! not)",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(
    _OPENER
    + r"(?:no|not|never|(?:absolutely|of course) not|i (?:don't|do not|wouldn't|would not))\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|never|wrong|\w+n['’]t)\b", re.IGNORECASE)
_REPORTED_SPEECH = re.compile(
    r"(?<!\bi )\b(?:said|says|saying|talks|claims?|just heard)\b|\bthe fact\b", re.IGNORECASE
)
_COURTESY = re.compile(r"\b(?:thanks?|good evening|my name)\b", re.IGNORECASE)


def search_texts(pattern: re.Pattern[str], texts: Sequence[str], length: int) -> BoolArray:
    """Return whether `pattern` occurs in the first `length` characters of each of `texts`."""
    return np.array([bool(pattern.search(text, 0, length)) for text in texts], dtype=bool)


def extract_moderated_features(batch: Batch, polarity: FloatArray) -> FloatArray:
    """Describe each turn's role, prompt and mentions.

    Parameters
    ----------
    batch : Batch
    polarity : float array of shape (n_spurts,)
        The reply model's log odds of agreement against disagreement.

    Returns
    -------
    float array of shape (n_spurts, n_features)
    """
    spurts, texts, is_participant = batch.spurts, batch.texts, batch.is_participant
    previous = spurts.get_neighbours(-1)
    prompts = [text[-200:] for text in batch.get_texts(previous)]
    follows_participant = take_or_default(is_participant, previous, False) & is_participant
    is_long_prompt = take_or_default(spurts.tokens.lengths, previous, 0) >= 10
    is_question = is_long_prompt & np.array(["?" in prompt for prompt in prompts])

    rows, starts = batch.mentions["row"].to_numpy(), batch.mentions["start"].to_numpy()
    targets = batch.mentioned_spurts
    names_participant = take_or_default(is_participant, targets, False)
    names_early, names_later = (
        np.isin(spurts.indices, rows[names_participant & (starts < limit)]) & is_participant
        for limit in (PREFIX_CHARACTERS, MAX_SEARCH_CHARACTERS)
    )
    next_speakers = spurts.get_speaker_ids(spurts.get_neighbours(1)[rows])
    names_third = names_participant & (spurts.get_speaker_ids(targets) != next_speakers)
    prompt_names_rival = np.isin(previous, rows[names_third]) & ~follows_participant

    groups = pd.Series(polarity * is_participant).groupby(spurts.conversation_ids)
    turn_counts = np.bincount(spurts.conversation_ids, is_participant)[spurts.conversation_ids]
    mean_polarity = groups.transform("sum").to_numpy() / (turn_counts + CONVERSATION_PSEUDOCOUNT)
    is_affirmative = search_texts(_AFFIRMATIVE, texts, PREFIX_CHARACTERS)
    is_negative = search_texts(_NEGATIVE, texts, PREFIX_CHARACTERS)
    has_third_person = search_texts(THIRD_PERSON, texts, 2 * PREFIX_CHARACTERS)
    has_negation = search_texts(_NEGATION, texts, 2 * PREFIX_CHARACTERS)
    participant_features = [
        np.ones(len(spurts)),
        follows_participant,
        follows_participant & search_texts(SECOND_PERSON, texts, PREFIX_CHARACTERS),
        follows_participant & has_negation,
        follows_participant * mean_polarity,
        is_question & ~follows_participant,
        search_texts(REBUTTAL_REQUEST, prompts, 200) & ~follows_participant,
        prompt_names_rival,
        names_early,
        names_later,
        names_later & has_negation,
        has_third_person,
        has_third_person & ~is_question,
        has_negation,
        is_affirmative,
        is_affirmative & is_long_prompt,
        is_negative,
        search_texts(_REPORTED_SPEECH, texts, 2 * PREFIX_CHARACTERS),
        search_texts(_COURTESY, texts, PREFIX_CHARACTERS),
        spurts.tokens.lengths < 4,
        np.log1p(spurts.tokens.lengths) / 3,
        mean_polarity,
    ]
    # The factor weakens the L2 penalty relative to the log odds that accompany these features.
    return 2.0 * np.column_stack(participant_features) * is_participant[:, None]
