"""A Gibbs sampler of the shifts and the speakers' odds, from the trained evidence without topics.

With w(z) the lattice's weight of the shifts z, and m[s] a multiplier on the odds of speaker s,

    p(z, m) is proportional to w(z) * prod_s m[s]^n[s] * exp(-m[s] * e[s]) * Gamma(m[s]; k, k),

where n[s] counts the speaker's shifts and e[s] is its expectation under w alone. A sweep draws
all shifts given m by forward filtering and backward sampling, and then m given the shifts.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sits.samplers.priors import GRANULARITY
from sits.samplers.settings import ModelSettings
from sits.shifts.lattice import Lattice

SPEAKER_PRIOR_SHAPE = 10.0  # k: a multiplier has the mean 1 and the variance 1 / k


@dataclass(frozen=True, eq=False)
class ShiftSampler:
    """The two Gibbs steps for the shifts and the speakers' multipliers."""

    lattice: Lattice
    factor: NDArray[np.float64]  # Per sentence: the granularity's factor on its odds
    speaker: NDArray[np.int64]  # Per sentence
    expected: NDArray[np.float64]  # Per speaker: e
    counts: NDArray[np.float64]  # Per conversation: its expected number of shifts

    def sweep(self, multiplier: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.int64]:
        """Return the sentences of a new draw of shifts, and update `multiplier` in place."""
        shifts = self.lattice.sample_shifts(self.factor * multiplier[self.speaker], rng)
        counts = np.bincount(self.speaker[shifts], minlength=len(multiplier))
        shape, rate = SPEAKER_PRIOR_SHAPE + counts, SPEAKER_PRIOR_SHAPE + self.expected
        multiplier[:] = rng.gamma(shape, 1 / rate)
        return shifts


@lru_cache(maxsize=1)  # Shared by all restarts
def create_shift_sampler(lattice: Lattice, settings: ModelSettings) -> ShiftSampler:
    """Scale the odds so that the expected count meets `segments` or `granularity`."""
    conversation, factor = lattice.conversation, np.ones(len(lattice.log_odds))
    if settings.segments is not None:
        total = (settings.segments - 1) * (len(lattice.conversation_start) - 1)
        factor = lattice.solve_factor(np.array([total]), np.zeros_like(conversation))
    elif (ratio := GRANULARITY[settings.granularity or "auto"]) != 1:
        counts = np.bincount(conversation, lattice.compute_probabilities())
        factor = lattice.solve_factor(ratio * counts, conversation)
    speaker = lattice.speaker[lattice.turn]
    probability = lattice.compute_probabilities(factor)
    expected, counts = np.bincount(speaker, probability), np.bincount(conversation, probability)
    return ShiftSampler(lattice, factor, speaker, expected, counts)
