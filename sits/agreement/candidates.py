"""Candidate addressees of each spurt, and the selection of one by score."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from sits.agreement.arrays import FloatArray, IntArray
from sits.agreement.spurts import Spurts

MAX_CANDIDATES = 6  # The bound keeps the cost linear in conversations with many speakers


@dataclass(frozen=True)
class Candidates:
    """For each query spurt, the latest earlier spurt of each other speaker.

    Attributes
    ----------
    spurts : Spurts
    queries : int array of shape (n_queries,)
        Indices of the spurts whose addressee is predicted.
    indices : int array of shape (n_queries, MAX_CANDIDATES)
        Candidate spurt indices, most recent first, padded with -1. Each non-negative entry, in
        row-major order, is one pair and one row of the design matrix.
    """

    spurts: Spurts
    queries: IntArray
    indices: IntArray

    @classmethod
    def from_spurts(cls, spurts: Spurts, queries: IntArray | None = None) -> Self:
        """Collect the candidates of `queries`, by default of all spurts."""
        rows = []
        latest: dict[int, int] = {}
        starts_conversation = (spurts.get_neighbours(-1) < 0).tolist()
        for index, speaker_id in enumerate(spurts.speaker_ids.tolist()):
            if starts_conversation[index]:
                latest = {}
            latest.pop(speaker_id, None)
            if len(latest) > MAX_CANDIDATES:
                del latest[next(iter(latest))]
            rows.append([*reversed(latest.values())] + [-1] * (MAX_CANDIDATES - len(latest)))
            latest[speaker_id] = index
        queries = spurts.indices if queries is None else queries
        return cls(spurts, queries, np.array(rows)[queries])

    @property
    def pair_count(self) -> int:
        return int((self.indices >= 0).sum())

    @property
    def pairs(self) -> tuple[IntArray, IntArray]:
        """The candidate spurt (Galley et al.'s A) and the query spurt (B) of each pair."""
        rows, columns = np.nonzero(self.indices >= 0)
        return self.indices[rows, columns], self.queries[rows]

    def pad_scores(self, scores: np.ndarray) -> FloatArray:
        """Reshape `scores` of shape (n_pairs,) like `indices`, padded with minus infinity."""
        padded = np.full(self.indices.shape, -np.inf)
        padded[self.indices >= 0] = scores.ravel()
        return padded

    def rank_pairs(self, scores: np.ndarray) -> IntArray:
        """Return each pair's rank within its query, from 0. Recency breaks ties."""
        order = np.argsort(-self.pad_scores(scores), axis=1, kind="stable")
        return np.argsort(order, axis=1)[self.indices >= 0]

    def select_best(self, scores: np.ndarray) -> IntArray:
        """Return each query's highest-scoring candidate spurt, or -1 if it has none."""
        return self.indices[np.arange(len(self.indices)), self.pad_scores(scores).argmax(axis=1)]

    def compute_probabilities(self, scores: np.ndarray) -> FloatArray:
        """Return the softmax of `scores` within each query, shaped like `indices`."""
        return softmax(self.pad_scores(scores).clip(-1e9), axis=1)
