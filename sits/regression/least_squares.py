"""Weighted least squares with Bell and McCaffrey's cluster-robust (CR2) variance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_MIN_EIGENVALUE = 1e-8  # Of I - H within a cluster; smaller ones are treated as zero
_MIN_VARIANCE_RATIO = 0.95  # Of the expected CR2 variance to the true one; 1 for a regular design


@dataclass(frozen=True)
class ClusterAdjustment:
    """The linear map from residuals to each cluster's contribution to each contrast's error."""

    labels: NDArray[np.intp]  # Per row: its cluster
    cluster_count: int
    influence: NDArray[np.float64]  # (row, contrast)
    df: NDArray[np.float64]  # Per contrast; NaN if a single cluster determines part of it

    def compute_scores(self, contrast: int, residuals: NDArray) -> NDArray[np.float64]:
        """Return shape (n_clusters, n_outcomes) from `residuals` of shape (n_rows, n_outcomes)."""
        return _sum_by_cluster(
            self.labels, self.cluster_count, self.influence[:, contrast], residuals
        )


class LeastSquares:
    """A factorised design, which can be applied to many outcomes.

    Parameters
    ----------
    design : float array of shape (n_rows, n_terms)
        Of full column rank.
    contrasts : float array of shape (n_contrasts, n_terms)
        The linear combinations of the coefficients to estimate.
    weights : float array of shape (n_rows,), optional
    """

    def __init__(self, design: NDArray, contrasts: NDArray, weights: NDArray | None = None) -> None:
        self._scale = np.sqrt(np.ones(len(design)) if weights is None else weights)[:, None]
        self._basis, triangle = np.linalg.qr(design * self._scale)
        self._loadings = np.linalg.solve(triangle.T, contrasts.T)  # (term, contrast)

    def fit(self, outcomes: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Fit `outcomes` of shape (n_rows, n_outcomes).

        Returns
        -------
        estimates : float array of shape (n_contrasts, n_outcomes)
        residuals : float array of shape (n_rows, n_outcomes)
            Multiplied by the square roots of the weights.
        """
        scaled = outcomes * self._scale
        projection = self._basis.T @ scaled
        return self._loadings.T @ projection, scaled - self._basis @ projection

    def adjust_for_clusters(
        self, labels: NDArray[np.intp], cluster_count: int
    ) -> ClusterAdjustment:
        """Compute the CR2 weights and Satterthwaite degrees of freedom for the cluster `labels`."""
        adjusted = np.empty_like(self._basis)
        order = labels.argsort(kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            left, singular, right = np.linalg.svd(self._basis[rows], full_matrices=False)
            eigenvalues = 1 - singular**2
            inverse_root = (eigenvalues > _MIN_EIGENVALUE) / eigenvalues.clip(
                _MIN_EIGENVALUE
            ) ** 0.5
            adjusted[rows] = (left * (singular * inverse_root)) @ right
        influence = adjusted @ self._loadings

        # With independent errors, the scores' covariance is diag(squares) - leverage @ leverage.T.
        df = np.full(influence.shape[1], np.nan)
        for contrast, column in enumerate(influence.T):
            squares = np.bincount(labels, column**2, cluster_count)
            leverage = _sum_by_cluster(labels, cluster_count, column, self._basis)
            norms = np.square(leverage).sum(axis=1)
            trace = squares.sum() - norms.sum()
            if trace > _MIN_VARIANCE_RATIO * np.square(self._loadings[:, contrast]).sum():
                off_diagonal = np.square(leverage.T @ leverage).sum()
                df[contrast] = trace**2 / (squares @ (squares - 2 * norms) + off_diagonal)
        return ClusterAdjustment(labels, cluster_count, influence, df)


def _sum_by_cluster(
    labels: NDArray[np.intp], cluster_count: int, weights: NDArray, rows: NDArray
) -> NDArray[np.float64]:
    shape = cluster_count, len(labels)
    return sparse.csc_array((weights, labels, np.arange(len(labels) + 1)), shape=shape) @ rows
