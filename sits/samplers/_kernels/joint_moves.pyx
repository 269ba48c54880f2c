"""P-SITS with Metropolis-Hastings moves that change a boundary together with its topics.

Topic assignments adapt to their segment, so eq. 29 rarely flips a shift. These moves remove a block
of turns from its segment and resample its topics in another, token by token (sequential
imputation). The product of those draws' normalisers estimates the block's likelihood in the target
segment with the topics marginalised. The move's likelihood ratio is that product divided by the
same product along the block's current topics.

A move with very low prior odds is almost always rejected, so it first has to pass a cheap test on
those odds (delayed acceptance). The target distribution is unchanged.
"""

import numpy as np

cimport cython
from libc.math cimport exp, pow, sqrt

from sits.samplers._kernels.topic_draw cimport (
    Topics, sum_lanes, count_token, get_word_counts, draw_topic, update_scales, compute_weights,
)
from sits.samplers._kernels.simd cimport LANES, avx2_void
from sits.samplers._kernels.parametric cimport Parametric
from sits.samplers._kernels.product cimport Product, multiply_product, create_product, scale_by_exp
from sits.samplers._kernels.variates cimport draw_uniform
from sits.samplers._kernels.sampler cimport FREE, count_shift, get_prior_odds, get_split_score

cdef double SCREENING_EXPONENT = 0.75


cdef struct Move:  # Half-open ranges of turns
    int first  # The block that moves
    int last
    int source_first  # The segment that contains the block
    int source_last
    int target_first  # The segment that it would join; empty for a new segment
    int target_last
    double odds  # The acceptance ratio without the likelihood ratio
    bint accepted


