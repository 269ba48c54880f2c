"""The trained evidence as a prior for the topic sampler, which sees only the modelled turns.

Each sentence belongs to the modelled turn whose start is nearest. A turn's prior odds are the sum
of its sentences' odds, and a shift at that turn goes to one of them in proportion to its odds.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens
from sits.samplers import priors
from sits.samplers.lattice_sampler import ShiftSampler
from sits.shifts.lattice import sample_group_members
from sits.shifts.layout import Indices, expand_offsets

EVIDENCE_WEIGHT = 0.4  # The exponent on each sentence's odds, in its turn's prior
LOCATION_WEIGHT = 0.7  # The same, in the choice among the turn's sentences
# Log odds per shift below and above the evidence's expected count. In a small corpus the topics fit
# each conversation so closely that they would overrule a weaker penalty on more shifts.
DEFICIT_PENALTY, EXCESS_PENALTY = 3.0, 10.0
COUNT_FACTOR = 1.2  # On that count; the topics' likelihood pulls it down
LENGTH_EXPONENT = 1.5  # Of the penalty on short segments
MIN_SEGMENT_TURNS = 2  # Modelled turns per expected segment, for a conversation to be guided
MIN_SEGMENT_TOKENS = 40


@dataclass(frozen=True, eq=False)
class TopicGuide:
    """The topic sampler's priors, and the map from its shifts to sentences."""

    segment_scores: NDArray[np.float32]  # As in `State`
    count_odds: NDArray[np.float64]  # As in `State`
    is_guided: NDArray[np.bool_]  # Per sentence: False where the lattice sampler's draws stand in
    sentences: Indices  # The sentences that belong to a modelled turn
    share: NDArray[np.float64]  # For each of `sentences`: its share of that turn's odds
    first: Indices  # Per modelled turn: its first index in `sentences`, or -1 if it has none

    def locate_shifts(self, shifts: NDArray[np.bool_], rng: np.random.Generator) -> Indices:
        """Draw a sentence for each modelled turn that shifts, and keep those that `is_guided`."""
        first = self.first[shifts & (self.first >= 0)]
        located = self.sentences[sample_group_members(self.share, first, rng)]
        return located[self.is_guided[located]]


@lru_cache(maxsize=1)  # Shared by all restarts
def create_topic_guide(tokens: Tokens, sampler: ShiftSampler) -> TopicGuide:
    """Build the priors for `tokens` from the odds and the expected counts of `sampler`."""
    assert tokens.row is not None
    lattice, conversation = sampler.lattice, tokens.turn_conversation
    # A conversation without a modelled turn is in the lattice but not in `tokens`.
    lattice_conversation = expand_offsets(lattice.conversation_start)[
        tokens.row[tokens.is_first_turn]
    ]
    expected = (COUNT_FACTOR * sampler.counts[lattice_conversation]).clip(0.01)
    size = np.diff(tokens.turn_start[tokens.conversation_start])
    capacity = np.minimum(
        np.diff(tokens.conversation_start) / MIN_SEGMENT_TURNS, size / MIN_SEGMENT_TOKENS
    )
    has_capacity = np.isin(lattice.conversation, lattice_conversation[capacity >= 1 + expected])

    index_in_turn = np.arange(len(lattice.turn)) - lattice.turn_start[lattice.turn]
    is_late = 2 * index_in_turn > np.diff(lattice.turn_start)[lattice.turn]
    sentences = np.flatnonzero(has_capacity & ~np.isin(lattice.turn, lattice.conversation_start))
    own = np.searchsorted(lattice_conversation, lattice.conversation[sentences])
    turn = np.searchsorted(tokens.row, (lattice.turn + is_late)[sentences])
    turn = turn.clip(tokens.conversation_start[own] + 1, tokens.conversation_start[own + 1] - 1)
    odds = lattice.odds[sentences] ** EVIDENCE_WEIGHT
    turn_odds = np.bincount(turn, odds, minlength=tokens.n_turns) + 1e-12
    weight = lattice.odds[sentences] ** LOCATION_WEIGHT

    scores = priors.compute_cohesion_scores(tokens)
    priors.penalise_short_segments(scores, tokens, expected, LENGTH_EXPONENT)
    scale = expected / np.bincount(conversation, turn_odds)
    scores += np.log(turn_odds * scale[conversation]).astype(np.float32)[:, None]
    count = np.arange(tokens.n_turns) - tokens.conversation_start[conversation]
    deficit = (expected[conversation] - count - 0.5).clip(-20, 20)
    first = np.searchsorted(turn, np.arange(tokens.n_turns + 1))
    # A first turn often holds a welcome and the first topic. The topic sampler cannot split a turn,
    # and would give that change of subject to the reply.
    is_second_turn = np.isin(lattice.turn, lattice.conversation_start + 1)
    return TopicGuide(
        segment_scores=scores,
        count_odds=np.exp(deficit * np.where(deficit > 0, DEFICIT_PENALTY, EXCESS_PENALTY)),
        is_guided=has_capacity & ~is_second_turn,
        sentences=sentences,
        share=weight / np.bincount(turn, weight)[turn],
        first=np.where(np.diff(first) > 0, first[:-1], -1),
    )
