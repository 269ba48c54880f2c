"""Optimisers for softmax models, for classification and for ranking candidates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from sits.agreement.arrays import BoolArray, FloatArray, HashArray, IntArray
from sits.agreement.features.encoding import Feature, build_design_matrix
from sits.agreement.models.scorer import Scorer


@dataclass(frozen=True)
class TrainingSet:
    """Training cases, each a choice among options: classes or candidates.

    Attributes
    ----------
    keys : uint64 array of shape (n_features,)
    matrix : sparse array of shape (n_rows, n_features)
        One row per case for classification, or one per case and option for ranking.
    option_mask : bool array of shape (n_cases, n_options)
        The options that are available in each case.
    targets : int array of shape (n_cases,)
        The correct option; -1 excludes the case.
    output_count : int
        Scores per row: the number of classes, or 1 for ranking.
    """

    keys: HashArray
    matrix: sparse.csr_array
    option_mask: BoolArray
    targets: IntArray
    output_count: int

    @classmethod
    def for_classification(
        cls, features: Iterable[Feature], targets: IntArray, class_count: int, min_count: int
    ) -> Self:
        """Build from one feature row per case, dropping keys with fewer than `min_count` uses."""
        keys, matrix = _build_training_matrix(features, len(targets), min_count)
        option_mask = np.ones((len(targets), class_count), dtype=bool)
        return cls(keys, matrix, option_mask, targets, class_count)

    @classmethod
    def for_ranking(
        cls, features: Iterable[Feature], option_mask: BoolArray, targets: IntArray, min_count: int
    ) -> Self:
        """Build from one feature row per true entry of `option_mask`. Other rows are empty."""
        keys, matrix = _build_training_matrix(features, int(option_mask.sum()), min_count)
        row_pointers = matrix.indptr[np.append(0, np.cumsum(option_mask))]
        shape = option_mask.size, len(keys)
        padded = sparse.csr_array((matrix.data, matrix.indices, row_pointers), shape)
        return cls(keys, padded, option_mask, targets, 1)

    def select_cases(self, indices: IntArray) -> Self:
        """Return the subset with the cases at `indices`."""
        rows_per_case = self.option_mask.shape[1] // self.output_count
        rows = (indices[:, None] * rows_per_case + np.arange(rows_per_case)).ravel()
        return replace(
            self,
            matrix=self.matrix[rows],
            option_mask=self.option_mask[indices],
            targets=self.targets[indices],
        )

    def select_features(self, indices: IntArray) -> Self:
        """Return the subset with the feature columns at `indices`."""
        return replace(self, keys=self.keys[indices], matrix=self.matrix[:, indices])

    def compute_loss(self, scores: NDArray) -> tuple[float, NDArray]:
        """Return the negative log likelihood and its gradient with respect to `scores`."""
        option_scores = np.where(self.option_mask, scores.reshape(self.option_mask.shape), -1e9)
        log_probabilities = log_softmax(option_scores, axis=1)
        target_cells = np.arange(len(self.targets)), self.targets
        gradient = np.exp(log_probabilities)
        gradient[target_cells] -= 1
        return -log_probabilities[target_cells].sum(dtype=float), gradient.reshape(scores.shape)


def fit_maxent(data: TrainingSet, prior_variance: float, max_iterations: int) -> Scorer:
    """Fit a maximum entropy model with a Gaussian prior.

    L-BFGS, limited to `max_iterations`, replaces the paper's iterative scaling.
    """
    data = data.select_cases(np.flatnonzero(data.targets >= 0))
    matrix = data.matrix
    # Diagonal preconditioner: the inverse square root of each weight's approximate curvature.
    scale = (0.05 * matrix.power(2).sum(axis=0)[:, None] + 1 / prior_variance) ** -0.5

    def evaluate_objective(parameters: FloatArray) -> tuple[float, FloatArray]:
        weights = parameters.reshape(-1, data.output_count) * scale
        loss, score_gradient = data.compute_loss(matrix @ weights.astype(np.float32))
        gradient = (matrix.T @ score_gradient + weights / prior_variance) * scale
        return loss + (weights**2).sum() / (2 * prior_variance), gradient.ravel()

    result = minimize(
        evaluate_objective,
        np.zeros(len(data.keys) * data.output_count),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": max_iterations},
    )
    return Scorer(data.keys, result.x.reshape(-1, data.output_count) * scale)


def fit_maxent_with_selection(
    data: TrainingSet, prior_variance: float, max_iterations: int, round_count: int = 4
) -> Scorer:
    """Fit by forward selection: round r adds the 50 * 2**r features of highest estimated gain."""
    data = data.select_cases(np.flatnonzero(data.targets >= 0))
    squared_matrix = data.matrix.power(2).T
    selected = np.zeros(0, dtype=int)
    scores = np.zeros((data.matrix.shape[0], data.output_count), dtype=np.float32)
    for round_index in range(round_count):
        gradient = data.compute_loss(scores)[1]
        # Log likelihood gain of one Newton step, using the empirical Fisher information.
        gain = (data.matrix.T @ gradient) ** 2 / (squared_matrix @ gradient**2 + 1 / prior_variance)
        gain[selected] = -1
        selected = np.union1d(selected, np.argsort(-gain.sum(axis=1))[: 50 * 2**round_index])
        subset = data.select_features(selected)
        model = fit_maxent(subset, prior_variance, max_iterations)
        scores = subset.matrix @ model.weights.astype(np.float32)
    return model


def fit_network(
    data: TrainingSet,
    unit_count: int,
    epoch_count: int,
    learning_rate: float,
    dropout_rate: float,
    batch_size: int = 128,
) -> Scorer:
    """Fit a network with one ReLU hidden layer by Adagrad, with a fixed seed.

    Parameters
    ----------
    data : TrainingSet
    unit_count : int
        Size of the hidden layer.
    epoch_count : int
        The returned weights are the mean over the second half of the epochs.
    learning_rate : float
    dropout_rate : float
        Applied to the inputs and to the hidden units.
    batch_size : int
        Maximum cases per update.
    """
    rng = np.random.default_rng(0)
    weights = 0.03 * rng.standard_normal((len(data.keys), unit_count), dtype=np.float32)
    output = 0.2 * rng.standard_normal((unit_count, data.output_count), dtype=np.float32)
    accumulator = np.full((len(weights), 1), 0.1, np.float32)
    output_accumulator = np.full_like(output, 0.1)
    labelled = np.flatnonzero(data.targets >= 0)

    def draw_dropout_mask(*shape: int) -> NDArray[np.floating]:
        return (rng.random(shape, dtype=np.float32) >= dropout_rate) / np.float32(1 - dropout_rate)

    snapshots = []
    for _ in range(epoch_count):
        for indices in np.array_split(rng.permutation(labelled), len(labelled) // batch_size + 1):
            batch = data.select_cases(indices)
            matrix = batch.matrix
            # Sparse update: only the columns that occur in the batch are read and written.
            is_active = np.bincount(matrix.indices, minlength=len(weights)) > 0
            active, columns = np.flatnonzero(is_active), np.cumsum(is_active)[matrix.indices] - 1
            inputs = sparse.csr_array(
                (matrix.data * draw_dropout_mask(matrix.nnz), columns, matrix.indptr),
                (matrix.shape[0], len(active)),
            )
            hidden = inputs @ weights[active]
            gate = (hidden > 0) * draw_dropout_mask(*hidden.shape)
            hidden *= gate
            score_gradient = batch.compute_loss(hidden @ output)[1]
            gradient = inputs.T @ (score_gradient @ output.T * gate)
            output_gradient = hidden.T @ score_gradient
            accumulator[active] += np.square(gradient).mean(axis=1, keepdims=True)
            output_accumulator += np.square(output_gradient)
            weights[active] -= gradient * (learning_rate / np.sqrt(accumulator[active]))
            output -= output_gradient * (learning_rate / np.sqrt(output_accumulator))
        snapshots.append((weights.copy(), output.copy()))
    layers = zip(*snapshots[epoch_count // 2 :], strict=True)
    return Scorer(data.keys, *(np.mean(layer, axis=0).astype(np.float16) for layer in layers))


def _build_training_matrix(
    features: Iterable[Feature], row_count: int, min_count: int
) -> tuple[HashArray, sparse.csr_array]:
    features = list(features)
    key_counts = (pd.Series(feature.keys).value_counts() for feature in features)
    keys = np.unique(np.concatenate([counts.index[counts >= min_count] for counts in key_counts]))
    return keys, build_design_matrix(features, row_count, pd.Index(keys))
