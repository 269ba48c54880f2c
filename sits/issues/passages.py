"""Passages, the short runs of tokens within a turn to which issues are assigned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sits.corpus.corpus import Corpus

MAX_PASSAGE_TOKENS = 25
_BLOCK_TOKEN_RANGE = (20, 80)
_MIN_BLOCK_COUNT = 200  # A corpus with fewer blocks gets shorter ones


def build_indicator(labels: NDArray[np.integer]) -> sparse.csr_array:
    """Return a (group, item) matrix whose product with an array sums its rows by `labels`."""
    item_count = len(labels)
    return sparse.csr_array((np.ones(item_count, np.float32), (labels, np.arange(item_count))))


@dataclass(frozen=True, eq=False)
class Passages:
    """A partition of the corpus in text order. An unmodelled turn is one empty passage."""

    counts: sparse.csr_array  # (passage, word)
    turn_row: NDArray[np.intp]  # Per passage: its row in `corpus.turns`
    is_conversation_start: NDArray[np.bool_]

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        """Split each turn into equal parts of at most MAX_PASSAGE_TOKENS tokens."""
        tokens = corpus.tokens
        turn_sizes = np.zeros(len(corpus.turns), dtype=np.int64)
        turn_sizes[corpus.modelled_rows] = np.diff(tokens.turn_start)
        part_counts = np.maximum(1, -(-turn_sizes // MAX_PASSAGE_TOKENS))
        turn_row = np.repeat(np.arange(len(turn_sizes)), part_counts)
        part = np.arange(len(turn_row)) - (part_counts.cumsum() - part_counts)[turn_row]
        offsets = (turn_sizes.cumsum() - turn_sizes)[turn_row]
        offsets += part * turn_sizes[turn_row] // part_counts[turn_row]
        values = np.ones(tokens.n_tokens, np.float32)
        counts = sparse.csr_array(
            (values, tokens.word.copy(), np.r_[offsets, tokens.n_tokens]),
            shape=(len(turn_row), tokens.n_words),
        )
        counts.sum_duplicates()
        is_first_turn = ~corpus.turns["conversation"].duplicated().to_numpy()
        return cls(counts, turn_row, is_first_turn[turn_row] & (part == 0))

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """The number of tokens of each passage."""
        return self.counts.sum(axis=1, dtype=float)

    @cached_property
    def blocks(self) -> Passages:
        """Runs of consecutive passages of about equal size, which may span turns."""
        block_size = np.clip(self.sizes.sum() // _MIN_BLOCK_COUNT, *_BLOCK_TOKEN_RANGE)
        offsets = self.sizes.cumsum() - self.sizes
        is_start = self.is_conversation_start | (np.diff(offsets // block_size, prepend=-1) > 0)
        counts = build_indicator(is_start.cumsum() - 1) @ self.counts
        return Passages(counts, self.turn_row[is_start], self.is_conversation_start[is_start])
