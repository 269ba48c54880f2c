"""Lexical cohesion: the likelihood of consecutive turns under a model of word repetition."""

import numpy as np

from sits.samplers._kernels.product cimport Product, compute_log, multiply_product, create_product


def compute_span_likelihoods(tokens, const double[::1] base, const double[::1] mass, int horizon):
    """Compute the Dirichlet-multinomial log-likelihood of every span of consecutive turns.

    Parameters
    ----------
    tokens : Tokens
        The corpus.
    base : float64 array of shape (n_tokens,)
        Prior count of each token's word.
    mass : float64 array of shape (n_turns,)
        Sum of the prior counts for a span that starts at each turn.
    horizon : int
        Maximum span length in turns.

    Returns
    -------
    float32 array of shape (n_turns, horizon)
        Entry (t, d) covers turns t to t + d, up to a constant per token. Past the end of a
        conversation the last value repeats.
    """
    cdef const int[::1] word = tokens.word, turn_start = tokens.turn_start
    cdef const int[::1] ends = tokens.conversation_start[tokens.turn_conversation + 1]
    cdef int[::1] seen = np.zeros(tokens.n_words, dtype=np.int32)
    cdef float[:, ::1] likelihood = np.zeros((tokens.n_turns, horizon), dtype=np.float32)
    cdef int first, d, i, start, end
    cdef double total
    cdef Product product
    with nogil:
        for first in range(likelihood.shape[0]):
            product, total = create_product(), mass[first]
            start = end = turn_start[first]
            for d in range(horizon):
                if first + d < ends[first]:
                    end = turn_start[first + d + 1]
                    for i in range(turn_start[first + d], end):
                        multiply_product(
                            &product, (seen[word[i]] / base[i] + 1) / ((i - start) / total + 1)
                        )
                        seen[word[i]] += 1
                likelihood[first, d] = compute_log(product)
            for i in range(start, end):
                seen[word[i]] = 0
    return np.asarray(likelihood)
