"""Exact inference over the segmentations of conversations: a semi-Markov chain over blocks.

A segmentation's log weight is the sum of `node[i]` over the blocks i that start a segment, and of
`segment[i, min(length, horizon) - 1]` over its segments, where horizon = segment.shape[1]. Each
conversation's first block starts a segment. `start` holds those blocks, and the total.
"""

import numpy as np

from libc.math cimport INFINITY, exp, log

cdef double NEGLIGIBLE = -25  # Terms below this log ratio to the largest one are skipped


cdef inline double add_logs(double a, double b) noexcept nogil:
    return max(a, b) + log(1 + exp(-abs(a - b)))


cdef inline double get_score(const float[:, ::1] segment, long first, long end) noexcept nogil:
    return segment[first, min(end - first, segment.shape[1]) - 1]


def filter_forward(const double[::1] node, const float[:, ::1] segment, const long[::1] start):
    """Return two arrays with a value per block i.

    `opened[i]` is the log weight of all segmentations of the earlier blocks with a start at i, and
    `closed[i]` that of all segmentations whose last segment ends with i.
    """
    cdef double[::1] opened = np.zeros(node.shape[0]), closed = np.zeros(node.shape[0])
    cdef long c, i, j, near, horizon = segment.shape[1]
    cdef double distant, largest, total, term
    with nogil:
        for c in range(start.shape[0] - 1):
            distant = -INFINITY  # The segments that have reached the horizon
            for j in range(start[c], start[c + 1]):
                if j > start[c]:
                    opened[j] = closed[j - 1] + node[j]
                near = max(start[c], j + 2 - horizon)
                if near > start[c]:
                    distant = add_logs(distant, opened[near - 1] + segment[near - 1, horizon - 1])
                largest = distant
                for i in range(near, j + 1):
                    largest = max(largest, opened[i] + segment[i, j - i])
                total = exp(distant - largest)
                for i in range(near, j + 1):
                    term = opened[i] + segment[i, j - i] - largest
                    if term > NEGLIGIBLE:
                        total += exp(term)
                closed[j] = largest + log(total)
    return np.asarray(opened), np.asarray(closed)


def compute_marginals(
    const double[::1] opened,
    const double[::1] closed,
    const float[:, ::1] segment,
    const long[::1] start,
):
    """Return the probability that each block starts a segment, given `filter_forward`'s arrays."""
    cdef double[::1] marginal = np.zeros(opened.shape[0])
    cdef long c, i, j, near, horizon = segment.shape[1]
    cdef double ends, distant
    with nogil:
        for c in range(start.shape[0] - 1):
            distant = -INFINITY  # The log sum of ends / closed over all later blocks
            for j in range(start[c + 1] - 1, start[c] - 1, -1):
                ends = marginal[j + 1] if j + 1 < start[c + 1] else 1
                distant = add_logs(distant, log(ends + 1e-300) - closed[j])
                near = max(start[c], j + 2 - horizon)
                for i in range(near, j + 1):
                    marginal[i] += ends * exp(opened[i] + segment[i, j - i] - closed[j])
                if near > start[c]:
                    i = near - 1
                    marginal[i] += exp(opened[i] + segment[i, horizon - 1] + distant)
    return np.asarray(marginal)


def sample_backward(
    const double[::1] opened,
    const double[::1] closed,
    const float[:, ::1] segment,
    const long[::1] start,
    const double[::1] uniform,
):
    """Return one exact draw of the blocks that start a segment. `uniform` has a value per block."""
    cdef unsigned char[::1] starts = np.zeros(opened.shape[0], dtype=np.uint8)
    cdef long c, i, end
    cdef double remaining
    with nogil:
        for c in range(start.shape[0] - 1):
            end = start[c + 1]
            remaining = uniform[end - 1]
            for i in range(end - 1, start[c], -1):
                remaining -= exp(opened[i] + get_score(segment, i, end) - closed[end - 1])
                if remaining < 0:
                    starts[i], end, remaining = 1, i, uniform[i - 1]
            starts[start[c]] = 1
    return np.asarray(starts).view(bool)
