from sits.samplers._kernels.variates cimport Generator


cdef class Concentration:
    cdef int[::1] cells  # cells[n]: number of cells whose count is n
    cdef int[::1] groups  # groups[n]: number of groups whose total is n
    cdef int max_count  # Upper bound on the counts in both histograms
    cdef int[::1] present  # The values of n that occur in either histogram
    cdef int n_present
    cdef double dimension, tables

    cdef void add_cell(self, int count) noexcept nogil
    cdef void add_group(self, int total) noexcept nogil
    cdef double compute_log_density(self, double log_x) noexcept nogil
    cdef double draw_value(
        self, Generator* rng, double x, double dimension, double tables
    ) noexcept nogil
