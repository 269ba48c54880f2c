"""Speakers' tendencies to shift the topic.

Given a draw, a tendency is Beta(shifts + a, non-shifts + b) over the speaker's counted turns. The
prior (a, b) is fitted to all speakers in the default model, and is (gamma, gamma) in the others.
The posterior is the mixture over all draws, so it includes the variation between chains.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.corpus.corpus import Corpus
from sits.posterior.prior import sample_shared_prior
from sits.posterior.sampled_turns import SampledTurns

INTERVAL_QUANTILES = (0.05, 0.95)
MIN_TURNS = 10  # Counted turns needed for a rank; with fewer the prior dominates
MIN_TOKENS = 500  # Corpus size needed to rank any speaker


class Comparison(NamedTuple):
    """The posterior difference between the tendencies of `a` and `b`."""

    a: str
    b: str
    difference: float  # Tendency of a minus tendency of b
    difference_low: float
    difference_high: float
    probability: float  # P(difference > 0)
    different: bool  # The 90% interval excludes zero

    @classmethod
    def from_samples(
        cls, a: tuple[str, float, NDArray], b: tuple[str, float, NDArray]
    ) -> Comparison:
        """Compare two (name, posterior mean, joint posterior samples) triples."""
        low, high = np.quantile(a[2] - b[2], INTERVAL_QUANTILES).tolist()
        probability = float(np.mean(a[2] > b[2]))
        return cls(a[0], b[0], float(a[1] - b[1]), low, high, probability, not low <= 0 <= high)


class Tendencies:
    """The posterior of the tendency of any group of speakers.

    Parameters
    ----------
    corpus : Corpus
    turns : SampledTurns
    shifts : bool array of shape (n_draws, n_sampled_turns)
    gamma : float array of shape (n_draws,), or None
        The parameter of a symmetric Beta prior. With None, the prior is fitted.
    """

    def __init__(
        self, corpus: Corpus, turns: SampledTurns, shifts: NDArray[np.bool_], gamma: NDArray | None
    ) -> None:
        speaker_count = len(corpus.speakers)
        # First turns are counted in an extra bin, which is discarded.
        speaker_bin = np.where(turns.is_first, speaker_count, turns.speaker)
        self.turn_counts = np.bincount(speaker_bin, minlength=speaker_count + 1)[:-1]
        self.shift_counts = np.empty(
            (speaker_count, len(shifts)), dtype=np.int32
        )  # (speaker, draw)
        for draw, row in enumerate(shifts):
            self.shift_counts[:, draw] = np.bincount(
                speaker_bin.compress(row), minlength=speaker_count + 1
            )[:-1]
        self.prior = (  # (a or b, draw)
            sample_shared_prior(self.shift_counts, self.turn_counts)
            if gamma is None
            else np.array([gamma, gamma])
        )
        has_enough_turns = self.turn_counts >= MIN_TURNS
        self.is_ranked = has_enough_turns & (
            has_enough_turns.sum() >= 2 and corpus.n_tokens >= MIN_TOKENS
        )
        sample_count = np.clip(8_000_000 // speaker_count, 1000, 20_000)
        self._sampled_draws = np.arange(sample_count) * len(shifts) // sample_count

    def compute_means(self, members: Sequence[int]) -> NDArray[np.float64]:
        """Return the conditional mean tendency of the speakers `members`, shape (n_draws,)."""
        return (self.shift_counts[members].sum(axis=0) + self.prior[0]) / (
            self.turn_counts[members].sum() + self.prior.sum(axis=0)
        )

    def sample(self, members: Sequence[int], draws: NDArray | None = None) -> NDArray[np.float64]:
        """Sample the mixture. Sample i of every group is conditional on the same draw.

        Parameters
        ----------
        members : sequence of int
            Speaker indices, whose turns are pooled.
        draws : int array of shape (n_samples,), optional
            Draw indices; evenly spaced by default.

        Returns
        -------
        float array of shape (n_samples,)
        """
        draws = self._sampled_draws if draws is None else draws
        shifts, (a, b) = self.shift_counts[members].sum(axis=0)[draws], self.prior[:, draws]
        rng = np.random.default_rng(min(members))  # Independent between disjoint groups
        values = rng.beta(shifts + a, self.turn_counts[members].sum() - shifts + b)
        # A weak prior gives exact zeros and ones; the jitter breaks those ties at random.
        return np.abs(values - 1e-12 * rng.random(len(draws)))

    def build_table(self, groups: Sequence[Sequence[int]]) -> pd.DataFrame:
        """Return a row per group; one without counted turns gets NaN and the interval [0, 1]."""
        rows = []
        for members in groups:
            turn_counts = self.turn_counts[members].sum()
            estimate: tuple[float, ...] = (np.nan, 0.0, 1.0)
            if turn_counts:
                estimate = (
                    self.compute_means(members).mean(),
                    *np.quantile(self.sample(members), INTERVAL_QUANTILES),
                )
            rows.append((turn_counts, self.shift_counts[members].sum(axis=0).mean(), *estimate))
        columns = ["counted_turns", "shifts", "tendency", "tendency_low", "tendency_high"]
        return pd.DataFrame(rows, columns=columns)

    def build_rank_table(self) -> pd.DataFrame:
        """Return the 90% rank interval and P(rank 1), indexed by the ranked speakers."""
        is_ranked = np.flatnonzero(self.is_ranked)
        samples = np.empty((len(self._sampled_draws), len(is_ranked)))
        for column, speaker in enumerate(is_ranked.tolist()):
            samples[:, column] = self.sample([speaker])
        for block in np.array_split(samples, 50):  # overwritten by the ranks, to save memory
            np.put_along_axis(block, np.argsort(-block), np.arange(1, len(is_ranked) + 1), axis=1)
        p_top = (samples == 1).mean(axis=0)
        low, high = np.quantile(
            samples, INTERVAL_QUANTILES, 0, method="inverted_cdf", overwrite_input=True
        )
        table = pd.DataFrame({"rank_low": low, "rank_high": high, "p_top": p_top}, index=is_ranked)
        return table.astype({"rank_low": "Int64", "rank_high": "Int64"})

    def compare(self, groups: Sequence[tuple[str, Sequence[int]]]) -> list[Comparison]:
        """Compare each pair of `groups`, which are disjoint (name, speaker indices) pairs."""
        sampled = [
            (name, self.compute_means(members).mean(), self.sample(members))
            for name, members in groups
        ]
        return [Comparison.from_samples(a, b) for a, b in combinations(sampled, 2)]
