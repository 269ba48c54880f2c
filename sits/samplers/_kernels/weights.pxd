"""Explicit weights of a hierarchical Dirichlet process: direct assignment (Teh et al. 2006).

`weights` has a row per group, if the model keeps those, and a last row for the top level. The
spare slot holds the mass of all topics that have no slot yet.
"""

from sits.samplers._kernels.variates cimport break_stick, draw_table_count, draw_dirichlet
from sits.samplers._kernels.sampler cimport ALPHA_CONVERSATION, ALPHA_CORPUS, Sampler


cdef inline int find_free_slot(Sampler sampler, const double[:, ::1] weights) except -1 nogil:
    """Return a slot with no tokens and no weight. Reserving it may reallocate `weights`."""
    cdef int slot = 0, top = weights.shape[0] - 1
    while slot < sampler.topics.width and (sampler.totals[slot] or weights[top, slot] > 0):
        slot += 1
    sampler.reserve_slots(slot + 1)
    return slot


cdef inline void open_topic(
    Sampler sampler, double[:, ::1] weights, int slot, int group
) noexcept nogil:
    """Assign the spare slot to a new topic drawn by `group`; `slot` takes the remaining mass."""
    cdef int row, new = sampler.spare, top = weights.shape[0] - 1
    cdef double alpha = sampler.hyper[<int>ALPHA_CONVERSATION]
    break_stick(
        sampler.generator, &weights[top, new], &weights[top, slot],
        1, sampler.hyper[<int>ALPHA_CORPUS],
    )
    for row in range(top):
        break_stick(
            sampler.generator, &weights[row, new], &weights[row, slot],
            alpha * weights[top, new] + (row == group), alpha * weights[top, slot],
        )
    sampler.set_spare_slot(slot)


cdef inline void draw_top_weights(
    Sampler sampler, double* top, const int[:, ::1] customers, int[::1] group_sizes
) noexcept nogil:
    """Draw the groups' table counts, then the top-level weights. Call `trim_slots` first."""
    cdef int row, k, tables, all_tables = 0, n_topics = 0
    cdef double alpha = sampler.hyper[<int>ALPHA_CONVERSATION]
    group_sizes[:] = 0
    for k in range(sampler.topics.stride):
        tables = 0
        if sampler.totals[k]:
            for row in range(customers.shape[0]):
                tables += draw_table_count(sampler.generator, customers[row, k], alpha * top[k])
                group_sizes[row] += customers[row, k]
        top[k] = tables
        all_tables += tables
        n_topics += tables > 0
    if sampler.learning:
        sampler.sample_concentrations(group_sizes, all_tables, n_topics)
    top[sampler.spare] = sampler.hyper[<int>ALPHA_CORPUS]
    draw_dirichlet(sampler.generator, top, sampler.topics.width)
