"""The distribution over segmentations that the evidence defines, and exact inference in it.

A segmentation is a set of sentences, at most one per block. Its weight is the product of their
odds and of a factor per segment. Imports only NumPy, because every chain job loads it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sits.shifts._lattice import compute_marginals, filter_forward, sample_backward
from sits.shifts.layout import Indices, accumulate, expand_offsets

MAX_LOG_FACTOR = 25.0
SOLVER_STEPS = 14


@dataclass(frozen=True, eq=False)
class Lattice:
    """All turns of a corpus, as sentences that are grouped into blocks."""

    log_odds: NDArray[np.float32]  # Per sentence
    offset: Indices  # Per sentence: its character offset in its turn
    turn_start: Indices  # Per turn, and one more: its first sentence
    speaker: Indices  # Per turn
    conversation_start: Indices  # Per conversation, and one more: its first turn
    block_start: Indices  # Per block: its first sentence. A conversation's first turn is a block.
    # Log weight of a segment, by (first block, number of blocks - 1); longer ones use the last.
    segment_scores: NDArray[np.float32]

    @cached_property
    def turn(self) -> Indices:
        """Per sentence: its turn."""
        return expand_offsets(self.turn_start)

    @cached_property
    def block(self) -> Indices:
        """Per sentence: its block."""
        return expand_offsets(np.append(self.block_start, len(self.log_odds)))

    @cached_property
    def conversation(self) -> Indices:
        """Per sentence: its conversation."""
        return expand_offsets(self.turn_start[self.conversation_start])

    @cached_property
    def first_block(self) -> Indices:
        """Per conversation, and one more: its first block."""
        return np.searchsorted(self.block_start, self.turn_start[self.conversation_start])

    @cached_property
    def odds(self) -> NDArray[np.float64]:
        return np.exp(self.log_odds, dtype=np.float64)

    def compute_probabilities(self, factor: NDArray | float = 1.0) -> NDArray[np.float64]:
        """Return each sentence's probability of a shift, with its odds multiplied by `factor`."""
        share, opened, closed = self._filter(factor)
        marginal = compute_marginals(opened, closed, self.segment_scores, self.first_block)
        marginal[self.first_block[:-1]] = 0
        return share * marginal[self.block]

    def sample_shifts(self, factor: NDArray | float, rng: np.random.Generator) -> Indices:
        """Return the sentences of one exact draw, with the odds multiplied by `factor`."""
        share, opened, closed = self._filter(factor)
        uniform = rng.random(len(opened))
        starts = sample_backward(opened, closed, self.segment_scores, self.first_block, uniform)
        starts[self.first_block[:-1]] = False
        return sample_group_members(share, self.block_start[starts], rng)

    def solve_factor(self, target: NDArray, group: Indices) -> NDArray[np.float64]:
        """Return the factor per sentence that gives each group `target` expected shifts.

        `group` has an index into `target` per sentence, and is constant within a conversation.
        """
        log_factor = np.zeros(len(target))
        for step in MAX_LOG_FACTOR * 0.5 ** np.arange(1, SOLVER_STEPS + 1):  # Bisection
            count = np.bincount(group, self.compute_probabilities(np.exp(log_factor)[group]))
            log_factor += step * np.sign(target - count)
        return np.exp(log_factor)[group]

    def locate_shifts(self) -> Indices:
        """Return, per turn, the character offset of the sentence with the highest odds."""
        return self.offset[find_group_maxima(self.log_odds, self.turn_start[:-1])]

    def _filter(self, factor: NDArray | float) -> tuple[NDArray, NDArray, NDArray]:
        odds = self.odds * factor
        total = np.add.reduceat(odds, self.block_start)
        opened, closed = filter_forward(np.log(total), self.segment_scores, self.first_block)
        return odds / total[self.block], opened, closed


def concatenate_lattices(parts: Sequence[Lattice]) -> Lattice:
    """Join lattices of consecutive conversations, which must index the same speakers."""

    def join_offsets(name: str) -> Indices:
        return accumulate(np.concatenate([np.diff(getattr(part, name)) for part in parts]))

    firsts = np.cumsum([0, *(len(part.log_odds) for part in parts[:-1])])
    return Lattice(
        log_odds=np.concatenate([part.log_odds for part in parts]),
        offset=np.concatenate([part.offset for part in parts]),
        turn_start=join_offsets("turn_start"),
        speaker=np.concatenate([part.speaker for part in parts]),
        conversation_start=join_offsets("conversation_start"),
        block_start=np.concatenate(
            [first + part.block_start for first, part in zip(firsts, parts, strict=True)]
        ),
        segment_scores=np.concatenate([part.segment_scores for part in parts]),
    )


def sample_group_members(share: NDArray, starts: Indices, rng: np.random.Generator) -> Indices:
    """Draw an index from each run of `share` that begins at `starts`. A run's shares sum to 1."""
    total = accumulate(share)
    target = total[starts] + rng.random(len(starts)) * (1 - 1e-6)
    return np.searchsorted(total, target, side="right") - 1


def find_group_maxima(values: NDArray, starts: Indices) -> Indices:
    """Return the index of the first maximum of each run of `values` that begins at `starts`."""
    maxima = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(values)))
    candidates = np.flatnonzero(values == maxima)
    return candidates[np.searchsorted(candidates, starts)]
