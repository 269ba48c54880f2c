"""Dot products of the summed vectors of runs of sentences, without temporary matrices."""

import numpy as np

from libc.stdint cimport int64_t

cdef enum:
    LANES = 8  # Independent partial sums, which the compiler can vectorise without reordering


def compute_span_products(
    const double[:, ::1] sums,
    const int64_t[:] left_start,
    const int64_t[:] left_end,
    const int64_t[:] right_start,
    const int64_t[:] right_end,
):
    """Return (sums[left_end] - sums[left_start]) . (sums[right_end] - sums[right_start]) by row."""
    cdef double[::1] products = np.empty(left_start.shape[0])
    cdef Py_ssize_t i, j, block, lane, width = sums.shape[1]
    cdef double[LANES] partial
    cdef double total
    cdef const double* a
    cdef const double* b
    cdef const double* c
    cdef const double* d
    with nogil:
        for i in range(products.shape[0]):
            a, b = &sums[left_start[i], 0], &sums[left_end[i], 0]
            c, d = &sums[right_start[i], 0], &sums[right_end[i], 0]
            for lane in range(LANES):
                partial[lane] = 0
            for block in range(width // LANES):
                for lane in range(LANES):
                    j = block * LANES + lane
                    partial[lane] += (b[j] - a[j]) * (d[j] - c[j])
            total = 0
            for j in range(width - width % LANES, width):
                total += (b[j] - a[j]) * (d[j] - c[j])
            for lane in range(LANES):
                total += partial[lane]
            products[i] = total
    return np.asarray(products)
