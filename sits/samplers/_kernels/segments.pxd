from sits.samplers._kernels.product cimport Product, scale_by_exp
from sits.samplers._kernels.variates cimport draw_uniform
from sits.samplers._kernels.sampler cimport (
    FREE, Sampler, count_shift, get_prior_odds, get_split_score,
)


cdef class Segmented(Sampler):
    cdef int[::1] left, right  # Per topic: token counts before and after the current turn
    cdef float[::1] prior  # Per topic: Dirichlet parameter of this conversation's segments
    cdef double prior_sum
    cdef double[::1] log_rising  # at n: log G(n + prior_sum) - log G(prior_sum)

    cdef int find_segment_end(self, int t) noexcept nogil
    cdef void count_topics(self, int first, int last, int* counts) noexcept nogil
    cdef void set_prior_sum(self, double prior_sum) noexcept nogil
    cdef int sweep_conversation(self, int conversation) except -1 nogil
    cdef int sweep_segment(self, int start, int end) except -1 nogil
    cdef int resample_tokens(self, int start, int end) noexcept nogil


cdef inline bint draw_shift(
    Sampler sampler, int first, int t, int last, Product ratio
) noexcept nogil:
    """Draw turn t's shift, between the shifts at `first` and `last`.

    `ratio` is P(topics | split) / P(topics | merged).
    """
    cdef double odds
    if sampler.mode[t] == FREE:
        count_shift(sampler, t, sampler.shift[t], -1)
        odds = get_prior_odds(sampler, t) * scale_by_exp(
            ratio, get_split_score(sampler, first, t, last)
        )
        sampler.shift[t] = draw_uniform(sampler.generator) * (1 + odds) < odds
        count_shift(sampler, t, sampler.shift[t], 1)
    return sampler.shift[t]
