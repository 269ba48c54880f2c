"""Segmentation metrics for one conversation.

A segmentation has a value per turn: the indicator or probability that the turn starts a segment.
The first turn's value is ignored. Equation numbers refer to Nguyen et al.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sits.core.errors import InputError

MAX_EMD_BINS = 5000  # pyemd requires a dense distance matrix: 200 MB at this size


class Emd(NamedTuple):
    """The two terms of EMD-hat."""

    transport: float  # Cost, in turns, of moving the shared mass
    extra_mass: float  # Mass difference times the conversation's largest distance

    @property
    def total(self) -> float:
        return self.transport + self.extra_mass


def compute_window_size(reference: ArrayLike) -> int:
    """Return the Pk window size: half the mean segment length, at least 2.

    Parameters
    ----------
    reference : bool array of shape (n_turns,)
    """
    is_boundary = np.asarray(reference, dtype=bool)
    return max(2, round(len(is_boundary) / (2 * (1 + int(is_boundary[1:].sum())))))


def compute_pk(reference: ArrayLike, predicted: ArrayLike, window_size: int | None = None) -> float:
    """Return Pk (eq. 7): the fraction of windows that only one segmentation splits.

    Parameters
    ----------
    reference, predicted : array of shape (n_turns,)
    window_size : int, optional
        Defaults to `compute_window_size(reference)`.
    """
    reference_values, predicted_values = _count_window_boundaries(reference, predicted, window_size)
    return float(np.mean((reference_values > 0) != (predicted_values > 0)))


def compute_window_diff(
    reference: ArrayLike, predicted: ArrayLike, window_size: int | None = None
) -> float:
    """Return WindowDiff (eq. 8): the fraction of windows whose boundary counts differ.

    Parameters
    ----------
    reference, predicted : array of shape (n_turns,)
    window_size : int, optional
        Defaults to `compute_window_size(reference)`.
    """
    reference_values, predicted_values = _count_window_boundaries(reference, predicted, window_size)
    return float(np.mean(reference_values != predicted_values))


def compute_boundary_f1(reference: ArrayLike, predicted: ArrayLike, tolerance: int) -> float:
    """Return the F1 of a maximum one-to-one matching of boundaries.

    Parameters
    ----------
    reference, predicted : array of shape (n_turns,)
    tolerance : int
        The maximum distance, in turns, between matched boundaries.
    """
    reference_values, predicted_values = (
        np.flatnonzero(np.asarray(is_boundary)[1:]) for is_boundary in (reference, predicted)
    )
    matches = i = j = 0
    while i < len(reference_values) and j < len(predicted_values):
        if abs(reference_values[i] - predicted_values[j]) <= tolerance:
            matches, i, j = matches + 1, i + 1, j + 1
        elif reference_values[i] < predicted_values[j]:
            i += 1
        else:
            j += 1
    return 2 * matches / total if (total := len(reference_values) + len(predicted_values)) else 1.0


def compute_emd_hat(reference: ArrayLike, predicted: ArrayLike) -> Emd:
    """Return Pele and Werman's EMD-hat with the ground distance |i - j|.

    Parameters
    ----------
    reference, predicted : array of shape (n_turns,)
        Non-negative masses.
    """
    from pyemd import emd

    difference = (np.asarray(reference, dtype=float) - np.asarray(predicted, dtype=float))[1:]
    extra_mass = abs(float(difference.sum())) * max(len(difference) - 1, 0)
    # Under a metric, mass that both have in a bin stays there, so only the other bins matter.
    bins = np.flatnonzero(difference)
    if len(bins) > MAX_EMD_BINS:
        raise InputError(
            f"EMD-hat takes conversations with up to {MAX_EMD_BINS:,} turns that may open a"
            f" segment, and this one has {len(bins):,}. Split the conversation."
        )
    supply, demand = np.maximum(difference[bins], 0), np.maximum(-difference[bins], 0)
    if not (supply.any() and demand.any()):
        return Emd(0.0, extra_mass)
    distances = np.abs(np.subtract.outer(bins, bins)).astype(float)
    return Emd(float(emd(supply, demand, distances, extra_mass_penalty=0.0)), extra_mass)


def _count_window_boundaries(
    reference: ArrayLike, predicted: ArrayLike, window_size: int | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return both segmentations' boundary counts between turns i and i + window_size."""
    reference_values, predicted_values = (
        np.cumsum(np.asarray(is_boundary, dtype=bool)) for is_boundary in (reference, predicted)
    )
    if len(reference_values) != len(predicted_values) or len(reference_values) < 2:
        raise ValueError("reference and predicted must have the same length, at least 2")
    window_size = min(window_size or compute_window_size(reference), len(reference_values) - 1)
    return reference_values[window_size:] - reference_values[:-window_size], predicted_values[
        window_size:
    ] - predicted_values[:-window_size]
