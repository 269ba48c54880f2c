"""NP-SITS under the minimal path assumption: eqs. 2 to 6.

A restaurant has one table for each topic that it serves. A segment's customers are its tokens, a
conversation's are its segments' tables, and the corpus's are the conversations' tables.
"""

import numpy as np

cimport cython
from libc.string cimport memset

from sits.samplers._kernels.topic_draw cimport (
    Topics, count_token, get_word_counts, draw_topic, prefetch_word, resample_topic, update_scales,
)
from sits.samplers._kernels.simd cimport avx2_void
from sits.samplers._kernels.product cimport Product, multiply_product
from sits.samplers._kernels.sampler cimport ALPHA, ALPHA_CONVERSATION, ALPHA_CORPUS
from sits.samplers._kernels.segments cimport Segmented, draw_shift

from sits.samplers._kernels.sampler import pad_aligned


@cython.final
cdef class MinimalPath(Segmented):
    cdef int[::1] in_conversation  # Per topic: N_ck of the current conversation
    cdef int[::1] in_corpus  # Per topic: N_k
    cdef float[::1] from_corpus  # Per topic: alpha_0 times the corpus-level probability in eq. 3
    cdef int conversation_tables, corpus_tables, n_topics  # N_c., N_. and K+
    cdef int[::1] customers  # Per conversation: N_c. after its last sweep
    cdef int[::1] shared  # Scratch: the topics present on both sides of a turn
    cdef double[::1] log_factorial

    def __init__(self, state):
        cdef int c, k
        self.in_conversation, self.in_corpus = np.zeros((2, 1), dtype=np.int32)
        self.from_corpus = np.zeros(1, dtype=np.float32)
        super().__init__(state, state.topic.max() + 2)
        self.customers = np.zeros(self.n_conversations, dtype=np.int32)
        self.log_factorial = np.log(np.arange(self.log_rising.shape[0]).clip(1)).cumsum()
        for c in range(self.n_conversations):
            self.count_tables(c)
            for k in range(self.topics.width):
                self.in_corpus[k] += self.in_conversation[k] > 0

    cdef int resize_slots(self, int stride) except -1:
        self.in_conversation = pad_aligned(self.in_conversation, stride)
        self.in_corpus = pad_aligned(self.in_corpus, stride)
        self.from_corpus = pad_aligned(self.from_corpus, stride)
        self.shared = np.zeros(stride + 1, dtype=np.int32)
        return Segmented.resize_slots(self, stride)

    cdef void count_tables(self, int conversation) noexcept nogil:
        cdef int k, last, first = self.conversation_start[conversation]
        cdef int* tables = &self.in_conversation[0]
        cdef int* counts = &self.left[0]
        cdef int width = self.topics.width
        self.in_conversation[:] = 0
        while first < self.conversation_start[conversation + 1]:
            last = self.find_segment_end(first)
            self.count_topics(first, last, counts)
            for k in range(width):
                tables[k] += counts[k] > 0
            first = last
        self.conversation_tables = 0
        for k in range(width):
            self.conversation_tables += tables[k]

    cdef void refresh_corpus(self) noexcept nogil:
        """Update eq. 3's corpus level. The first empty slot is a new topic of mass alpha / K+."""
        cdef const int* tables = &self.in_corpus[0]
        cdef float* from_corpus = &self.from_corpus[0]
        cdef int k, spare = 0, n_topics = 0, total = 0, width = self.topics.width
        for k in range(width):
            total += tables[k]
            n_topics += tables[k] > 0
        self.n_topics, self.corpus_tables = n_topics, total
        cdef float base = self.hyper[<int>ALPHA_CORPUS] / max(n_topics, 1)
        cdef float factor = (
            self.hyper[<int>ALPHA_CONVERSATION] / (total + self.hyper[<int>ALPHA_CORPUS])
        )
        for k in range(width):
            from_corpus[k] = factor * (tables[k] + min(tables[k], 1) * base)
        while tables[spare]:
            spare += 1
        from_corpus[spare] = factor * base
        self.set_spare_slot(spare)

    cdef void refresh_prior(self) noexcept nogil:
        """Update eq. 3's conversation level, and the scales that depend on it."""
        cdef float factor = self.hyper[<int>ALPHA] / (
            self.conversation_tables + self.hyper[<int>ALPHA_CONVERSATION]
        )
        cdef float* prior = &self.prior[0]
        cdef const int* tables = &self.in_conversation[0]
        cdef const float* from_corpus = &self.from_corpus[0]
        cdef int k
        for k in range(self.topics.width):
            prior[k] = factor * (tables[k] + from_corpus[k])
        update_scales(&self.topics, &self.left[0], prior)

    cdef void change_table(self, int k, int change) noexcept nogil:
        """Record that the segment opened (`change` = 1) or closed (-1) its table for topic k."""
        self.conversation_tables += change
        self.in_conversation[k] += change
        if self.in_conversation[k] == (change > 0):
            self.in_corpus[k] += change
            self.refresh_corpus()
        self.refresh_prior()

    cdef void resample_seating(self, int* position, int end) noexcept nogil:
        """Apply eqs. 2 to 4 from `position` to `end`; stop early if slots are nearly full."""
        cdef Topics* topics = &self.topics
        cdef int* counts = &self.left[0]
        cdef const float* prior = &self.prior[0]
        cdef int i, old, new, last = self.word.shape[0] - 1
        cdef float* row
        cdef float total
        self.refresh_prior()
        for i in range(position[0], end):
            prefetch_word(topics, self.word[min(i + 3, last)])
            row, old = get_word_counts(topics, self.word[i]), self.topic[i]
            if counts[old] > 1:
                new = resample_topic(topics, row, old, counts[old], prior[old], self.generator)
                if new == old:
                    continue
                count_token(topics, row, old, -1, counts, prior)
            else:  # its table closes, which changes every topic's prior
                count_token(topics, row, old, -1, counts, prior)
                self.change_table(old, -1)
                new = draw_topic(topics, row, self.generator, &total)
            self.topic[i] = new
            count_token(topics, row, new, 1, counts, prior)
            if counts[new] == 1:
                self.change_table(new, 1)
                if self.n_topics + 2 > topics.stride:
                    position[0] = i + 1
                    return
        position[0] = end

    cdef int sweep_segment(self, int start, int end) except -1 nogil:
        if self.learning:
            self.concentration.add_group(end - start)
        while start < end:
            self.reserve_slots(self.n_topics + 2)
            if self.vectorised:
                resample_seating_avx2(self, &start, end)
            else:
                self.resample_seating(&start, end)
        return 0

    cdef bint draw_split(self, int first, int t, int last) noexcept nogil:
        """Draw turn t's shift by eqs. 5 and 6, with the conversation-level factor that they omit.

        In a split, a topic on both sides takes a second table, which is an additional customer of
        the conversation's restaurant.
        """
        cdef const int* left = &self.left[0]
        cdef const int* right = &self.right[0]
        cdef const double* factorial = &self.log_factorial[0]
        cdef int* shared = &self.shared[0]
        cdef int n_left = self.turn_start[t] - self.turn_start[first]
        cdef int n_right = self.turn_start[last] - self.turn_start[t]
        cdef int j, k, n = 0, old_shift = self.shift[t]
        for k in range(self.topics.width):
            shared[n] = k
            n += min(left[k], right[k]) > 0
        cdef double customers = (
            self.conversation_tables - old_shift * n + self.hyper[<int>ALPHA_CONVERSATION]
        )
        cdef Product ratio = Product(1, (
            self.log_rising[n_left + n_right] - self.log_rising[n_left] - self.log_rising[n_right]
        ))
        for j in range(n):
            k = shared[j]
            ratio.logarithm += (
                factorial[left[k] - 1] + factorial[right[k] - 1] - factorial[left[k] + right[k] - 1]
            )
            multiply_product(
                &ratio,
                self.hyper[<int>ALPHA] * (self.in_conversation[k] - old_shift) / (customers + j)
            )
        cdef int change = draw_shift(self, first, t, last, ratio) - old_shift
        if change:
            self.conversation_tables += change * n
            for j in range(n):
                self.in_conversation[shared[j]] += change
        return self.shift[t]

    cdef int sweep_conversation(self, int conversation) except -1 nogil:
        cdef int first = self.conversation_start[conversation], last = first, t, i
        self.count_tables(conversation)
        self.left[:] = 0
        for t in range(first, self.conversation_start[conversation + 1]):
            if t == last:
                last = self.find_segment_end(t)
                self.count_topics(t, last, &self.right[0])
            if t > first and self.draw_split(first, t, last):
                self.sweep_segment(self.turn_start[first], self.turn_start[t])
                memset(&self.left[0], 0, self.topics.width * sizeof(int))
                first = t
            for i in range(self.turn_start[t], self.turn_start[t + 1]):
                self.right[self.topic[i]] -= 1
                self.left[self.topic[i]] += 1
        self.sweep_segment(self.turn_start[first], self.turn_start[last])
        self.customers[conversation] = self.conversation_tables
        return 0

    cdef int run_sweep(self) except -1 nogil:
        cdef int c, segment_tables = 0
        self.set_prior_sum(self.hyper[<int>ALPHA])
        self.trim_slots()
        self.from_corpus[:] = 0
        self.refresh_corpus()
        for c in range(self.n_conversations):
            self.sweep_conversation(c)
            segment_tables += self.customers[c]
        if self.learning:
            self.sample_hyperparameter(ALPHA, 1, segment_tables)
            self.sample_concentrations(self.customers, self.corpus_tables, self.n_topics)
        return 0


cdef avx2_void resample_seating_avx2(MinimalPath sampler, int* position, int end) noexcept nogil:
    sampler.resample_seating(position, end)
