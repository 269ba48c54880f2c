"""The base sampler: topic-word counts, speaker shift counts and hyperparameter updates."""

import numpy as np

from libc.stdint cimport uint64_t

from sits.samplers._kernels.concentration cimport Concentration
from sits.samplers._kernels.topic_draw cimport get_word_counts
from sits.samplers._kernels.simd cimport HAS_AVX2, LANES
from sits.samplers._kernels.variates cimport Generator


def pad_aligned(array, width):
    """Return a cache-line-aligned copy of `array`, zero-padded to `width` on the last axis."""
    array = np.asarray(array)
    shape = array.shape[:array.ndim - 1] + (width,)
    size = int(np.prod(shape)) * array.itemsize
    memory = np.zeros(size + 64, dtype=np.uint8)
    offset = -memory.ctypes.data % 64
    padded = memory[offset:offset + size].view(array.dtype).reshape(shape)
    copy_width = min(width, array.shape[array.ndim - 1])
    padded[..., :copy_width] = array[..., :copy_width]
    return padded


cdef class Sampler:
    """Advances a State in place. All other fields are derived, so a State resumes a chain."""

    def __init__(self, state, int slots):
        cdef uint64_t[::1] generator = state.generator
        cdef Py_ssize_t i
        self.state = state
        self.word, self.turn_start = state.tokens.word, state.tokens.turn_start
        self.conversation_start = state.tokens.conversation_start
        self.speaker, self.mode = state.speaker, state.mode
        self.segment_scores, self.count_odds = state.segment_scores, state.count_odds
        self.topic, self.shift = state.topic, state.shift
        self.hyper, self.learned = state.hyperparameters, state.learned
        self.generator = <Generator*>&generator[0]
        self.n_words, self.n_turns = state.tokens.n_words, state.tokens.n_turns
        self.n_conversations = state.tokens.n_conversations
        self.spare = -1
        self.vectorised = HAS_AVX2

        self.word_counts = np.zeros((self.n_words, 1), dtype=np.float32)
        self.totals = np.zeros(1, dtype=np.int32)
        self.resize_slots((slots + LANES - 1) // LANES * LANES)
        self.topics.width = self.topics.stride
        for i in range(self.word.shape[0]):
            self.word_counts[self.word[i], self.topic[i]] += 1
            self.totals[self.topic[i]] += 1
        self.speaker_counts = np.zeros((state.tokens.n_speakers, 2), dtype=np.int32)
        self.turn_conversation = state.tokens.turn_conversation
        self.conversation_shifts = np.zeros(self.n_conversations, dtype=np.int32)
        for i in range(self.n_turns):
            count_shift(self, i, self.shift[i], 1)
        self.concentration = Concentration(self.word.shape[0])

    def advance(self, int sweeps, bint learn=False):
        """Run sweeps with the GIL released.

        Parameters
        ----------
        sweeps : int
            Number of sweeps over the corpus.
        learn : bool
            Whether the last sweep also samples the hyperparameters.
        """
        cdef int i
        with nogil:
            self.topics.beta = self.hyper[<int>BETA]
            self.topics.beta_sum = self.n_words * self.hyper[<int>BETA]
            for i in range(sweeps):
                self.learning = learn and i == sweeps - 1
                self.run_sweep()
            if learn:
                self.sample_beta_and_gamma()

    @property
    def word_topics(self):
        """A view of the counts, of shape (n_words, n_slots)."""
        return np.asarray(self.word_counts)

    @property
    def topics_in_use(self):
        return np.count_nonzero(self.totals)

    cdef int resize_slots(self, int stride) except -1:
        """Reallocate the arrays for `stride` topic slots. Subclasses also resize their own."""
        self.word_counts = pad_aligned(self.word_counts, stride)
        self.totals = pad_aligned(self.totals, stride)
        self.scratch = pad_aligned(np.zeros((5, 1), dtype=np.float32), stride)
        self.scratch[2:, :] = 1
        self.scratch[3, 0] = 0
        self.topics.word_counts, self.topics.totals = &self.word_counts[0, 0], &self.totals[0]
        self.topics.scale, self.topics.cumulative = &self.scratch[0, 0], &self.scratch[1, 0]
        self.topics.mask = &self.scratch[3, 0]
        self.topics.stride = stride
        return 0

    cdef int reserve_slots(self, int slots) except -1 nogil:
        """Ensure capacity for `slots` topics. Growing reallocates every array with a topic axis."""
        if slots > self.topics.stride:
            with gil:
                self.resize_slots((slots + slots // 4) // LANES * LANES + LANES)
        return 0

    cdef void set_spare_slot(self, int slot) noexcept nogil:
        """Designate the empty `slot` to represent a new topic."""
        self.spare = slot
        self.topics.width = max(self.topics.width, (slot // LANES + 1) * LANES)

    cdef int trim_slots(self) except -1 nogil:
        """Exclude trailing empty slots from `width`, and make the first empty slot the spare."""
        cdef int k, spare = self.topics.width, highest = 0
        for k in range(self.topics.width):
            if self.totals[k]:
                highest = k
            else:
                spare = min(spare, k)
        self.reserve_slots(spare + 1)
        self.topics.width = (highest // LANES + 1) * LANES
        self.set_spare_slot(spare)
        return 0

    cdef int run_sweep(self) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef void sample_hyperparameter(
        self, int index, double dimension, double tables
    ) noexcept nogil:
        """Slice-sample hyperparameter `index`, given the counts added to `concentration`."""
        cdef double drawn = self.concentration.draw_value(
            self.generator, self.hyper[index], dimension, tables
        )
        if self.learned[index]:
            self.hyper[index] = drawn

    cdef void sample_concentrations(
        self, const int[::1] customers, int tables, int n_topics
    ) noexcept nogil:
        """Sample alpha_0 and the corpus-level alpha, given the groups' total number of `tables`."""
        cdef Py_ssize_t i
        for i in range(customers.shape[0]):
            self.concentration.add_group(customers[i])
        self.sample_hyperparameter(ALPHA_CONVERSATION, 1, tables)
        self.concentration.add_group(tables)
        self.sample_hyperparameter(ALPHA_CORPUS, 1, n_topics)

    cdef void sample_beta_and_gamma(self) noexcept nogil:
        cdef int w, k, m
        cdef const float* row
        for w in range(self.n_words):
            row = get_word_counts(&self.topics, w)
            for k in range(self.topics.width):
                if row[k] > 0:
                    self.concentration.add_cell(<int>row[k])
        for k in range(self.topics.width):
            self.concentration.add_group(self.totals[k])
        self.sample_hyperparameter(BETA, self.n_words, 0)

        for m in range(self.speaker_counts.shape[0]):
            self.concentration.add_cell(self.speaker_counts[m, 0])
            self.concentration.add_cell(self.speaker_counts[m, 1])
            self.concentration.add_group(self.speaker_counts[m, 0] + self.speaker_counts[m, 1])
        self.sample_hyperparameter(GAMMA, 2, 0)
