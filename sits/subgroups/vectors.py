"""Sparse feature vectors and their cosine similarities."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_MAX_GRAM_ROWS = 500  # Up to this many rows, the full Gram matrix is cheaper than indexing pairs
_PAIR_BATCH_SIZE = 5000


def sum_by_cell(
    rows: NDArray[np.integer], keys: NDArray[np.integer], values: NDArray, row_count: int
) -> tuple[sparse.csr_array, NDArray[np.integer], NDArray[np.intp]]:
    """Sum `values` into a matrix with one column per distinct key.

    Returns
    -------
    matrix : sparse array of shape (row_count, n_distinct_keys)
    column_keys : int array of shape (n_distinct_keys,)
    columns : int array of the shape of `keys`
    """
    column_keys, columns = np.unique(keys, return_inverse=True)
    shape = row_count, len(column_keys)
    return sparse.csr_array((values.astype(float), (rows, columns)), shape), column_keys, columns


def normalise_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return `matrix` with each non-zero row scaled to unit Euclidean length."""
    # sklearn.preprocessing.normalize rounds differently, which changes ties in single linkage.
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix)


def compute_pair_cosines(
    vectors: sparse.csr_array, pairs: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Return the cosine similarity of each of the (n_pairs, 2) `pairs` of rows of `vectors`."""
    if vectors.shape[0] <= _MAX_GRAM_ROWS:
        gram = (vectors @ vectors.T).toarray()
        lengths = np.sqrt(gram.diagonal()).clip(min=1e-12)
        return gram[*pairs.T] / lengths[pairs].prod(axis=1)
    unit = normalise_rows(vectors)
    batches = np.array_split(pairs, 1 + len(pairs) // _PAIR_BATCH_SIZE)
    products = (unit[batch[:, 0]] * unit[batch[:, 1]] for batch in batches)
    return np.concatenate([product.sum(axis=1) for product in products])
