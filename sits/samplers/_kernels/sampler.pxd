from sits.samplers._kernels.concentration cimport Concentration
from sits.samplers._kernels.topic_draw cimport Topics
from sits.samplers._kernels.variates cimport Generator


cpdef enum Mode:  # Constraint on a turn's shift indicator
    FREE = 0
    NEVER = 1
    ALWAYS = 2


cpdef enum Hyperparameter:
    ALPHA = 0  # Segment-topic concentration: alpha in eq. 28, alpha_c in eq. 3
    BETA = 1  # Topic-word concentration: beta in eq. 28, lambda in eq. 4
    GAMMA = 2  # Concentration of a speaker's shift tendency
    ALPHA_CONVERSATION = 3  # alpha_0 in eq. 3
    ALPHA_CORPUS = 4  # alpha in eq. 3


cdef class Sampler:
    # Views of the State, which documents them.
    cdef readonly object state
    cdef const int[::1] word, turn_start, conversation_start, speaker
    cdef const unsigned char[::1] mode, learned
    cdef const double[::1] count_odds
    cdef const float[:, ::1] segment_scores
    cdef int[::1] topic
    cdef unsigned char[::1] shift
    cdef double[::1] hyper
    cdef Generator* generator
    cdef int n_words, n_turns, n_conversations

    # Derived from the State.
    cdef Topics topics  # Points into the next three arrays
    cdef float[:, ::1] word_counts
    cdef int[::1] totals
    cdef float[:, ::1] scratch
    cdef int[:, ::1] speaker_counts  # Shape (n_speakers, 2): turns without and with a shift
    cdef int[::1] turn_conversation  # Per turn: conversation index
    cdef int[::1] conversation_shifts  # Per conversation: number of counted shifts
    cdef Concentration concentration
    cdef int spare  # Slot that represents a new topic; -1 for a fixed topic count
    cdef bint learning  # Whether the current sweep samples the hyperparameters
    cdef public bint vectorised  # Whether to use the AVX2 code path

    cdef int resize_slots(self, int stride) except -1
    cdef int reserve_slots(self, int slots) except -1 nogil
    cdef void set_spare_slot(self, int slot) noexcept nogil
    cdef int trim_slots(self) except -1 nogil
    cdef int run_sweep(self) except -1 nogil
    cdef void sample_hyperparameter(
        self, int index, double dimension, double tables
    ) noexcept nogil
    cdef void sample_concentrations(
        self, const int[::1] customers, int tables, int n_topics
    ) noexcept nogil
    cdef void sample_beta_and_gamma(self) noexcept nogil


cdef inline void count_shift(Sampler sampler, int t, int shifted, int change) noexcept nogil:
    if sampler.speaker[t] >= 0:
        sampler.speaker_counts[sampler.speaker[t], shifted] += change
        sampler.conversation_shifts[sampler.turn_conversation[t]] += shifted * change


cdef inline double get_prior_odds(Sampler sampler, int t) noexcept nogil:
    """Return the prior odds of a shift at the uncounted turn t: eq. 23 and the count prior."""
    cdef int m = sampler.speaker[t], c = sampler.turn_conversation[t]
    cdef double gamma = sampler.hyper[<int>GAMMA]
    if m < 0:
        return 1
    return (
        (sampler.speaker_counts[m, 1] + gamma) / (sampler.speaker_counts[m, 0] + gamma)
        * sampler.count_odds[sampler.conversation_start[c] + sampler.conversation_shifts[c]]
    )


cdef inline double get_segment_score(Sampler sampler, int first, int last) noexcept nogil:
    return sampler.segment_scores[first, min(last - first, sampler.segment_scores.shape[1]) - 1]


cdef inline double get_split_score(Sampler sampler, int first, int t, int last) noexcept nogil:
    """Return the segment scores' log odds for a shift at t, between `first` and `last`."""
    return (
        get_segment_score(sampler, first, t) + get_segment_score(sampler, t, last)
        - get_segment_score(sampler, first, last)
    )
