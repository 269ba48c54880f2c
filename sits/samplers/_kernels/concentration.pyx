"""Slice sampling (Neal 2003) of a concentration x from histograms of counts.

Symmetric Dirichlet-multinomials and Chinese restaurants share one likelihood:

    x^tables * prod_cells G(n + x) / G(x) * prod_groups G(dimension x) / G(n + dimension x)

A Dirichlet-multinomial has tables = 0; a restaurant has no cells and dimension = 1.
The prior is Gamma(1, 1), truncated below 1e-4 to keep single-precision weights in range.
"""

import numpy as np

from libc.math cimport INFINITY, exp, lgamma, log

from sits.samplers._kernels.variates cimport Generator, draw_uniform

cdef double MIN_CONCENTRATION = 1e-4


cdef class Concentration:
    """Histograms filled by `add_cell` and `add_group`, then used and cleared by `draw_value`."""

    def __init__(self, int max_count):
        self.cells, self.groups, self.present = np.zeros((3, max_count + 1), dtype=np.int32)

    cdef void add_cell(self, int count) noexcept nogil:
        self.cells[count] += 1
        self.max_count = max(self.max_count, count)

    cdef void add_group(self, int total) noexcept nogil:
        self.groups[total] += 1
        self.max_count = max(self.max_count, total)

    cdef double compute_log_density(self, double log_x) noexcept nogil:
        cdef double x = exp(log_x), mass = self.dimension * x
        if x < MIN_CONCENTRATION:
            return -INFINITY
        cdef double empty_cell = lgamma(x), empty_group = lgamma(mass)
        cdef double density = (self.tables + 1) * log_x - x  # 1 is the Jacobian of the logarithm
        cdef int i, n
        for i in range(self.n_present):
            n = self.present[i]
            if self.cells[n]:
                density += self.cells[n] * (lgamma(n + x) - empty_cell)
            if self.groups[n]:
                density -= self.groups[n] * (lgamma(n + mass) - empty_group)
        return density

    cdef double draw_value(
        self, Generator* rng, double x, double dimension, double tables
    ) noexcept nogil:
        cdef int n
        self.dimension, self.tables, self.n_present = dimension, tables, 0
        for n in range(1, self.max_count + 1):
            if self.cells[n] or self.groups[n]:
                self.present[self.n_present] = n
                self.n_present += 1

        cdef double current = log(max(x, MIN_CONCENTRATION * (1 + 1e-9))), proposal
        cdef double level = self.compute_log_density(current) + log(draw_uniform(rng))
        cdef double low = current - draw_uniform(rng), high = low + 1
        while self.compute_log_density(low) > level:
            low -= 1
        while self.compute_log_density(high) > level:
            high += 1
        while True:
            proposal = low + draw_uniform(rng) * (high - low)
            if self.compute_log_density(proposal) >= level:
                break
            if proposal < current:
                low = proposal
            else:
                high = proposal

        for n in range(self.max_count + 1):
            self.cells[n] = self.groups[n] = 0
        self.max_count = 0
        return exp(proposal)
