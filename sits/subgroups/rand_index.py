"""Pair counts and the adjusted Rand index of stacks of contingency tables."""

import numpy as np
from numpy.typing import NDArray


def count_pairs(tables: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Return the numbers of pairs in one cell, one row and one column of `tables` (..., m, n)."""
    margins = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    return [(cells * (cells - 1) / 2).sum(axis=(-2, -1)) for cells in (tables, *margins)]


def compute_adjusted_rand(tables: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the adjusted Rand index of each contingency table in `tables` (..., m, n)."""
    cell_pairs, row_pairs, column_pairs = count_pairs(tables)
    item_count = tables.sum(axis=(-2, -1))
    expected = row_pairs * column_pairs / np.maximum(item_count * (item_count - 1) / 2, 1)
    maximum = (row_pairs + column_pairs) / 2 - expected
    return np.divide(cell_pairs - expected, maximum, out=np.ones_like(maximum), where=maximum > 0)
