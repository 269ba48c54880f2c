"""A point estimate and membership probabilities from draws with arbitrary labels."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from sits.subgroups.rand_index import compute_adjusted_rand

_REFERENCE_COUNT = 8  # The most probable draws that are tried as the reference labelling
_MAX_PERMUTED_LABELS = 4
_SIZE_EXPONENTS = np.linspace(0, 1.2, 7)


def decode_partition(
    draws: NDArray[np.int8], weights: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return the candidate partition with the highest expected adjusted Rand index.

    The marginal modes can leave empty a small subgroup that every draw has, so the candidates
    divide the marginals by increasing powers of the subgroup sizes.

    Parameters
    ----------
    draws : int array of shape (n_draws, n_speakers)
    weights : float array of shape (n_draws,)
        Probabilities of the draws.

    Returns
    -------
    labels : int array of shape (n_speakers,)
    marginals : float array of shape (n_speakers, n_subgroups)
    """
    subgroup_count = int(draws.max()) + 1
    if subgroup_count == 1:
        return draws[0].astype(int), np.ones((draws.shape[1], 1))
    rows = np.ascontiguousarray(draws).view(f"V{draws.shape[1]}").ravel()  # Faster than axis=0
    _, first_indices, inverse = np.unique(rows, return_index=True, return_inverse=True)
    draws = draws[first_indices]
    weights = np.bincount(inverse, weights).astype(float)
    identity = np.eye(subgroup_count, dtype=np.float32)
    one_hot = identity[draws]  # (draw, speaker, subgroup)

    def select_best(candidates: NDArray) -> NDArray:
        tables = np.tensordot(identity[candidates], one_hot, (1, 1)).transpose(0, 2, 1, 3)
        expected = (compute_adjusted_rand(tables.astype(float)) * weights).sum(axis=1)
        return candidates[expected.argmax()]

    references = draws[np.argsort(-weights, kind="stable")[:_REFERENCE_COUNT]]
    marginals = identity[select_best(references)]
    for _ in range(3):
        overlaps = (marginals - marginals.mean(axis=0)).T @ one_hot
        order = _match_labels(overlaps)
        marginals = np.tensordot(weights, np.take_along_axis(one_hot, order[:, None], axis=2), 1)
    sizes = marginals.sum(axis=0)
    candidates = [(marginals / sizes**exponent).argmax(axis=1) for exponent in _SIZE_EXPONENTS]
    return select_best(np.array(candidates)), marginals


def _match_labels(overlaps: NDArray[np.floating]) -> NDArray[np.int64]:
    """Return for each (k, k) table in `overlaps` the column order that maximises its trace."""
    labels = range(overlaps.shape[1])
    if len(labels) <= _MAX_PERMUTED_LABELS:
        orders = np.array(list(permutations(labels)))
        return orders[overlaps[:, labels, orders].sum(axis=2).argmax(axis=1)]
    from scipy.optimize import linear_sum_assignment  # Slow to import, and rarely needed.

    return np.array([linear_sum_assignment(table, maximize=True)[1] for table in overlaps])
