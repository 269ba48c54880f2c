"""TextTiling (Hearst 1997) with the published settings: boundaries at minima of cohesion."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens

SEQUENCE_WORDS = 20  # Words per token sequence, including stop words
BLOCK_SEQUENCES = 6
MIN_DISTANCE = 4  # In gaps: at least three sequences lie between two boundaries


def segment_by_texttiling(tokens: Tokens) -> NDArray[np.bool_]:
    """Segment each conversation. Each selected gap is mapped to the nearest turn start.

    Returns
    -------
    bool array of shape (n_turns,)
        True where a modelled turn starts a segment.
    """
    is_boundary = tokens.is_first_turn
    for first, last in pairwise(tokens.conversation_start):
        span = slice(tokens.turn_start[first], tokens.turn_start[last])
        similarity = compute_gap_similarities(
            tokens.word[span], tokens.position[span] // SEQUENCE_WORDS
        )
        if last - first < 2 or len(similarity) < 3:
            continue
        boundary_positions = (
            select_deepest_gaps(compute_depths(smooth_scores(similarity))) + 1
        ) * SEQUENCE_WORDS
        starts = tokens.position[tokens.turn_start[first:last]]
        is_boundary[first + np.searchsorted((starts[:-1] + starts[1:]) / 2, boundary_positions)] = (
            True
        )
    return is_boundary


def compute_gap_similarities(
    word: NDArray[np.int32], sequence: NDArray[np.int32]
) -> NDArray[np.float64]:
    """Return the cosine similarity of the word counts on both sides of each sequence gap.

    Near either end of the conversation both blocks shrink to the same size.

    Parameters
    ----------
    word, sequence : int arrays of shape (n_tokens,)
        Each token's vocabulary index and token-sequence index.

    Returns
    -------
    float array of shape (n_gaps,)
    """
    n_gaps = int(sequence[-1])
    start = np.searchsorted(sequence, np.arange(n_gaps + 2))
    similarity = np.zeros(n_gaps)
    for gap in range(n_gaps):
        size = min(BLOCK_SEQUENCES, gap + 1, n_gaps - gap)
        left = word[start[gap + 1 - size] : start[gap + 1]]
        right = word[start[gap + 1] : start[gap + 1 + size]]
        if shared := _count_equal_pairs(left, right):
            similarity[gap] = shared / np.sqrt(
                _count_equal_pairs(left, left) * _count_equal_pairs(right, right)
            )
    return similarity


def smooth_scores(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the moving average of each gap's score and its two neighbours."""
    return np.convolve(np.pad(scores, 1, mode="edge"), np.ones(3), mode="valid") / 3


def compute_depths(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each gap's depth: the sum of the rises to the nearest peak on both sides."""
    return _find_left_peaks(scores) + _find_left_peaks(scores[::-1])[::-1] - 2 * scores


def select_deepest_gaps(depth: NDArray[np.float64]) -> NDArray[np.intp]:
    """Greedily select the gaps deeper than the mean minus half a standard deviation."""
    candidates = np.flatnonzero(depth > depth.mean() - depth.std() / 2)
    is_selected = np.zeros(len(depth), dtype=bool)
    for gap in candidates[np.argsort(depth[candidates], kind="stable")[::-1]]:
        is_selected[gap] = not is_selected[
            max(0, gap - MIN_DISTANCE + 1) : gap + MIN_DISTANCE
        ].any()
    return np.flatnonzero(is_selected)


def _count_equal_pairs(left: NDArray[np.int32], right: NDArray[np.int32]) -> int:
    """Return the inner product of two blocks' word counts, as their number of equal pairs."""
    return int(np.count_nonzero(left[:, np.newaxis] == right))


def _find_left_peaks(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    is_peak = np.concatenate([[True], scores[1:] > scores[:-1]])
    return scores[np.maximum.accumulate(np.where(is_peak, np.arange(len(scores)), 0))]
