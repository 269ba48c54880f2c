"""Draw a token's topic k in proportion to scale[k] * (word count in k + beta): eqs. 2 and 28.

Topic k is stored in SIMD lane k % 8. One pass accumulates the weights per lane; a draw selects a
lane, then a topic within it. The order of additions is explicit, so results do not depend on the
processor's vector width.
"""

from sits.samplers._kernels.simd cimport LANES, Lanes, prefetch
from sits.samplers._kernels.variates cimport Generator, draw_uniform_float


cdef struct Topics:
    float* word_counts  # Shape (n_words, stride), row-major
    int* totals  # Per topic: token count
    float* scale  # Per topic: (segment count + prior) / (total + V beta); 0 for an unused slot
    float* cumulative  # Scratch, per topic: cumulative weight within its lane
    const float* mask  # A 0 surrounded by 1s: (mask - k)[j] is 0 only where j == k
    int stride
    int width  # Number of slots in use, rounded up to a multiple of LANES
    float beta
    float beta_sum  # V beta


cdef inline float* get_word_counts(const Topics* topics, int word) noexcept nogil:
    return topics.word_counts + <Py_ssize_t>word * topics.stride


cdef inline void update_scale(const Topics* topics, int k, int count, float prior) noexcept nogil:
    topics.scale[k] = (count + prior) / (topics.totals[k] + topics.beta_sum)


cdef inline void update_scales(
    const Topics* topics, const int* counts, const float* prior
) noexcept nogil:
    cdef Topics local = topics[0]
    cdef int k
    for k in range(local.width):
        update_scale(&local, k, counts[k], prior[k])


cdef inline void count_token(
    const Topics* topics, float* row, int k, int change, int* counts, const float* prior
) noexcept nogil:
    """Add (`change` = 1) or remove (-1) a token in its word's `row` and its segment's `counts`."""
    row[k] += change
    topics.totals[k] += change
    counts[k] += change
    update_scale(topics, k, counts[k], prior[k])


cdef inline void prefetch_word(const Topics* topics, int word) noexcept nogil:
    """Prefetch the topic counts of `word` into the cache."""
    cdef const float* row = get_word_counts(topics, word)
    cdef const float* end = row + topics.width
    while row < end:
        prefetch(row)
        prefetch(row + 16)
        row += 32


cdef inline void compute_weights(
    const Topics* topics, const float* row, int skipped, float* lanes
) noexcept nogil:
    """Fill `cumulative` and the per-lane sums `lanes`. Topic `skipped` (-1: none) has weight 0."""
    cdef const Lanes* count = <const Lanes*>row
    cdef const Lanes* scale = <const Lanes*>topics.scale
    cdef const Lanes* mask = <const Lanes*>(topics.mask - skipped)
    cdef Lanes* cumulative = <Lanes*>topics.cumulative
    cdef float beta = topics.beta
    cdef Py_ssize_t j, blocks = topics.width >> 3
    cdef Lanes weight, total = (count[0] + beta) * mask[0] * scale[0]
    cumulative[0] = total
    for j in range(2, blocks, 2):  # Unrolled by 2 to halve the dependency chain on `total`
        weight = (count[j - 1] + beta) * mask[j - 1] * scale[j - 1]
        cumulative[j - 1] = total + weight
        total = total + (weight + (count[j] + beta) * mask[j] * scale[j])
        cumulative[j] = total
    if blocks % 2 == 0:
        j = blocks - 1
        total = total + (count[j] + beta) * mask[j] * scale[j]
        cumulative[j] = total
    (<Lanes*>lanes)[0] = total


cdef inline float sum_lanes(const float* lanes) noexcept nogil:
    return (
        ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3]))
        + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
    )


cdef inline int select_topic(const Topics* topics, const float* lanes, float point) noexcept nogil:
    """Return the topic at cumulative weight `point`; `width` or more after a rounding overshoot."""
    cdef float[LANES] offset
    cdef int j, lane = 0
    offset[0] = 0
    offset[1] = lanes[0]
    offset[2] = lanes[0] + lanes[1]
    offset[3] = offset[2] + lanes[2]
    offset[4] = offset[2] + (lanes[2] + lanes[3])
    offset[5] = offset[4] + lanes[4]
    offset[6] = offset[4] + (lanes[4] + lanes[5])
    offset[7] = offset[6] + lanes[6]
    for j in range(1, LANES):
        lane += offset[j] <= point
    point -= offset[lane]
    # Volatile keeps this loop scalar: vectorised, its strided loads are slower.
    cdef volatile float* cumulative = topics.cumulative + lane
    cdef int block_index = 0
    for j in range(topics.width >> 3):
        block_index += cumulative[j * LANES] <= point
    return block_index * LANES + lane


cdef inline int draw_topic(
    const Topics* topics, const float* row, Generator* rng, float* total
) noexcept nogil:
    """Draw a topic for a token excluded from all counts; store the normaliser in `total`."""
    cdef float[LANES] lanes
    cdef int k = topics.width
    compute_weights(topics, row, -1, lanes)
    total[0] = sum_lanes(lanes)
    while k >= topics.width:
        k = select_topic(topics, lanes, draw_uniform_float(rng) * total[0])
    return k


cdef inline int resample_topic(
    const Topics* topics, const float* row, int old, int count, float prior, Generator* rng
) noexcept nogil:
    """Draw a topic for a token that is still counted under `old` (`count` times in its segment).

    Most tokens keep their topic, so `old` is tested first with the token subtracted arithmetically.
    No count is written in that case, and the processor can overlap the next token's draw.
    """
    cdef float[LANES] lanes
    cdef float u = draw_uniform_float(rng)
    cdef float old_weight = (
        (row[old] - <float>1 + topics.beta) * (count - 1 + prior) * (<float>1 - u)
        / (topics.totals[old] - 1 + topics.beta_sum)
    )
    compute_weights(topics, row, old, lanes)
    cdef float other_weight = u * sum_lanes(lanes)
    if other_weight < old_weight:
        return old
    cdef int k = select_topic(topics, lanes, other_weight - old_weight)
    return k if k < topics.width else old
