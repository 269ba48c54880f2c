"""The paper's models, on the schedule of the authors' program."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens
from sits.samplers._kernels.exact_paths import ExactPaths
from sits.samplers._kernels.hmm import StickyHMM
from sits.samplers._kernels.minimal_path import MinimalPath
from sits.samplers._kernels.parametric import Parametric
from sits.samplers._kernels.sampler import Hyperparameter, Sampler
from sits.samplers.settings import ModelSettings
from sits.samplers.state import create_initial_state
from sits.samplers.subchain import Subchain

INITIAL_TOPICS = 25  # Initial topic count of the nonparametric models


class PaperSubchain(Subchain):
    """A Markov chain of one of the models of Nguyen et al. 2014."""

    def build_sampler(self) -> Sampler:
        if self.settings.topics:
            return Parametric(self.state, self.settings.topics)
        if self.settings.spec.has_one_topic_per_turn:
            return StickyHMM(self.state)
        return ExactPaths(self.state) if self.settings.paths == "exact" else MinimalPath(self.state)

    def get_shifts(self) -> NDArray[np.bool_]:
        if not self.settings.spec.has_one_topic_per_turn:
            return super().get_shifts()
        # A shift that draws the same topic again is no boundary.
        tokens = self.state.tokens
        return tokens.is_first_turn | (
            np.diff(self.state.topic[tokens.turn_start[:-1]], prepend=-1) != 0
        )

    def get_traces(self) -> dict[str, float]:
        names = [] if self.settings.spec.has_one_topic_per_turn else ["alpha"]
        names += ["beta", "gamma"]
        traces = {}
        if not self.settings.topics:
            names += ["alpha_conversation", "alpha_corpus"]
            traces["topics"] = float(self.sampler.topics_in_use)
        values = self.state.hyperparameters
        return traces | {name: values[Hyperparameter[name.upper()]] for name in names}


def count_subchains(tokens: Tokens, settings: ModelSettings) -> int:
    """Return the number of subchains: one per conversation if they are fitted apart, else 1."""
    return tokens.n_conversations if settings.spec.is_per_conversation else 1


def create_subchain(
    tokens: Tokens,
    settings: ModelSettings,
    chain_index: int,
    subchain_index: int,
    seed: np.random.SeedSequence,
) -> Subchain:
    """Create one subchain. The initialisation does not depend on `chain_index`."""
    turns = slice(None)
    if settings.spec.is_per_conversation:
        turns = slice(*tokens.conversation_start[subchain_index : subchain_index + 2])
        tokens = tokens.select_conversation(subchain_index)
    if settings.spec.ignores_speakers:
        tokens = replace(tokens, speaker=np.zeros_like(tokens.speaker), n_speakers=1)
    from_many = settings.start != "none"
    state = create_initial_state(tokens, settings.topics or INITIAL_TOPICS, from_many, seed)
    if settings.spec.has_one_topic_per_turn:
        state.topic = np.repeat(state.topic[tokens.turn_start[:-1]], np.diff(tokens.turn_start))
    state.fix_hyperparameters(alpha=settings.alpha, beta=settings.beta, gamma=settings.gamma)
    return PaperSubchain(
        settings, state, from_many=from_many, warms_up=settings.start == "all", turns=turns
    )
