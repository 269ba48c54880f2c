"""An 8-float vector type, using the vector extension of GCC and Clang.

The compiler maps it to the available instruction set; the results are identical on each.
"""

cdef extern from *:
    """
    typedef float sits_lanes __attribute__((vector_size(32), aligned(4), may_alias));
    #ifdef __x86_64__
    #define sits_avx2_void __attribute__((target("avx2"), flatten)) void
    #define sits_has_avx2 (__builtin_cpu_supports("avx2") != 0)
    #else
    #define sits_avx2_void void
    #define sits_has_avx2 0
    #endif
    """
    ctypedef float Lanes "sits_lanes"
    ctypedef void avx2_void "sits_avx2_void"  # Compiles a function and its callees for AVX2
    bint HAS_AVX2 "sits_has_avx2"
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil


cdef enum:
    LANES = 8
