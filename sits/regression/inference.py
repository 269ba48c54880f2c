"""Estimates with cluster-robust intervals: over the draws, or corrected by a coded sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from sits.posterior.tendencies import INTERVAL_QUANTILES
from sits.regression.least_squares import LeastSquares

_MAX_PREDICTION_WEIGHT = 2.0
type Labels = NDArray[np.intp]


@dataclass(frozen=True)
class CodedSample:
    """People's codes for a probability sample of the design's rows."""

    rows: NDArray[np.intp]
    outcome: NDArray[np.float64]
    weights: NDArray[np.float64]  # Inverse inclusion probabilities


class _Component(NamedTuple):
    """One of the fits whose sum is the estimate."""

    model: LeastSquares
    rows: NDArray[np.intp] | slice
    residuals: NDArray[np.float64]


def select_clusterings(data: pd.DataFrame, columns: Sequence[str]) -> dict[str, Labels]:
    """Return the cluster labels of `columns`, omitting a column that is nested in another."""
    clusterings = {name: pd.factorize(data[name])[0] for name in columns}
    for name, labels in list(clusterings.items()):
        others = [other for key, other in clusterings.items() if key != name]
        if any(_intersect(labels, other).max() == labels.max() for other in others):
            del clusterings[name]
    return clusterings


def estimate_over_draws(
    design: NDArray,
    contrasts: NDArray,
    clusterings: Sequence[Labels],
    mean_outcome: NDArray,
    draws: NDArray,
) -> pd.DataFrame:
    """Fit each draw, and combine the fits by Rubin's rules.

    Parameters
    ----------
    design : float array of shape (n_rows, n_terms)
    contrasts : float array of shape (n_contrasts, n_terms)
    clusterings : one or two int arrays of shape (n_rows,)
    mean_outcome : float array of shape (n_rows,)
        The mean over all draws, which gives the exact mean of the linear estimates.
    draws : array of shape (n_draws, n_rows)
        A sample of the draws, for the variance.

    Returns
    -------
    DataFrame
        A row per contrast: estimate, std_error, low, high, df and p_value.
    """
    model = LeastSquares(design, contrasts)
    estimates, residuals = model.fit(draws.T)
    within, df = _compute_variance([_Component(model, slice(None), residuals)], clusterings)
    between = estimates.var(axis=1, ddof=1) if len(draws) > 1 else 0
    return _build_intervals(model.fit(mean_outcome[:, None])[0][:, 0], within + between, df)


def estimate_with_correction(
    design: NDArray,
    contrasts: NDArray,
    clusterings: Sequence[Labels],
    prediction: NDArray,
    sample: CodedSample,
) -> pd.DataFrame:
    """Estimate the regression of the coded outcome by prediction-powered inference.

    The estimate is the fit of the scaled `prediction` to all rows, plus the weighted fit of its
    errors to the coded rows. The scale is the slope of the codes on the prediction, so that an
    uninformative model costs no precision. The other parameters and the result are as in
    `estimate_over_draws`.
    """
    coded_model = LeastSquares(design[sample.rows], contrasts, sample.weights)
    _, partial = coded_model.fit(np.column_stack([prediction[sample.rows], sample.outcome]))
    variance, covariance = partial[:, 0] @ partial
    scale = np.clip(covariance / max(variance, 1e-9), 0, _MAX_PREDICTION_WEIGHT)
    scaled = scale * prediction[:, None]
    full_model = LeastSquares(design, contrasts)
    predicted, full_residuals = full_model.fit(scaled)
    correction, coded_residuals = coded_model.fit(sample.outcome[:, None] - scaled[sample.rows])
    components = [
        _Component(full_model, slice(None), full_residuals),
        _Component(coded_model, sample.rows, coded_residuals),
    ]
    return _build_intervals(
        (predicted + correction)[:, 0], *_compute_variance(components, clusterings)
    )


def _compute_variance(
    components: Sequence[_Component], clusterings: Sequence[Labels]
) -> tuple[NDArray, NDArray]:
    """Return each contrast's variance and degrees of freedom under one- or two-way clustering."""
    variances, dfs = zip(
        *(_compute_one_way_variance(components, labels) for labels in clusterings), strict=True
    )
    if len(clusterings) == 2:
        overlap, _ = _compute_one_way_variance(components, _intersect(*clusterings))
        # The two-way estimate can fall below a one-way estimate, or below zero, by chance.
        variances = (*variances, variances[0] + variances[1] - overlap)
    return np.array(variances).max(axis=0), np.array(dfs).min(axis=0)


def _compute_one_way_variance(
    components: Sequence[_Component], labels: Labels
) -> tuple[NDArray, NDArray]:
    adjustments = [
        component.model.adjust_for_clusters(labels[component.rows], int(labels.max()) + 1)
        for component in components
    ]
    df = np.min([adjustment.df for adjustment in adjustments], axis=0)
    variance = np.empty(len(df))
    for contrast in range(len(df)):
        scores = sum(
            adjustment.compute_scores(contrast, component.residuals)
            for adjustment, component in zip(adjustments, components, strict=True)
        )
        variance[contrast] = np.square(scores).sum(axis=0).mean()
    return variance, df


def _intersect(first: Labels, second: Labels) -> Labels:
    return pd.factorize(first * (second.max() + 1) + second)[0]


def _build_intervals(estimate: NDArray, variance: NDArray, df: NDArray) -> pd.DataFrame:
    error = np.where(np.isnan(df) | (variance < 1e-24), np.nan, np.sqrt(variance))
    margin = stdtrit(df, INTERVAL_QUANTILES[1]) * error
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": error,
            "low": estimate - margin,
            "high": estimate + margin,
            "df": df,
            "p_value": 2 * stdtr(df, -np.abs(estimate / error)),
        }
    )
