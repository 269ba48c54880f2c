from sits.samplers._kernels.segments cimport Segmented


cdef class Parametric(Segmented):
    cdef int n_topics

    cdef void set_prior(self) noexcept nogil
