"""Inference for linear models and one-hidden-layer networks over hashed features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.agreement.arrays import HashArray
from sits.agreement.features.encoding import Feature, build_design_matrix

MAX_BATCH_ENTRIES = 6_000_000  # Design matrix entries held in memory at a time


@dataclass(frozen=True)
class Scorer:
    """A linear model or, if `output` is set, a network with one ReLU hidden layer.

    Attributes
    ----------
    keys : uint64 array of shape (n_features,)
    weights : array of shape (n_features, n_outputs), or (n_features, n_units) for a network
    output : array of shape (n_units, n_outputs), or None
    """

    keys: HashArray
    weights: NDArray[np.floating]
    output: NDArray[np.floating] | None = None

    @cached_property
    def _column_keys(self) -> pd.Index:
        return pd.Index(self.keys)

    def compute_scores(self, features: Iterable[Feature], row_count: int) -> NDArray[np.float32]:
        """Return unnormalised scores of shape (row_count, n_outputs)."""
        weights = self.weights.astype(np.float32)
        activations = np.zeros((row_count, weights.shape[1]), dtype=np.float32)
        for batch in _batch_features(features):
            activations += build_design_matrix(batch, row_count, self._column_keys) @ weights
        if self.output is None:
            return activations
        return activations.clip(min=0, out=activations) @ self.output.astype(np.float32)


def _batch_features(features: Iterable[Feature]) -> Iterator[list[Feature]]:
    batch: list[Feature] = []
    for feature in features:
        if sum(len(member.rows) for member in batch) > MAX_BATCH_ENTRIES:
            yield batch
            batch = []
        batch.append(feature)
    yield batch
