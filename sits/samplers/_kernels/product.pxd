"""An overflow-safe running product that takes a logarithm only when its factor leaves a range."""

from libc.math cimport exp, log


cdef struct Product:  # factor * exp(logarithm)
    double factor
    double logarithm


cdef inline Product create_product() noexcept nogil:
    return Product(1, 0)


cdef inline void multiply_product(Product* product, double factor) noexcept nogil:
    product.factor *= factor
    if not 1e-40 < product.factor < 1e40:
        product.logarithm += log(product.factor)
        product.factor = 1


cdef inline double compute_log(Product product) noexcept nogil:
    return log(product.factor) + product.logarithm


cdef inline double scale_by_exp(Product product, double exponent) noexcept nogil:
    """Return product * exp(exponent), with the total exponent clipped to [-500, 500]."""
    return product.factor * exp(min(max(product.logarithm + exponent, -500), 500))
