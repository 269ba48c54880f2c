"""Statistics of per-meeting counts, with a cluster bootstrap over meetings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sits.evaluation.bootstrap import Estimate, draw_resamples
from sits.reproduction.results import Claim
from sits.reproduction.verdicts import judge_interval


@dataclass(frozen=True)
class BootstrapStatistic:
    """A statistic and its replicates. Statistics of the same meetings share their resamples.

    Attributes
    ----------
    values : float array of shape (1 + n_resamples,)
        The point estimate, followed by the replicates.
    """

    values: NDArray[np.float64]

    @classmethod
    def from_counts(cls, counts: NDArray, statistic: Callable[[NDArray], NDArray]) -> Self:
        """Bootstrap a function of summed counts.

        Parameters
        ----------
        counts : array of shape (n_meetings, ...)
        statistic : callable
            Maps sums of shape (n_resamples, ...) to values of shape (n_resamples,).
        """
        meeting_count = len(counts)
        resamples = [np.arange(meeting_count), *draw_resamples(meeting_count)]
        weights = [np.bincount(resample, minlength=meeting_count) for resample in resamples]
        with np.errstate(invalid="ignore", divide="ignore"):
            return cls(statistic(np.tensordot(weights, counts, axes=1)))

    @classmethod
    def from_proportion(cls, event: NDArray, condition: NDArray, meeting_ids: NDArray) -> Self:
        """Bootstrap P(`event` | `condition`). All three arrays have shape (n_cases,)."""
        masks = event & condition, condition
        counts = np.column_stack([np.bincount(meeting_ids, mask) for mask in masks])
        return cls.from_counts(counts, lambda sums: sums[:, 0] / sums[:, 1])

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.values - other.values)

    @property
    def estimate(self) -> Estimate:
        if np.isnan(self.values[0]):
            return Estimate(np.nan, np.nan, np.nan)
        return Estimate.from_replicates(self.values[0], self.values[1:])

    def __format__(self, spec: str) -> str:
        return "" if np.isnan(self.values[0]) else format(self.estimate, spec)


def build_claim(source: str, statement: str, metric: str, difference: BootstrapStatistic) -> Claim:
    """Judge a `statement` from the table `source`, which holds if `difference` is positive."""
    _, low, high = difference.estimate
    finding = f"{metric}: {format(difference, '+.3f') or 'no cases'}"
    return Claim(f"Galley et al. 2004, {source}", statement, finding, judge_interval(low, high))
