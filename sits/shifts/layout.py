"""The evidence model's input: the sentences of whole conversations, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

type Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Sentences:
    """Every conversation has a turn, and every turn has a sentence, which may be empty."""

    texts: list[str]
    offset: Indices  # Per sentence: its character offset in its turn
    word_count: Indices  # Per sentence, stop words included
    token_start: Indices  # Per sentence, and one more: the index of its first entry in `word`
    word: Indices  # Per content word: its vocabulary index
    turn_start: Indices  # Per turn, and one more: its first sentence
    speaker: Indices  # Per turn
    pause: NDArray[np.float64]  # Per turn: seconds of silence before it; NaN if unknown
    conversation_start: Indices  # Per conversation, and one more: its first turn

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def turn(self) -> Indices:
        """Per sentence: its turn."""
        return expand_offsets(self.turn_start)

    @cached_property
    def turn_conversation(self) -> Indices:
        """Per turn: its conversation."""
        return expand_offsets(self.conversation_start)

    @cached_property
    def conversation(self) -> Indices:
        """Per sentence: its conversation."""
        return self.turn_conversation[self.turn]

    @cached_property
    def first_sentence(self) -> Indices:
        """Per conversation, and one more: its first sentence."""
        return self.turn_start[self.conversation_start]

    @cached_property
    def participant(self) -> Indices:
        """Per turn: an index of its (conversation, speaker) pair."""
        pair = self.turn_conversation * (self.speaker.max() + 1) + self.speaker
        return np.unique(pair, return_inverse=True)[1]

    @cached_property
    def conversation_words(self) -> tuple[Indices, Indices]:
        """Per content word: an index of its (conversation, word) pair; and each pair's count."""
        conversation = self.conversation[expand_offsets(self.token_start)]
        pair = conversation * (self.word.max(initial=0) + 1) + self.word
        return np.unique(pair, return_inverse=True, return_counts=True)[1:]

    @cached_property
    def is_eligible(self) -> NDArray[np.bool_]:
        """Per sentence: whether it can shift. A conversation's first turn cannot."""
        return self.turn > self.conversation_start[self.conversation]

    @cached_property
    def is_second_turn(self) -> NDArray[np.bool_]:
        """Per sentence: whether its turn follows a conversation's first."""
        return self.turn == self.conversation_start[self.conversation] + 1

    def select_conversations(self, first: int, end: int) -> Sentences:
        """Return the conversations with indices from `first` up to, but excluding, `end`."""
        turns = slice(self.conversation_start[first], self.conversation_start[end])
        rows = slice(self.first_sentence[first], self.first_sentence[end])
        token_start = self.token_start[rows.start : rows.stop + 1]
        return Sentences(
            texts=self.texts[rows],
            offset=self.offset[rows],
            word_count=self.word_count[rows],
            token_start=token_start - token_start[0],
            word=self.word[token_start[0] : token_start[-1]],
            turn_start=self.turn_start[turns.start : turns.stop + 1] - rows.start,
            speaker=self.speaker[turns],
            pause=self.pause[turns],
            conversation_start=self.conversation_start[first : end + 1] - turns.start,
        )

    def split_batches(self, size: int = 20_000) -> list[Sentences]:
        """Split into runs of whole conversations with about `size` sentences each."""
        edges = np.flatnonzero(np.diff(self.first_sentence[:-1] // size, prepend=-1, append=-1))
        return [self.select_conversations(first, end) for first, end in pairwise(edges.tolist())]

    def find_window(self, position: Indices, width: float) -> tuple[Indices, Indices]:
        """Return the fewest sentences that cover `width` on each side of each sentence's start.

        `position` is a running total per sentence, and one more. The windows are [start, i) and
        [i, end), clipped to the conversation.
        """
        start = np.searchsorted(position, position[:-1] - width, side="right") - 1
        end = np.searchsorted(position, position[:-1] + width)
        return self.clip(start), self.clip(end)

    def clip(self, index: Indices) -> Indices:
        """Clip one sentence boundary per sentence to that sentence's conversation."""
        first = self.first_sentence
        return index.clip(first[self.conversation], first[self.conversation + 1])

    def lag_sentences(self, values: NDArray, step: int) -> NDArray:
        """Return the value of the sentence `step` later in the same conversation, or else 0."""
        return _lag(values, self.conversation, step)

    def lag_turns(self, values: NDArray, step: int) -> NDArray:
        """Return, per sentence, the value of the turn `step` later, or else 0."""
        return _lag(values, self.turn_conversation, step)[self.turn]


def expand_offsets(offsets: NDArray[np.integer]) -> Indices:
    """Return the group of each element, given each group's first index and the total."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def accumulate(values: NDArray) -> NDArray:
    """Return the prefix sums along the first axis, starting with 0."""
    dtype = np.float64 if values.dtype.kind == "f" else np.int64
    return np.cumulative_sum(values, axis=0, dtype=dtype, include_initial=True)


def compute_group_means(values: NDArray, group: Indices, prior_count: float = 0) -> NDArray:
    """Return each element's group mean, shrunk towards 0 by `prior_count` observations."""
    return np.bincount(group, values)[group] / (np.bincount(group)[group] + prior_count)


def measure_gaps(key: Indices) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each element's distance to the previous and the next equal key; inf if none."""
    order = np.argsort(key, kind="stable")
    gap = np.where(np.diff(key[order]) == 0, np.diff(order), np.inf)
    before, after = np.full((2, len(key)), np.inf)
    before[order[1:]], after[order[:-1]] = gap, gap
    return before, after


def _lag(values: NDArray, group: Indices, step: int) -> NDArray:
    index = np.arange(len(values)) + step
    clipped = index.clip(0, len(values) - 1)
    return np.where((index == clipped) & (group[clipped] == group), values[clipped], 0)
