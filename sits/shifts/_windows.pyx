"""Cosine similarity between the word counts of two sliding windows."""

import numpy as np

from libc.math cimport log, sqrt


def compute_window_cosines(
    const long[::1] word,
    const double[::1] weight,
    const long[::1] start,
    const long[::1] middle,
    const long[::1] end,
):
    """Return, for each i, the cosine of word[start[i]:middle[i]] and word[middle[i]:end[i]].

    `start`, `middle` and `end` must be non-decreasing, which makes the time linear. `weight` holds
    each word's squared weight and should be integer-valued, so that the running sums are exact.
    An empty window gives 0.
    """
    cdef int[::1] left = np.zeros(weight.shape[0], dtype=np.int32)
    cdef int[::1] right = np.zeros(weight.shape[0], dtype=np.int32)
    cdef float[::1] cosines = np.zeros(middle.shape[0], dtype=np.float32)
    cdef long i, w, start_index = 0, middle_index = 0, end_index = 0
    cdef double product = 0, left_norm = 0, right_norm = 0
    with nogil:
        for i in range(middle.shape[0]):
            while end_index < end[i]:  # A token enters the right window
                w = word[end_index]
                product += weight[w] * left[w]
                right_norm += weight[w] * (2 * right[w] + 1)
                right[w] += 1
                end_index += 1
            while middle_index < middle[i]:  # A token moves from the right window to the left
                w = word[middle_index]
                right[w] -= 1
                product += weight[w] * (right[w] - left[w])
                right_norm -= weight[w] * (2 * right[w] + 1)
                left_norm += weight[w] * (2 * left[w] + 1)
                left[w] += 1
                middle_index += 1
            while start_index < start[i]:  # A token leaves the left window
                w = word[start_index]
                left[w] -= 1
                product -= weight[w] * right[w]
                left_norm -= weight[w] * (2 * left[w] + 1)
                start_index += 1
            if left_norm > 0 and right_norm > 0:
                cosines[i] = product / sqrt(left_norm * right_norm)
    return np.asarray(cosines)


def compute_span_cohesion(
    const long[::1] word,
    const double[::1] prior,
    double mass,
    const long[::1] edge,
    const long[:, ::1] end,
):
    """Return the log likelihood ratio of word[edge[i]:edge[end[i, d]]] for each i and d.

    The ratio is that of a Dirichlet-multinomial to the multinomial at its mean. `prior` has each
    token's Dirichlet parameter, and `mass` their sum. Each row of `end` must be non-decreasing.
    """
    cdef int[::1] seen = np.zeros(word.shape[0], dtype=np.int32)
    cdef float[:, ::1] scores = np.zeros((end.shape[0], end.shape[1]), dtype=np.float32)
    cdef long i, d, token
    cdef double total, product
    with nogil:
        for i in range(end.shape[0]):
            token, total, product = edge[i], 0, 1
            for d in range(end.shape[1]):
                while token < edge[end[i, d]]:
                    product *= (
                        (1 + seen[word[token]] / prior[token]) / (1 + (token - edge[i]) / mass)
                    )
                    if not 1e-100 < product < 1e100:
                        total, product = total + log(product), 1
                    seen[word[token]] += 1
                    token += 1
                scores[i, d] = total + log(product)
            for d in range(edge[i], token):
                seen[word[d]] = 0
    return np.asarray(scores)
