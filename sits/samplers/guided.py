"""The default model: an equal mixture of two samplers that share the trained evidence.

The lattice sampler follows the evidence, which is precise about the sentence. The topic sampler is
P-SITS with the evidence as its prior, and sees changes of subject that no cue announces. A
restart's draws alternate between them.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.corpus.tokens import Tokens
from sits.samplers import ensemble
from sits.samplers.lattice_sampler import ShiftSampler, create_shift_sampler
from sits.samplers.settings import ModelSettings
from sits.samplers.state import create_initial_state
from sits.samplers.subchain import Subchain
from sits.samplers.topic_guide import TopicGuide, create_topic_guide
from sits.shifts.lattice import Lattice

INITIAL_MULTIPLIER = 2.0  # On the odds in the dense initialisation; the sparse has its reciprocal
LATTICE_BURN_IN = 6  # Sweeps
NEUTRAL_GAMMA = 1e9  # Gives all speakers equal odds in the topic sampler; the evidence has theirs
MAX_TOKENS_BY_RESTARTS = {4: 10_000, 2: 1_000_000}  # A larger corpus gets one restart


@dataclass(kw_only=True)
class GuidedRestart(ensemble.Restart):
    """One restart of both samplers."""

    shift_sampler: ShiftSampler
    guide: TopicGuide
    seed: np.random.SeedSequence
    first_topic_draw: int  # 0 or 1
    turn_shifts: NDArray[np.bool_] = field(init=False)

    def advance(self, iteration: int, max_sweeps: int) -> int:
        sweeps = super().advance(iteration, max_sweeps)
        if iteration + sweeps in (kept := self.settings.kept_iterations):
            self._sample_turn_shifts(kept.index(iteration + sweeps))
        return sweeps

    def get_traces(self) -> dict[str, float]:
        return {}

    def get_shifts(self) -> NDArray[np.bool_]:
        return self.turn_shifts

    def _sample_turn_shifts(self, draw: int) -> None:
        # A generator per draw leaves no random state for a checkpoint to hold.
        rng = _create_generator(self.seed, 1 + draw)
        sentences = self.shift_sampler.sweep(self.state.speaker_odds, rng)
        if draw % 2 == self.first_topic_draw:
            located = self.guide.locate_shifts(self.state.shift.view(bool), rng)
            sentences = np.concatenate([sentences[~self.guide.is_guided[sentences]], located])
        self.turn_shifts = _mark_turns(self.shift_sampler.lattice, sentences)


def get_lattice(tokens: Tokens) -> Lattice:
    """Return `tokens.lattice`, or raise an InputError if the corpus was prepared without it."""
    if tokens.lattice is None:
        raise InputError("The corpus has no shift evidence. Prepare it again with sits.prepare.")
    return tokens.lattice


def count_subchains(tokens: Tokens, settings: ModelSettings) -> int:
    """Return the number of restarts per chain; by default it depends on the corpus size."""
    counts = [count for count, limit in MAX_TOKENS_BY_RESTARTS.items() if tokens.n_tokens <= limit]
    return settings.restarts or max(counts, default=1)


def create_subchain(
    tokens: Tokens,
    settings: ModelSettings,
    chain_index: int,
    subchain_index: int,
    seed: np.random.SeedSequence,
) -> Subchain:
    """Create one restart. Sparse and dense initialisations alternate across restarts."""
    sampler, rng = create_shift_sampler(get_lattice(tokens), settings), _create_generator(seed, 0)
    guide = create_topic_guide(tokens, sampler)
    from_many = (chain_index + subchain_index) % 2 == 1
    multiplier = np.full(tokens.n_speakers, INITIAL_MULTIPLIER ** (1 if from_many else -1))
    shifts = tokens.project_shifts(_mark_turns(sampler.lattice, sampler.sweep(multiplier, rng)))
    for _ in range(LATTICE_BURN_IN):
        sampler.sweep(multiplier, rng)
    # Restarts with more topics see other shifts. The last restart, which reports its topics, has K.
    assert settings.topics is not None
    is_doubled = (count_subchains(tokens, settings) - subchain_index) % 2 == 0
    topic_count = settings.topics * (2 if is_doubled else 1)
    state = create_initial_state(tokens, topic_count, shifts, seed)
    state.learned[:] = False
    state.fix_hyperparameters(alpha=ensemble.ALPHA, beta=ensemble.BETA, gamma=NEUTRAL_GAMMA)
    state.fix_hyperparameters(alpha=settings.alpha, beta=settings.beta)
    state.segment_scores, state.count_odds = guide.segment_scores, guide.count_odds
    state.speaker_odds = multiplier
    return GuidedRestart(
        settings.model_copy(update={"topics": topic_count}),
        state,
        subchain_index,
        from_many,
        warms_up=True,
        shift_sampler=sampler,
        guide=guide,
        seed=seed,
        first_topic_draw=chain_index // 2 % 2,
    )


def _create_generator(seed: np.random.SeedSequence, index: int) -> np.random.Generator:
    child = np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, index))
    return np.random.default_rng(child)


def _mark_turns(lattice: Lattice, sentences: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return True at the turns of `sentences`, and at each conversation's first turn."""
    shifts = np.zeros(len(lattice.speaker), dtype=bool)
    shifts[lattice.turn[sentences]] = shifts[lattice.conversation_start[:-1]] = True
    return shifts
