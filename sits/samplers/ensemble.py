"""`ensemble` without the trained evidence: restarts of P-SITS with Metropolis-Hastings moves."""

import numpy as np

from sits.corpus.tokens import Tokens
from sits.samplers import priors
from sits.samplers._kernels.joint_moves import JointMoves
from sits.samplers._kernels.sampler import Hyperparameter, Sampler
from sits.samplers.settings import ModelSettings
from sits.samplers.state import create_initial_state
from sits.samplers.subchain import Subchain

# A large alpha downweights the topic likelihood; the posterior's own alpha oversegments.
ALPHA, BETA, GAMMA = 3.0, 0.05, 0.5
PLAIN_GAMMA = 1.0  # Tendency prior of plain P-SITS
PLAIN_INITIAL_SHIFT_RATE = 0.1  # Shift rate of plain P-SITS's sparse initialisation
PAIR_BUDGET = 10_000_000  # Tokens times sweeps that a chain job spends on each initialisation
MAX_RESTART_PAIRS = 4


class Restart(Subchain):
    """One independent restart of the ensemble."""

    def build_sampler(self) -> Sampler:
        assert self.settings.topics is not None
        return JointMoves(self.state, self.settings.topics)

    def get_traces(self) -> dict[str, float]:
        return {"gamma": self.state.hyperparameters[Hyperparameter.GAMMA]}


def count_subchains(tokens: Tokens, settings: ModelSettings) -> int:
    """Return the number of restarts per chain; by default it depends on the corpus size."""
    pair_count = round(PAIR_BUDGET / (tokens.n_tokens * settings.kept_iterations[-1]))
    return settings.restarts or 2 * min(max(pair_count, 1), MAX_RESTART_PAIRS)


def create_subchain(
    tokens: Tokens,
    settings: ModelSettings,
    chain_index: int,
    subchain_index: int,
    seed: np.random.SeedSequence,
) -> Subchain:
    """Create one restart. Sparse and dense initialisations alternate across restarts."""
    assert settings.topics is not None
    expected = priors.compute_expected_shifts(tokens, settings)
    rate = (expected / np.diff(tokens.conversation_start))[tokens.turn_conversation]
    from_many = (chain_index + subchain_index) % 2 == 1
    sparse_shifts = np.random.default_rng(seed).random(tokens.n_turns) < (
        PLAIN_INITIAL_SHIFT_RATE if settings.is_plain else rate / 3
    )
    state = create_initial_state(tokens, settings.topics, sparse_shifts | from_many, seed)
    state.learned[:] = False
    state.fix_hyperparameters(
        alpha=ALPHA, beta=BETA, gamma=PLAIN_GAMMA if settings.is_plain else GAMMA
    )
    state.fix_hyperparameters(alpha=settings.alpha, beta=settings.beta, gamma=settings.gamma)
    if not settings.is_plain:
        state.count_odds = priors.compute_count_odds(tokens, expected, settings)
    state.segment_scores = priors.compute_segment_scores(tokens, settings)
    return Restart(settings, state, subchain_index, from_many, warms_up=True)
