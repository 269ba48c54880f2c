"""NP-SITS as section 3.2 defines it, by direct assignment.

Given its conversation's weights G_c, a segment is Dirichlet-multinomial with the prior
alpha_c G_c. Shifts and topics therefore use P-SITS's updates; only the weights are drawn here.
"""

import numpy as np

from sits.samplers._kernels.variates cimport draw_table_count, draw_dirichlet
from sits.samplers._kernels.sampler cimport ALPHA, ALPHA_CONVERSATION
from sits.samplers._kernels.segments cimport Segmented
from sits.samplers._kernels.weights cimport draw_top_weights, find_free_slot, open_topic

from sits.samplers._kernels.sampler import pad_aligned


cdef class ExactPaths(Segmented):
    cdef double[:, ::1] weights
    cdef int[:, ::1] customers  # Shape (n_conversations, n_slots): segment-level table counts
    cdef int[::1] conversation_sizes
    cdef int conversation, segment_tables

    def __init__(self, state):
        self.weights = state.get_initial_weights(state.tokens.n_conversations)
        self.customers = np.zeros((state.tokens.n_conversations, 1), dtype=np.int32)
        self.conversation_sizes = np.zeros(state.tokens.n_conversations, dtype=np.int32)
        super().__init__(state, self.weights.shape[1])
        self.trim_slots()

    cdef int resize_slots(self, int stride) except -1:
        self.weights = self.state.weights = pad_aligned(self.weights, stride)
        self.customers = pad_aligned(self.customers, stride)
        return Segmented.resize_slots(self, stride)

    cdef void set_prior(self) noexcept nogil:
        cdef int k
        cdef double prior
        for k in range(self.topics.width):
            prior = self.hyper[<int>ALPHA] * self.weights[self.conversation, k]
            self.prior[k] = prior if prior > 1e-20 else 0  # subnormal floats are slow

    cdef int sweep_segment(self, int start, int end) except -1 nogil:
        cdef int k, tables, slot
        if self.learning:
            self.concentration.add_group(end - start)
        while start < end:
            start = self.resample_tokens(start, end)
            if self.totals[self.spare]:
                slot = find_free_slot(self, self.weights)
                open_topic(self, self.weights, slot, self.conversation)
                self.set_prior()
        for k in range(self.topics.width):
            tables = draw_table_count(self.generator, self.left[k], self.prior[k])
            self.customers[self.conversation, k] += tables
            self.segment_tables += tables
        return 0

    cdef int run_sweep(self) except -1 nogil:
        cdef int c, k, top = self.n_conversations
        self.set_prior_sum(self.hyper[<int>ALPHA])
        self.customers[:, :] = 0
        self.segment_tables = 0
        for c in range(self.n_conversations):
            self.conversation = c
            self.set_prior()
            self.sweep_conversation(c)
        if self.learning:
            self.sample_hyperparameter(ALPHA, 1, self.segment_tables)

        self.trim_slots()
        draw_top_weights(self, &self.weights[top, 0], self.customers, self.conversation_sizes)
        for c in range(self.n_conversations):
            for k in range(self.topics.stride):
                self.weights[c, k] = (
                    self.customers[c, k]
                    + self.hyper[<int>ALPHA_CONVERSATION] * self.weights[top, k]
                )
            draw_dirichlet(self.generator, &self.weights[c, 0], self.topics.width)
        return 0
