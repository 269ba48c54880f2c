"""Array type aliases and indexing helpers. The index -1 denotes a missing element."""

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.int64]
FloatArray = NDArray[np.float64]
HashArray = NDArray[np.uint64]


def take_or_default(values: NDArray, indices: IntArray, default: float = np.nan) -> NDArray:
    """Return `values[indices]`, with `default` where an index is negative."""
    values = values if len(values) else np.zeros(1, values.dtype)
    return np.where(indices >= 0, values[indices], default)


def expand_ranges(starts: IntArray, lengths: IntArray) -> tuple[IntArray, IntArray]:
    """Enumerate the half-open ranges [start, start + length).

    Parameters
    ----------
    starts, lengths : int arrays of shape (n_ranges,)

    Returns
    -------
    range_indices, positions : int arrays of shape (lengths.sum(),)
        The range that each element belongs to, and the element.
    """
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    offsets = starts - np.cumsum(lengths) + lengths
    return range_indices, np.arange(len(range_indices)) + offsets[range_indices]
