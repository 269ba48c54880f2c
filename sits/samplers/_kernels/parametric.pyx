"""P-SITS: a fixed number of topics, and a symmetric Dirichlet prior on each segment's mixture."""

from sits.samplers._kernels.sampler cimport ALPHA
from sits.samplers._kernels.segments cimport Segmented


cdef class Parametric(Segmented):
    def __init__(self, state, int topics):
        super().__init__(state, topics)
        self.n_topics = topics

    cdef void set_prior(self) noexcept nogil:
        self.prior[:self.n_topics] = <float>self.hyper[<int>ALPHA]
        self.set_prior_sum(self.n_topics * <double>self.prior[0])

    cdef int sweep_segment(self, int start, int end) except -1 nogil:
        cdef int k
        self.resample_tokens(start, end)
        if self.learning:
            for k in range(self.n_topics):
                self.concentration.add_cell(self.left[k])
            self.concentration.add_group(end - start)
        return 0

    cdef int run_sweep(self) except -1 nogil:
        cdef int c
        self.set_prior()
        for c in range(self.n_conversations):
            self.sweep_conversation(c)
        if self.learning:
            self.sample_hyperparameter(ALPHA, self.n_topics, 0)
        return 0
