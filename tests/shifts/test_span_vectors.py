"""Cosines of summed sentence vectors, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from sits.shifts.layout import accumulate
from sits.shifts.span_vectors import SpanVectors


@pytest.mark.parametrize("dimension_count", [3, 8, 21, 256])
def test_norms_and_cosines_equal_those_of_explicit_sums(dimension_count):
    rng = np.random.default_rng(dimension_count)
    vectors = rng.standard_normal((12, dimension_count))
    spans = np.sort(rng.integers(13, size=(2, 2, 200)), axis=1)
    left, right = (SpanVectors(accumulate(vectors), *span) for span in spans)
    sums = np.array([[vectors[start:end].sum(axis=0) for start, end in span.T] for span in spans])
    assert (left.squared_norms == 0).any()  # Empty spans are covered
    assert left.squared_norms == pytest.approx(np.square(sums[0]).sum(axis=1))
    assert left.compute_cosines(right) == pytest.approx(cosine_similarity(*sums).diagonal())
