"""The summed vectors of runs of sentences, represented by indices into prefix sums."""

import numpy as np
from numpy.typing import NDArray

from sits.shifts._spans import compute_span_products
from sits.shifts.layout import Indices

MIN_NORM = 1e-6  # A shorter vector is rounding error in the prefix sums


class SpanVectors:
    """The vectors `sums[end] - sums[start]`, where `sums` is from `accumulate`."""

    def __init__(self, sums: NDArray[np.float64], start: Indices, end: Indices) -> None:
        self._sums, self._span = sums, (start, end)
        self.squared_norms = compute_span_products(sums, start, end, start, end)

    def compute_cosines(self, other: SpanVectors) -> NDArray[np.float64]:
        """Return the cosine of each pair of vectors, or 0 for a zero vector. `sums` is shared."""
        products = compute_span_products(self._sums, *self._span, *other._span)
        is_nonzero = np.minimum(self.squared_norms, other.squared_norms) > MIN_NORM**2
        norms = np.sqrt(self.squared_norms * other.squared_norms)
        return np.divide(products, norms, out=np.zeros_like(products), where=is_nonzero)
