"""Decoding of one segmentation from many draws.

The draws often agree on the approximate position of a shift but not on its turn, so that no single
turn reaches probability 0.5. Boundaries are therefore selected greedily to minimise the expected Pk
and WindowDiff against the draws.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sits.samplers.settings import ModelSettings

MAX_DRAWS = 400
MAX_WINDOW_BOUNDARIES = 3  # Counts above this are clipped
EXACT_MATCH_WEIGHT = 0.25  # Weight of the per-turn loss; the window loss has weight 1


class Decoding(NamedTuple):
    """The parameters of the greedy selection."""

    min_gain: float  # Without a known count, boundaries are added while they gain more than this
    window_scale: float  # On half the mean length of the draws' segments


PAPER_DECODING = Decoding(0.25, 1.0)  # The positive threshold offsets overconfident draws
# The threshold offsets some of the per-turn loss; doubtful shifts shorten the draws' segments.
GUIDED_DECODING = Decoding(-0.1, 1.35)


def decode_boundaries(
    shifts: NDArray[np.bool_],
    is_first: NDArray[np.bool_],
    settings: ModelSettings,
    counts: NDArray[np.integer] | None = None,
    decoding: Decoding = PAPER_DECODING,
) -> NDArray[np.bool_]:
    """Decode the segmentation with the least expected window error.

    Parameters
    ----------
    shifts : bool array of shape (n_draws, n_turns)
    is_first : bool array of shape (n_turns,)
        True at each conversation's first turn.
    settings : ModelSettings
        `settings.segments`, if set, fixes the mean number of segments per conversation.
    counts : int array of shape (n_conversations,), optional
        The known number of segments of each conversation.
    decoding : Decoding

    Returns
    -------
    bool array of shape (n_turns,)
        True where a segment starts.
    """
    is_boundary = is_first.copy()
    probability = shifts.mean(axis=0)
    draws = shifts[:: -(-len(shifts) // MAX_DRAWS)]
    offsets = [*np.flatnonzero(is_first).tolist(), len(is_first)]
    if counts is None and settings.segments is not None:
        counts = _allocate_segment_counts(
            settings.segments, np.add.reduceat(probability, offsets[:-1])
        )
    for conversation in range(len(offsets) - 1):
        span = slice(offsets[conversation] + 1, offsets[conversation + 1])
        if span.start < span.stop:
            boundary_count = None if counts is None else int(counts[conversation]) - 1
            is_boundary[span] = _select_boundaries(
                draws[:, span], probability[span], boundary_count, decoding
            )
    return is_boundary


def _allocate_segment_counts(mean: float, expected: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return segment counts that average `mean`, with boundaries proportional to `expected`."""
    weight = np.cumsum(expected - 1 + 1e-9)
    boundaries = np.round((mean - 1) * len(expected) * weight / weight[-1])
    return 1 + np.diff(boundaries, prepend=0).astype(np.int64)


def _select_boundaries(
    draws: NDArray[np.bool_],
    probability: NDArray[np.float64],
    boundary_count: int | None,
    decoding: Decoding,
) -> NDArray[np.bool_]:
    """Add boundaries greedily up to `boundary_count` or, if it is None, down to the least gain."""
    turn_count = len(probability)
    expected_segments = (1 + probability.sum()) / decoding.window_scale
    segments = expected_segments if boundary_count is None else 1 + boundary_count
    width = max(1, round((turn_count + 1) / segments / 2))
    window_gains = _compute_window_gains(draws, width)
    exact_match_gain = EXACT_MATCH_WEIGHT * (2 * probability - 1)
    # Window w covers turns w - width + 1 to w.
    window_counts = np.zeros(turn_count + width - 1, dtype=np.intp)

    def compute_gains(first: int, last: int) -> list[float]:
        windows = np.arange(first, last + width - 1)
        total = np.concatenate(
            [
                [0],
                window_gains[
                    window_counts[windows].clip(max=MAX_WINDOW_BOUNDARIES), windows
                ].cumsum(),
            ]
        )
        return (
            ((total[width:] - total[:-width]) / width + exact_match_gain[first:last])
            .round(9)
            .tolist()
        )

    gain = compute_gains(0, turn_count)
    queue = [(-value, turn) for turn, value in enumerate(gain)]
    heapq.heapify(queue)
    selected, remaining = (
        np.zeros(turn_count, dtype=bool),
        turn_count if boundary_count is None else boundary_count,
    )
    while queue and remaining > 0:
        loss, turn = heapq.heappop(queue)
        if selected[turn] or -loss != gain[turn]:
            continue
        if boundary_count is None and -loss <= decoding.min_gain:
            break
        selected[turn], remaining = True, remaining - 1
        window_counts[turn : turn + width] += 1
        first, last = max(0, turn - width + 1), min(turn_count, turn + width)
        gain[first:last] = compute_gains(first, last)
        for neighbor in range(first, last):
            heapq.heappush(queue, (-gain[neighbor], neighbor))
    return selected


def _compute_window_gains(draws: NDArray[np.bool_], width: int) -> NDArray[np.float64]:
    """Return the mean Pk and WindowDiff gain of a boundary, shape (previous count, window)."""
    matches = np.zeros((MAX_WINDOW_BOUNDARIES + 2, draws.shape[1] + width - 1))
    for block in np.array_split(draws, 1 + draws.size // 5_000_000):
        total = np.zeros((len(block), draws.shape[1] + 2 * width - 1), dtype=np.int32)
        total[:, width : width + draws.shape[1]] = block
        total.cumsum(axis=1, out=total)
        count = total[:, width:] - total[:, :-width]
        for boundary_count in range(MAX_WINDOW_BOUNDARIES + 2):
            matches[boundary_count] += (count == boundary_count).sum(axis=0)
    matches /= len(draws)
    gain = np.diff(matches, axis=0)
    gain[0] += 1 - 2 * matches[0]
    return gain / 2
