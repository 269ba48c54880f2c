"""NP-HMM: a sticky HDP-HMM (Fox et al. 2008) with one topic per turn and per-speaker stickiness.

A turn that does not shift keeps the previous turn's topic. One that shifts draws its topic from
the previous topic's row of transitions, which may return that same topic.
"""

import numpy as np

cimport cython

from sits.samplers._kernels.topic_draw cimport get_word_counts
from sits.samplers._kernels.simd cimport avx2_void
from sits.samplers._kernels.variates cimport draw_uniform
from sits.samplers._kernels.sampler cimport ALPHA_CONVERSATION, Sampler, count_shift, get_prior_odds
from sits.samplers._kernels.weights cimport draw_top_weights, find_free_slot, open_topic

from sits.samplers._kernels.sampler import pad_aligned


cdef enum:
    NONE = -1  # Topic before a conversation's first turn and after its last
    BATCH_SIZE = 16  # Number of counts that can be multiplied without overflow


@cython.final
cdef class StickyHMM(Sampler):
    cdef double[:, ::1] weights
    cdef int[:, ::1] transitions  # Indexed by (1 + previous topic, next topic); counts shifts only
    cdef int[::1] departures  # Row sums of `transitions`
    cdef double[:, ::1] buffer  # Shape (3, n_slots + 3): a turn's likelihood and two scratch rows
    cdef int[::1] repeats  # Per token: earlier occurrences of its word in the same turn

    def __init__(self, state):
        cdef int c, t, i
        cdef int[::1] seen = np.zeros(state.tokens.n_words, dtype=np.int32)
        self.weights = state.get_initial_weights(0)
        self.transitions = np.zeros((1, 1), dtype=np.int32)
        self.departures = np.zeros(1, dtype=np.int32)
        super().__init__(state, self.weights.shape[1])
        self.trim_slots()
        self.repeats = np.zeros(state.tokens.n_tokens, dtype=np.int32)
        for c in range(self.n_conversations):
            for t in range(self.conversation_start[c], self.conversation_start[c + 1]):
                self.count_transition(self.get_topic(c, t - 1), self.get_topic(c, t), self.shift[t])
                for i in range(self.turn_start[t], self.turn_start[t + 1]):
                    self.repeats[i] = seen[self.word[i]]
                    seen[self.word[i]] += 1
                for i in range(self.turn_start[t], self.turn_start[t + 1]):
                    seen[self.word[i]] = 0

    cdef int resize_slots(self, int stride) except -1:
        self.weights = self.state.weights = pad_aligned(self.weights, stride)
        self.transitions = pad_aligned(pad_aligned(self.transitions.T, stride + 1).T, stride)
        self.departures = pad_aligned(self.departures, stride + 1)
        self.buffer = np.zeros((3, stride + 3))
        return Sampler.resize_slots(self, stride)

    cdef int get_topic(self, int conversation, int t) noexcept nogil:
        if self.conversation_start[conversation] <= t < self.conversation_start[conversation + 1]:
            return self.topic[self.turn_start[t]]
        return NONE

    cdef void count_transition(self, int before, int after, int change) noexcept nogil:
        self.transitions[before + 1, after] += change
        self.departures[before + 1] += change

    cdef double get_transition_prob(
        self, int before, int after, int extra, int extra_same
    ) noexcept nogil:
        """Return P(after | before), adding `extra` departures, `extra_same` of them to `after`."""
        cdef double alpha = self.hyper[<int>ALPHA_CONVERSATION]
        return (
            (self.transitions[before + 1, after] + extra_same + alpha * self.weights[0, after])
            / (self.departures[before + 1] + extra + alpha)
        )

    cdef void count_turn(self, int t, int before, int k, int after, int change) noexcept nogil:
        """Add (1) or remove (-1) turn t under topic k, with its shift and the next turn's."""
        cdef int i
        for i in range(self.turn_start[t], self.turn_start[t + 1]):
            get_word_counts(&self.topics, self.word[i])[k] += change
            self.topic[i] = k
        self.totals[k] += change * (self.turn_start[t + 1] - self.turn_start[t])
        count_shift(self, t, self.shift[t], change)
        self.count_transition(before, k, change * self.shift[t])
        if after != NONE:
            count_shift(self, t + 1, self.shift[t + 1], change)
            self.count_transition(k, after, change * self.shift[t + 1])

    cdef void compute_likelihood(self, int t) noexcept nogil:
        """Compute the likelihood of turn t's words under each topic, up to a common factor."""
        cdef double* likelihood = &self.buffer[0, 0]
        cdef double* numerator = &self.buffer[1, 0]
        cdef double* denominator = &self.buffer[2, 0]
        cdef const int* totals = self.topics.totals
        cdef const double* top = &self.weights[0, 0]
        cdef const float* row
        cdef int i, k, width = self.topics.width, first = self.turn_start[t], start = first
        cdef double beta, beta_sum, total
        for k in range(width):
            likelihood[k] = top[k] > 0
        while start < self.turn_start[t + 1]:
            for k in range(width):
                numerator[k] = denominator[k] = 1
            for i in range(start, min(start + BATCH_SIZE, self.turn_start[t + 1])):
                row = get_word_counts(&self.topics, self.word[i])
                beta = <double>self.topics.beta + self.repeats[i]
                beta_sum = <double>self.topics.beta_sum + (i - first)
                for k in range(width):
                    numerator[k] *= row[k] + beta
                    denominator[k] *= totals[k] + beta_sum
            total = 0
            for k in range(width):
                likelihood[k] *= numerator[k] / denominator[k]
            for k in range(width):
                total += likelihood[k]
            for k in range(width):
                likelihood[k] /= total
            start += BATCH_SIZE

    cdef int resample_turn(self, int conversation, int t) except -1 nogil:
        """Resample turn t's topic jointly with its shift and the next turn's shift."""
        cdef int before = self.get_topic(conversation, t - 1)
        cdef int after = self.get_topic(conversation, t + 1)
        cdef int k, width = self.topics.width
        self.count_turn(t, before, self.get_topic(conversation, t), after, -1)
        if self.vectorised:
            compute_likelihood_avx2(self, t)
        else:
            self.compute_likelihood(t)

        cdef double[2][2] prior = [[0, 0], [0, 0]]  # Indexed by [shift at t][shift at t + 1]
        cdef double odds
        for k in range(before == NONE, 2):
            prior[k][1] = get_prior_odds(self, t) if k else 1
            if after != NONE:
                count_shift(self, t, k, 1)
                odds = get_prior_odds(self, t + 1)
                count_shift(self, t, k, -1)
                prior[k][0] = prior[k][1] / (1 + odds)
                prior[k][1] = prior[k][0] * odds

        # Options below `width`: both turns shift, with that topic. The last three: no shift at t,
        # no shift at t + 1, and no shift at either.
        cdef const double* likelihood = &self.buffer[0, 0]
        cdef double* weight = &self.buffer[1, 0]
        for k in range(width):
            weight[k] = prior[1][1] * likelihood[k] * self.get_transition_prob(before, k, 0, 0)
            if after != NONE:
                weight[k] *= self.get_transition_prob(k, after, k == before, k == before == after)
        weight[width] = weight[width + 1] = weight[width + 2] = 0
        cdef double skip_prob = (
            1 if after == NONE else self.get_transition_prob(before, after, 0, 0)
        )
        if before != NONE:
            weight[width] = prior[0][1] * likelihood[before] * skip_prob
        if after != NONE:
            weight[width + 1] = prior[1][0] * likelihood[after] * skip_prob
        if before == after != NONE:
            weight[width + 2] = prior[0][0] * likelihood[before]
        for k in range(1, width + 3):
            weight[k] += weight[k - 1]
        cdef double point = draw_uniform(self.generator) * weight[width + 2]
        cdef int option = 0
        while option < width + 2 and weight[option] < point:
            option += 1

        k = option if option < width else after if option == width + 1 else before
        self.shift[t] = option < width or option == width + 1
        if after != NONE:
            self.shift[t + 1] = option <= width
        self.count_turn(t, before, k, after, 1)
        if k == self.spare:
            k = find_free_slot(self, self.weights)
            open_topic(self, self.weights, k, NONE)
        return 0

    cdef int run_sweep(self) except -1 nogil:
        cdef int c, t
        for c in range(self.n_conversations):
            for t in range(self.conversation_start[c], self.conversation_start[c + 1]):
                self.resample_turn(c, t)
        self.trim_slots()
        draw_top_weights(self, &self.weights[0, 0], self.transitions, self.departures)
        return 0


cdef avx2_void compute_likelihood_avx2(StickyHMM sampler, int t) noexcept nogil:
    sampler.compute_likelihood(t)
