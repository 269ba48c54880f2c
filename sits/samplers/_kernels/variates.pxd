"""Random variates from a per-chain generator: NumPy's SFC64, inlined to avoid call overhead."""

from libc.math cimport M_PI, cos, exp, log, sqrt
from libc.stdint cimport int32_t, uint64_t


cdef struct Generator:
    uint64_t a
    uint64_t b
    uint64_t c
    uint64_t counter


cdef inline uint64_t draw_bits(Generator* rng) noexcept nogil:
    cdef uint64_t bits = rng.a + rng.b + rng.counter
    rng.counter += 1
    rng.a = rng.b ^ (rng.b >> 11)
    rng.b = rng.c + (rng.c << 3)
    rng.c = ((rng.c << 24) | (rng.c >> 40)) + bits
    return bits


cdef inline double draw_uniform(Generator* rng) noexcept nogil:
    """Draw from the open interval (0, 1), so that the logarithm is finite."""
    return (<long long>(draw_bits(rng) >> 12) + 0.5) * (1.0 / 4503599627370496.0)


cdef inline float draw_uniform_float(Generator* rng) noexcept nogil:
    """Draw from [0, 1) in single precision."""
    return <float><int32_t>(draw_bits(rng) >> 40) * <float>(1.0 / 16777216.0)


cdef inline double draw_log_gamma(Generator* rng, double shape) noexcept nogil:
    """Draw log Gamma(shape, 1) (Marsaglia and Tsang 2000); a small `shape` would underflow."""
    cdef double boost = 0, d, x, v
    if shape < 1:
        boost = log(draw_uniform(rng)) / max(shape, 1e-300)
        shape += 1
    d = shape - 1.0 / 3.0
    while True:
        x = sqrt(-2 * log(draw_uniform(rng)))
        x *= cos(2 * M_PI * draw_uniform(rng))
        v = 1 + x / sqrt(9 * d)
        if v > 0:
            v = v * v * v
            if log(draw_uniform(rng)) < 0.5 * x * x + d - d * v + d * log(v):
                return log(d * v) + boost


cdef inline void draw_dirichlet(Generator* rng, double* weight, int n) noexcept nogil:
    """Replace the parameters in `weight` with a draw. A parameter of 0 gives a weight of 0."""
    cdef double largest = -1e308, total = 0
    cdef int k
    for k in range(n):
        weight[k] = draw_log_gamma(rng, weight[k]) if weight[k] > 0 else -1e307
        largest = max(largest, weight[k])
    for k in range(n):
        weight[k] = exp(weight[k] - largest) if weight[k] - largest > -600 else 0
        total += weight[k]
    for k in range(n):
        weight[k] /= total


cdef inline void break_stick(
    Generator* rng, double* piece, double* rest, double a, double b
) noexcept nogil:
    """Keep a Beta(a, b) fraction of `piece` in it, and store the remainder in `rest`."""
    cdef double[2] share = [a, b]
    draw_dirichlet(rng, share, 2)
    rest[0] = piece[0] * share[1]
    piece[0] *= share[0]


cdef inline int draw_table_count(
    Generator* rng, int customers, double concentration
) noexcept nogil:
    """Draw the number of tables that `customers` occupy in a Chinese restaurant process."""
    cdef int i, tables = customers > 0
    for i in range(1, customers):
        tables += draw_uniform(rng) * (concentration + i) < concentration
    return tables