@cython.final
cdef class JointMoves(Parametric):
    cdef public double split_rate  # Approximate number of split proposals per token and sweep
    cdef public int max_slide_turns  # Maximum boundary displacement; 0 disables the move
    cdef public double screening_odds  # Prior odds beyond this or its reciprocal are tested first
    cdef public bint use_gibbs  # Whether to apply eqs. 28 and 29; tests disable it
    cdef int[::1] proposed

    def __init__(self, state, int topics, double split_rate=1, int max_slide_turns=2):
        super().__init__(state, topics)
        self.split_rate, self.max_slide_turns = split_rate, max_slide_turns
        self.screening_odds, self.use_gibbs = 400, True
        self.proposed = np.zeros(state.tokens.n_tokens, dtype=np.int32)

    cdef int count_tokens(self, int first, int last) noexcept nogil:
        return self.turn_start[last] - self.turn_start[first]

    cdef void propose_block_move(self, Move* move) noexcept nogil:
        cdef Topics topics = self.topics
        cdef int* source_counts = &self.left[0]
        cdef int* target_counts = &self.right[0]
        cdef const float* prior = &self.prior[0]
        cdef int i, k, start = self.turn_start[move.first], end = self.turn_start[move.last]
        cdef int n_source = self.count_tokens(move.source_first, move.source_last)
        cdef int n_target = self.count_tokens(move.target_first, move.target_last)
        cdef float[LANES] lanes
        cdef float total
        cdef float* row
        cdef Product old = create_product(), new = create_product()
        self.count_topics(move.source_first, move.source_last, source_counts)
        self.count_topics(move.target_first, move.target_last, target_counts)

        update_scales(&topics, source_counts, prior)
        for i in range(end - 1, start - 1, -1):
            row = get_word_counts(&topics, self.word[i])
            count_token(&topics, row, self.topic[i], -1, source_counts, prior)
            compute_weights(&topics, row, -1, lanes)
            multiply_product(&old, sum_lanes(lanes))
        update_scales(&topics, target_counts, prior)
        for i in range(start, end):
            row = get_word_counts(&topics, self.word[i])
            self.proposed[i] = k = draw_topic(&topics, row, self.generator, &total)
            count_token(&topics, row, k, 1, target_counts, prior)
            multiply_product(&new, total)

        new.factor *= move.odds / old.factor
        move.accepted = draw_uniform(self.generator) < scale_by_exp(new, (
            self.log_rising[n_source] - self.log_rising[n_source - (end - start)]
            - self.log_rising[n_target + (end - start)] + self.log_rising[n_target]
            - old.logarithm
        ))
        for i in range(start, end):
            if move.accepted:
                self.topic[i] = self.proposed[i]
            else:
                row = get_word_counts(&topics, self.word[i])
                row[self.proposed[i]] -= 1
                topics.totals[self.proposed[i]] -= 1
                row[self.topic[i]] += 1
                topics.totals[self.topic[i]] += 1

    cdef bint try_move(self, Move move) noexcept nogil:
        # `excess` is the factor of the odds outside the screening range. The reverse move has its
        # reciprocal, so testing the two factors in turn preserves detailed balance.
        cdef double inner = min(max(move.odds, 1 / self.screening_odds), self.screening_odds)
        cdef double excess = pow(move.odds / inner, SCREENING_EXPONENT)
        if excess < 1 and draw_uniform(self.generator) >= excess:
            return False
        move.odds /= excess
        if self.vectorised:
            propose_block_move_avx2(self, &move)
        else:
            self.propose_block_move(&move)
        return move.accepted

    cdef double compute_shift_odds(self, int first, int t, int last) noexcept nogil:
        cdef double score = get_split_score(self, first, t, last)
        return get_prior_odds(self, t) * exp(min(max(score, -200), 200))

    cdef void flip_shift(self, int first, int t, int last) noexcept nogil:
        """Split or merge at t, between the shifts at `first` and `last`. The shorter side moves."""
        cdef bint left_moves = self.count_tokens(first, t) < self.count_tokens(t, last)
        cdef Move move = (
            Move(first, t, first, t, t, last, 0, False) if left_moves
            else Move(t, last, t, last, first, t, 0, False)
        )
        count_shift(self, t, self.shift[t], -1)
        cdef double odds = self.compute_shift_odds(first, t, last)
        # Every merge is proposed, but a split only with a probability that decreases with its cost
        # and increases with its prior odds. A sweep therefore takes linear time for any segment
        # length.
        cdef double cost = (
            self.count_tokens(move.first, move.last) + self.count_tokens(first, last) / 32.0
        )
        cdef double proposal_prob = min(
            1,
            self.split_rate * self.count_tokens(t - 1, t + 1) / (2 * cost) * sqrt(min(1, 4 * odds))
        )
        if self.shift[t]:
            move.odds = proposal_prob / odds
            self.shift[t] = not self.try_move(move)
        elif draw_uniform(self.generator) < proposal_prob:
            self.shift[t] = self.try_move(
                Move(move.first, move.last, first, last, t, t, odds / proposal_prob, False)
            )
        count_shift(self, t, self.shift[t], 1)

    cdef int slide_shift(self, int first, int t, int last) noexcept nogil:
        """Propose to move the shift at t within (first, last); return its resulting turn."""
        cdef int radius = self.max_slide_turns
        cdef int step = <int>(draw_uniform(self.generator) * 2 * radius) - radius
        cdef int to = t + step + (step >= 0)
        if not first < to < last or self.mode[to] != FREE:
            return t
        # Two steps, since both turns may have the same speaker: remove the shift at t, then add one
        # at `to`.
        count_shift(self, t, 1, -1)
        cdef double odds = 1 / self.compute_shift_odds(first, t, last)
        count_shift(self, t, 0, 1)
        count_shift(self, to, 0, -1)
        odds *= self.compute_shift_odds(first, to, last)
        count_shift(self, t, 0, -1)
        if self.try_move(
            Move(to, t, first, t, t, last, odds, False) if to < t
            else Move(t, to, t, last, first, t, odds, False)
        ):
            self.shift[t], self.shift[to] = 0, 1
        count_shift(self, t, self.shift[t], 1)
        count_shift(self, to, self.shift[to], 1)
        return t if self.shift[t] else to

    cdef int run_sweep(self) except -1 nogil:
        cdef int t, first = 0, last = 0
        self.set_prior()
        if self.split_rate > 0:
            for t in range(self.n_turns):
                if t == last:
                    last = self.find_segment_end(t)
                if self.mode[t] == FREE:
                    self.flip_shift(first, t, last)
                if self.shift[t]:
                    first = t
        if self.max_slide_turns > 0:  # Boundaries keep their order, so each is visited once
            first, t = 0, self.find_segment_end(0)
            while t < self.n_turns:
                last = self.find_segment_end(t)
                first = self.slide_shift(first, t, last) if self.mode[t] == FREE else t
                t = last
        return Parametric.run_sweep(self) if self.use_gibbs else 0


cdef avx2_void propose_block_move_avx2(JointMoves sampler, Move* move) noexcept nogil:
    sampler.propose_block_move(move)
