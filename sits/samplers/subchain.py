"""One Markov chain and its schedule. A chain job runs one, or one per restart or conversation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sits.samplers._kernels.sampler import Sampler
from sits.samplers.settings import ModelSettings
from sits.samplers.state import State

MAX_WARM_UP_SWEEPS = 100  # Also limited to an eighth of the burn-in


@dataclass
class Subchain(ABC):
    """A state, the kernel that advances it, and its warm-up schedule."""

    settings: ModelSettings
    state: State
    restart: int = 0
    from_many: bool = False
    warms_up: bool = False
    turns: slice = field(default_factory=lambda: slice(None))  # The corpus turns that it samples

    @cached_property
    def sampler(self) -> Sampler:
        """The kernel. Built on first use, so that a checkpoint can replace `state` beforehand."""
        return self.build_sampler()

    @abstractmethod
    def build_sampler(self) -> Sampler:
        """Create the kernel that advances `state`."""

    def advance(self, iteration: int, max_sweeps: int) -> int:
        """Run between 1 and `max_sweeps` sweeps.

        The result does not depend on how the caller partitions the run into calls.

        Parameters
        ----------
        iteration : int
            Number of sweeps completed so far.
        max_sweeps : int
            Upper limit, which must not pass the next kept iteration.

        Returns
        -------
        int
            Number of sweeps run.
        """
        # Shifts are frozen during warm-up: random initial topics would erase the initialisation.
        warm_up = min(MAX_WARM_UP_SWEEPS, (self.settings.burn_in or 0) // 8) if self.warms_up else 0
        self.state.freeze_shifts(iteration < warm_up)
        sweeps = min(max_sweeps, warm_up - iteration) if iteration < warm_up else max_sweeps
        # Hyperparameters are sampled once per lag after the burn-in, as in the authors' program.
        is_kept = iteration + sweeps in self.settings.kept_iterations
        self.sampler.advance(sweeps, learn=is_kept and bool(self.state.learned.any()))
        return sweeps

    @abstractmethod
    def get_traces(self) -> dict[str, float]:
        """Return the current value of each traced scalar, by name."""

    def get_shifts(self) -> NDArray[np.bool_]:
        """Return the current shift indicators, of shape (n_turns,)."""
        return self.state.shift.view(bool)
