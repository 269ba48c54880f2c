"""Application of the trained shift model to the turns of a corpus."""

from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.corpus.settings import PrepareSettings
from sits.corpus.terms import build_terms, tokenise_texts
from sits.embeddings.vectors import WordVectors, load_english_vectors
from sits.shifts.blocks import build_lattice
from sits.shifts.features import compute_inputs
from sits.shifts.lattice import Lattice, concatenate_lattices
from sits.shifts.layout import Sentences, accumulate
from sits.shifts.model import ShiftModel, load_packaged_model
from sits.shifts.sentences import find_sentence_offsets


def compute_lattice(turns: pd.DataFrame, settings: PrepareSettings) -> Lattice:
    """Score every sentence of `turns`, which has a row per turn, grouped by conversation."""
    model = load_shift_model(settings)
    sentences = split_sentences(turns, settings)
    vectors = load_vectors(sentences, settings)
    parts = []
    for batch in sentences.split_batches():  # Batches bound the memory of the features
        inputs = compute_inputs(batch, vectors)
        parts.append(build_lattice(batch, model.predict(batch, inputs), inputs.vectors))
    return concatenate_lattices(parts)


def load_shift_model(settings: PrepareSettings) -> ShiftModel:
    """Return the model `settings.shift_model`, or else the packaged one."""
    if settings.shift_model is None:
        return load_packaged_model()
    return ShiftModel.load(Path(settings.shift_model).expanduser())


def load_vectors(sentences: Sentences, settings: PrepareSettings) -> WordVectors | None:
    """Return a table derived from `settings.encoder`, the English table, or None."""
    if settings.encoder is not None:
        from sits.embeddings.derive import derive_vectors

        return derive_vectors([sentences.texts], str(settings.encoder), only_seen=True)
    return load_english_vectors() if settings.language == "en" else None


def split_sentences(turns: pd.DataFrame, settings: PrepareSettings) -> Sentences:
    """Split and tokenise `turns`, which has a row per turn, grouped by conversation."""
    turn_texts = turns["text"].tolist()
    offsets = list(map(find_sentence_offsets, turn_texts))
    texts = [
        text[start:end]
        for text, starts in zip(turn_texts, offsets, strict=True)
        for start, end in pairwise([*starts, len(text)])
    ]
    tokenised = tokenise_texts(texts, settings.language)
    term = build_terms(tokenised, settings)[0][tokenised.form]
    conversation = pd.factorize(turns["conversation"])[0]
    return Sentences(
        texts=texts,
        offset=np.fromiter(chain.from_iterable(offsets), dtype=np.int64),
        word_count=np.diff(tokenised.text_start),
        token_start=accumulate(term >= 0)[tokenised.text_start],
        word=term[term >= 0].astype(np.int64),
        turn_start=np.cumsum([0, *map(len, offsets)]),
        speaker=pd.factorize(turns["speaker"], sort=True)[0],
        pause=_measure_pauses(turns),
        conversation_start=np.flatnonzero(np.diff(conversation, prepend=-1, append=-1)),
    )


def mark_sentences(
    sentences: Sentences, turns: pd.DataFrame, shifts: pd.DataFrame
) -> NDArray[np.bool_]:
    """Return True at the sentence nearest to each conversation, turn and shift_offset given."""
    keys = ["conversation", "turn"]
    rows = pd.MultiIndex.from_frame(turns[keys]).get_indexer(pd.MultiIndex.from_frame(shifts[keys]))
    is_shift = np.zeros(len(sentences), dtype=bool)
    for row, offset in zip(rows, shifts["shift_offset"], strict=True):
        first, end = sentences.turn_start[row : row + 2]
        is_shift[first + np.abs(sentences.offset[first:end] - offset).argmin()] = True
    return is_shift


def _measure_pauses(turns: pd.DataFrame) -> NDArray[np.float64]:
    if not {"start", "end"} <= set(turns):
        return np.full(len(turns), np.nan)
    times, conversation = turns[["start", "end"]].astype(float), turns["conversation"]
    latest_end = times["end"].groupby(conversation).cummax().groupby(conversation).shift()
    return (times["start"] - latest_end).to_numpy()
