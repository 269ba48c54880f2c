"""A sampler's state: plain arrays, its generator included."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens
from sits.samplers._kernels.sampler import Hyperparameter, Mode


@dataclass
class State:
    """The arrays that a kernel reads and updates in place."""

    tokens: Tokens
    mode: NDArray[np.uint8]  # Per turn: a Mode
    speaker: NDArray[np.int32]  # Per turn: speaker whose tendency it counts for; -1 for none
    # Log weight of a segment, indexed by (first turn, length - 1). Longer segments use the last
    # column.
    segment_scores: NDArray[np.float32]
    # At a conversation's first turn + n: multiplier on the odds of another shift, given n shifts.
    count_odds: NDArray[np.float64]
    learned: NDArray[np.uint8]  # Per Hyperparameter: whether it is slice-sampled
    hyperparameters: NDArray[np.float64]
    topic: NDArray[np.int32]  # Per token: topic slot
    shift: NDArray[np.uint8]  # Per turn: shift indicator
    generator: NDArray[np.uint64]
    # Shape (n_groups + 1, n_slots): Dirichlet process weights, in models that keep them explicit
    weights: NDArray[np.float64] = field(default_factory=lambda: np.zeros((0, 0)))
    # Per speaker: the multiplier on the odds of a shift, in the default model
    speaker_odds: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))

    def fix_hyperparameters(self, **hyperparameters: float | None) -> None:
        """Fix the named hyperparameters at the given values. None leaves one unchanged."""
        for name, value in hyperparameters.items():
            if value is not None:
                index = Hyperparameter[name.upper()]
                self.hyperparameters[index], self.learned[index] = value, False

    def freeze_shifts(self, frozen: bool) -> None:
        """Freeze every shift indicator if `frozen`; otherwise free all but the first turns."""
        self.mode[:] = np.where(self.shift, Mode.ALWAYS, Mode.NEVER) if frozen else Mode.FREE
        self.mode[self.tokens.conversation_start[:-1]] = Mode.ALWAYS

    def get_checkpoint_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that a sampler modifies, by field name."""
        names = ("hyperparameters", "topic", "shift", "generator", "weights", "speaker_odds")
        return {name: getattr(self, name) for name in names}

    def get_initial_weights(self, group_count: int) -> NDArray[np.float64]:
        """Return `weights` if set; otherwise uniform ones on the used slots and one spare."""
        if self.weights.size:
            return self.weights
        is_active = np.append(np.bincount(self.topic) > 0, False)
        is_active[is_active.argmin()] = True
        return np.tile(is_active / is_active.sum(), (group_count + 1, 1))


def create_initial_state(
    tokens: Tokens, topics: int, shifts: bool | NDArray[np.bool_], seed: np.random.SeedSequence
) -> State:
    """Create a state with uniform random topics and hyperparameters from U(0, 1).

    Parameters
    ----------
    tokens : Tokens
        The corpus.
    topics : int
        Number of initial topics.
    shifts : bool, or bool array of shape (n_turns,)
        Initial shift indicators. A conversation's first turn always shifts.
    seed : SeedSequence
        Seed of the state's generator.
    """
    bit_generator = np.random.SFC64(seed)
    rng = np.random.Generator(bit_generator)
    is_first_turn = tokens.is_first_turn
    return State(
        tokens=tokens,
        mode=np.where(is_first_turn, Mode.ALWAYS, Mode.FREE).astype(np.uint8),
        speaker=np.where(is_first_turn, -1, tokens.speaker).astype(np.int32),
        segment_scores=np.zeros((tokens.n_turns, 1), dtype=np.float32),
        count_odds=np.ones(tokens.n_turns),
        learned=np.ones(len(Hyperparameter), dtype=np.uint8),
        hyperparameters=rng.uniform(1e-4, 1, len(Hyperparameter)),
        topic=rng.integers(topics, size=tokens.n_tokens, dtype=np.int32),
        shift=(is_first_turn | shifts).astype(np.uint8),
        generator=bit_generator.state["state"]["state"],
    )
