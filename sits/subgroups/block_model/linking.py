"""Evidence on speakers' subgroups from their subgroups in other conversations."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sits.subgroups.threads import Thread, is_deleted
from sits.subgroups.vectors import normalise_rows, sum_by_cell

_MAX_APPEARANCES = 60  # Per speaker, the most certain ones; the limit keeps the cost linear
_POLE_CORRELATION = 0.55  # Between a position in one conversation and the speaker's global pole
_MAX_POLE_CERTAINTY = 0.85
_COUPLING_WEIGHT = 0.3
# Interpolation knots: a conversation's weight as a function of its topic similarity.
_TOPIC_SIMILARITIES, _CONVERSATION_WEIGHTS = (0.09, 0.3), (0.35, 1.3)
_FULL_WEIGHT_CORRELATION = 0.1  # Between pairs' relations in one conversation and in the others


@dataclass(frozen=True)
class History:
    """Log odds for one conversation, computed from the other conversations only."""

    biases: NDArray[np.float64]  # Per speaker: of one of two poles shared by all conversations
    couplings: NDArray[np.float64]  # Per pair: of sharing a subgroup


def compute_histories(
    threads: list[Thread], pairs: list[NDArray[np.int64]], positions: list[NDArray[np.float64]]
) -> list[History]:
    """Return each thread's evidence from the other threads.

    The evidence is scaled to zero if pairs' relations are uncorrelated between conversations, as
    when different people have the same name.

    Parameters
    ----------
    threads : list of Thread
    pairs : list of int arrays of shape (n_pairs, 2)
        Per thread, the pairs of its graph.
    positions : list of float arrays of shape (n_speakers,)
        Per thread, from -1 to 1 between its two subgroups; 0 if unknown.
    """
    histories = list(_iterate_histories(threads, pairs, positions))
    local = np.concatenate(
        [position[pair].prod(axis=1) for position, pair in zip(positions, pairs, strict=True)]
    )
    external = np.concatenate([history.couplings for history in histories])
    is_known = (local != 0) & (external != 0)
    scale = np.linalg.norm(local[is_known]) * np.linalg.norm(external[is_known])
    weight = np.clip(local @ external / scale / _FULL_WEIGHT_CORRELATION, 0, 1) if scale else 1.0
    return [History(weight * history.biases, weight * history.couplings) for history in histories]


def _iterate_histories(
    threads: list[Thread], pairs: list[NDArray[np.int64]], positions: list[NDArray[np.float64]]
) -> Iterator[History]:
    sizes = [len(thread.speakers) for thread in threads]
    names = [None if is_deleted(name) else name for thread in threads for name in thread.speakers]
    speaker_ids = pd.factorize(pd.Series(names))[0] + 1  # 0: deleted authors, an empty column
    position = np.concatenate(positions)
    rank = pd.Series(-abs(position)).groupby(speaker_ids).rank(method="first").to_numpy()
    kept = (speaker_ids > 0) & (position != 0) & (rank <= _MAX_APPEARANCES)
    coordinates = np.repeat(np.arange(len(threads)), sizes)[kept], speaker_ids[kept]
    table = sparse.csc_array((position[kept], coordinates), (len(threads), speaker_ids.max() + 1))
    orientations, topics = _estimate_orientations(table), _build_topic_vectors(threads)

    for index, ids in enumerate(np.split(speaker_ids, np.cumsum(sizes)[:-1])):
        appearances = table[:, ids].tocoo()
        is_external = appearances.row != index
        others, columns = np.unique(appearances.row[is_external], return_inverse=True)
        speakers, values = appearances.col[is_external], appearances.data[is_external]
        similarities = (topics[others] @ topics[[index]].T).toarray().ravel()
        weights = np.interp(similarities, _TOPIC_SIMILARITIES, _CONVERSATION_WEIGHTS)[columns]
        terms = weights * np.arctanh(_POLE_CORRELATION * values * orientations[others][columns])
        poles = np.tanh(np.bincount(speakers, terms, len(ids)))
        profiles = sparse.csr_array(
            (values * weights**0.5, (speakers, columns)), (len(ids), len(others) + 1)
        )
        products = (profiles[pairs[index][:, 0]] * profiles[pairs[index][:, 1]]).sum(axis=1)
        # The couplings of one speaker are correlated, so their weight falls with the degree.
        strength = _COUPLING_WEIGHT * min(1, 20 * len(ids) / max(len(products), 1))
        yield History(
            biases=2 * np.arctanh(_MAX_POLE_CERTAINTY * poles),
            couplings=strength * np.sign(products) * np.log1p(abs(products)),
        )


def _estimate_orientations(table: sparse.csc_array) -> NDArray[np.float64]:
    """Return per conversation, from -1 to 1, which of its subgroups is which global pole."""
    diagonal = table.power(2).sum(axis=1)
    _, components = connected_components(sparse.block_array([[None, table], [table.T, None]]))
    components = components[: len(diagonal)]

    def multiply_off_diagonal(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        return table @ (table.T @ vector) - diagonal * vector

    vector = np.random.default_rng(0).normal(size=len(diagonal))
    for _ in range(200):  # Shifted power iteration: each component's leading eigenvector
        step = multiply_off_diagonal(vector)
        lengths = np.sqrt(np.bincount(components, step**2))[components]
        vector = vector + step / np.where(lengths > 0, lengths, 1)
        vector /= np.sqrt(np.bincount(components, vector**2))[components].clip(1e-12)
    return np.tanh(0.2 * multiply_off_diagonal(np.sign(vector)))


def _build_topic_vectors(threads: list[Thread]) -> sparse.csr_array:
    """Return per thread a unit vector of each word's number of authors times its IDF."""
    rows, word_ids, values = [], [], []
    for index, thread in enumerate(threads):
        matrix, ids = thread.word_counts
        author_counts = np.bincount(matrix.indices, minlength=len(ids))
        is_shared = author_counts > 1
        rows.append(np.full(is_shared.sum(), index))
        word_ids.append(ids[is_shared])
        values.append(author_counts[is_shared] - 1)
    counts, _, _ = sum_by_cell(
        np.concatenate(rows), np.concatenate(word_ids), np.concatenate(values), len(threads)
    )
    counts.data *= np.log(len(threads) / np.bincount(counts.indices))[counts.indices]
    return normalise_rows(counts)
