"""The table of segments, with their main topics and keywords."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sits.corpus.corpus import Corpus
from sits.posterior.topics import assign_main_topics

KEYWORD_COUNT = 5


def build_segment_table(
    corpus: Corpus, turns: pd.DataFrame, topics: NDArray[np.float32]
) -> pd.DataFrame:
    """Build a row per segment.

    Parameters
    ----------
    corpus : Corpus
    turns : DataFrame
        The corpus's turns with the columns boundary, segment, shift_probability and shift_offset.
    topics : float array of shape (n_topics, n_words)
        Word counts; no rows if the model has no shared topics.
    """
    first_rows = np.flatnonzero(turns["boundary"])
    last_rows = np.append(first_rows[1:], len(turns)) - 1
    counts = _count_words(corpus, first_rows)
    topic = pd.array([None] * len(first_rows), dtype="Int64")
    if len(topics):
        topic[:] = assign_main_topics(counts, topics) + 1
        topic[np.diff(counts.indptr) == 0] = pd.NA  # No modelled turn
    first_turns = turns.iloc[first_rows].reset_index(drop=True)
    return pd.DataFrame(
        {
            "conversation": first_turns["conversation"],
            "segment": first_turns["segment"],
            "first_turn": first_turns["turn"],
            "last_turn": turns["turn"].to_numpy()[last_rows],
            "turns": last_rows - first_rows + 1,
            "words": np.add.reduceat(turns["words"].to_numpy(), first_rows),
            "speaker": first_turns["speaker"],
            "shift_probability": first_turns["shift_probability"],
            "shift_offset": first_turns["shift_offset"],
            "topic": topic,
            "keywords": _extract_keywords(counts, corpus.vocabulary),
        }
    )


def _count_words(corpus: Corpus, first_rows: NDArray[np.intp]) -> sparse.csr_array:
    """Return counts of shape (n_segments, n_words); tokens are already in row order."""
    tokens = corpus.tokens
    first_turns = np.searchsorted(corpus.modelled_rows, first_rows)
    row_offsets = tokens.turn_start[np.r_[first_turns, tokens.n_turns]]
    counts = sparse.csr_array(
        (np.ones(tokens.n_tokens, np.int32), tokens.word.copy(), row_offsets),
        shape=(len(first_rows), tokens.n_words),
    )
    counts.sum_duplicates()
    return counts


def _extract_keywords(counts: sparse.csr_array, vocabulary: list[str]) -> list[str]:
    """Return each segment's top words by tf-idf, with segments as documents."""
    document_frequency = np.bincount(counts.indices)[counts.indices]
    weight = -counts.data * np.log((counts.shape[0] + 1) / document_frequency)
    word = np.array(vocabulary, dtype=object)[counts.indices]
    return [
        ", ".join(word[start:end][weight[start:end].argsort(kind="stable")[:KEYWORD_COUNT]])
        for start, end in pairwise(counts.indptr.tolist())
    ]
