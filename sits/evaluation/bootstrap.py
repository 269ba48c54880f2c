"""Percentile bootstrap intervals over independent units."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

RESAMPLE_COUNT = 2000


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_replicates(cls, value: float, replicates: ArrayLike) -> Estimate:
        """Return `value` with the central 95% interval of the finite `replicates`."""
        finite = np.asarray(replicates)[np.isfinite(np.asarray(replicates))]
        low, high = np.quantile(finite, [0.025, 0.975]) if len(finite) else (np.nan, np.nan)
        return cls(float(value), float(low), float(high))

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def draw_resamples(unit_count: int, count: int = RESAMPLE_COUNT) -> NDArray[np.int64]:
    """Return unit indices of shape (count, unit_count). The seed is fixed, so tests are paired."""
    return np.random.default_rng(0).integers(unit_count, size=(count, unit_count))


def bootstrap_statistic(
    statistic: Callable[[NDArray[np.int64]], float], unit_count: int
) -> Estimate:
    """Bootstrap an arbitrary statistic.

    Parameters
    ----------
    statistic : callable
        Maps unit indices, with repeats, to a float.
    unit_count : int
    """
    replicates = [statistic(units) for units in draw_resamples(unit_count)]
    return Estimate.from_replicates(statistic(np.arange(unit_count)), replicates)


def bootstrap_mean(values: ArrayLike, units: ArrayLike | None = None) -> Estimate:
    """Bootstrap a mean. The interval is NaN if there is only one unit.

    Parameters
    ----------
    values : array of shape (n_values,)
    units : array of shape (n_values,), optional
        Cluster labels; whole clusters are resampled.
    """
    values = np.asarray(values, dtype=float)
    unit_index = np.arange(len(values)) if units is None else pd.factorize(np.asarray(units))[0]
    if not unit_index.any():
        return Estimate(float(values.mean()), np.nan, np.nan)
    totals, sizes, resamples = (
        np.bincount(unit_index, values),
        np.bincount(unit_index),
        draw_resamples(int(unit_index.max()) + 1),
    )
    return Estimate.from_replicates(
        values.mean(), totals[resamples].sum(axis=1) / sizes[resamples].sum(axis=1)
    )


def get_series(labels: pd.DataFrame) -> pd.Series:
    """Return each conversation's resampling unit: its series in `labels`, or else itself."""
    first_rows = labels.drop_duplicates("conversation").set_index("conversation", drop=False)
    return first_rows["series" if "series" in first_rows else "conversation"]


def select_held_out(labels: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `labels` whose series has an odd index among the sorted names.

    The defaults of `ensemble` and the form of `influence` were chosen on the other half.
    """
    series = get_series(labels)
    return labels[labels["conversation"].map(series).isin(sorted(set(series))[1::2])]
