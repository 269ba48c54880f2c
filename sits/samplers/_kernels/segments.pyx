"""Gibbs steps for segments whose topics are Dirichlet-multinomial: eqs. 28 and 29."""

import numpy as np

from libc.math cimport log
from libc.string cimport memset

from sits.samplers._kernels.topic_draw cimport (
    Topics, count_token, get_word_counts, prefetch_word, resample_topic, update_scales,
)
from sits.samplers._kernels.simd cimport avx2_void
from sits.samplers._kernels.product cimport Product, multiply_product, create_product
from sits.samplers._kernels.variates cimport Generator
from sits.samplers._kernels.sampler cimport Sampler

from sits.samplers._kernels.sampler import pad_aligned


cdef enum:
    BATCH_SIZE = 24  # Number of counts that can be multiplied without overflow


cdef struct Span:
    const int* word
    int* topic
    int start
    int end
    int last  # Index of the corpus's last token
    int spare
    int* counts
    const float* prior


cdef inline void resample_span(
    Span* span, const Topics* shared, int width, Generator* generator
) noexcept nogil:
    # Local copies stay in registers: no store to a count can alias them.
    cdef Span local = span[0]
    cdef Topics topics = shared[0]
    cdef Generator rng = generator[0]
    cdef int i = local.start, old, new
    cdef float* row
    topics.width = width
    update_scales(&topics, local.counts, local.prior)
    while i < local.end:
        prefetch_word(&topics, local.word[min(i + 3, local.last)])
        row, old = get_word_counts(&topics, local.word[i]), local.topic[i]
        new = resample_topic(&topics, row, old, local.counts[old], local.prior[old], &rng)
        i += 1
        if new != old:
            local.topic[i - 1] = new
            count_token(&topics, row, old, -1, local.counts, local.prior)
            count_token(&topics, row, new, 1, local.counts, local.prior)
            if new == local.spare:
                break
    span.start = i
    generator[0] = rng


cdef avx2_void resample_span_avx2(Span* span, const Topics* topics, Generator* rng) noexcept nogil:
    if topics.width == 32:  # The default 25 topics: a constant width lets the compiler unroll
        resample_span(span, topics, 32, rng)
    else:
        resample_span(span, topics, topics.width, rng)


cdef inline void transfer_tokens(
    Segmented sampler, Product* ratio, int start, int end, bint join
) noexcept nogil:
    """Add tokens to the right side (`join`), or move them from the right side to the left.

    Updates `ratio`, the product over topics of G(left + prior) G(right + prior) / (G(left + right +
    prior) G(prior)).
    """
    cdef int* left = &sampler.left[0]
    cdef int* right = &sampler.right[0]
    cdef const int* topic = &sampler.topic[0]
    cdef const float* prior = &sampler.prior[0]
    cdef int i, k
    cdef double numerator, denominator
    while start < end:
        numerator = denominator = 1
        for i in range(start, min(start + BATCH_SIZE, end)):
            k = topic[i]
            if join:
                numerator *= right[k] + <double>prior[k]
                denominator *= right[k] + left[k] + <double>prior[k]
                right[k] += 1
            else:
                right[k] -= 1
                numerator *= left[k] + <double>prior[k]
                denominator *= right[k] + <double>prior[k]
                left[k] += 1
        multiply_product(ratio, numerator / denominator)
        start += BATCH_SIZE


cdef class Segmented(Sampler):
    def __init__(self, state, int slots):
        self.left, self.right = np.zeros((2, 1), dtype=np.int32)
        self.prior = np.zeros(1, dtype=np.float32)
        super().__init__(state, slots)
        longest = np.diff(state.tokens.turn_start[state.tokens.conversation_start]).max()
        self.log_rising = np.zeros(longest + 1)

    cdef int resize_slots(self, int stride) except -1:
        self.left, self.right = pad_aligned(self.left, stride), pad_aligned(self.right, stride)
        self.prior = pad_aligned(self.prior, stride)
        return Sampler.resize_slots(self, stride)

    cdef int find_segment_end(self, int t) noexcept nogil:
        """Return the first turn after t that shifts, or `n_turns`."""
        t += 1
        while t < self.n_turns and not self.shift[t]:
            t += 1
        return t

    cdef void count_topics(self, int first, int last, int* counts) noexcept nogil:
        """Fill `counts` with the topic counts of the turns in [first, last)."""
        cdef const int* topic = &self.topic[0]
        cdef int i
        memset(counts, 0, self.topics.stride * sizeof(int))
        for i in range(self.turn_start[first], self.turn_start[last]):
            counts[topic[i]] += 1

    cdef void set_prior_sum(self, double prior_sum) noexcept nogil:
        cdef Py_ssize_t n
        if prior_sum != self.prior_sum:
            self.prior_sum = prior_sum
            for n in range(1, self.log_rising.shape[0]):
                self.log_rising[n] = self.log_rising[n - 1] + log(n - 1 + prior_sum)

    cdef int sweep_conversation(self, int conversation) except -1 nogil:
        """Apply eq. 29 to each turn, and `sweep_segment` to each segment once its end is drawn."""
        cdef int first = self.conversation_start[conversation], last = first, t, start, split, end
        cdef Product ratio = create_product(), full_ratio
        self.left[:] = 0
        self.right[:] = 0
        for t in range(first, self.conversation_start[conversation + 1]):
            start, split = self.turn_start[first], self.turn_start[t]
            if t == last:  # The right side is empty: load the next segment
                last, ratio = self.find_segment_end(t), create_product()
                transfer_tokens(self, &ratio, split, self.turn_start[last], True)
            end, full_ratio = self.turn_start[last], ratio
            full_ratio.logarithm += (
                self.log_rising[end - start]
                - self.log_rising[split - start] - self.log_rising[end - split]
            )
            if t > first and draw_shift(self, first, t, last, full_ratio):
                self.sweep_segment(start, split)
                memset(&self.left[0], 0, self.topics.width * sizeof(int))
                first, ratio = t, create_product()
            transfer_tokens(self, &ratio, split, self.turn_start[t + 1], False)
        return self.sweep_segment(self.turn_start[first], self.turn_start[last])

    cdef int sweep_segment(self, int start, int end) except -1 nogil:
        """Resample the topics of the segment that is counted in `left`."""
        self.resample_tokens(start, end)
        return 0

    cdef int resample_tokens(self, int start, int end) noexcept nogil:
        """Apply eq. 28 to the tokens in [start, end) of the segment counted in `left`.

        Returns the next token to draw: `end`, unless a token has just taken the spare slot.
        """
        cdef Span span = Span(
            &self.word[0], &self.topic[0], start, end, self.word.shape[0] - 1, self.spare,
            &self.left[0], &self.prior[0],
        )
        if self.vectorised:
            resample_span_avx2(&span, &self.topics, self.generator)
        else:
            resample_span(&span, &self.topics, self.topics.width, self.generator)
        return span.start
