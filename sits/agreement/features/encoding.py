"""Encoding of named features as columns of a sparse design matrix.

A column's key is a 64-bit hash of the feature's name and value. The packaged weights are stored
by key, so renaming a feature requires retraining.
"""

from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from sits.agreement.arrays import HashArray, IntArray


class Feature(NamedTuple):
    """Design matrix entries in coordinate format. Entries with equal row and key are summed."""

    rows: IntArray
    keys: HashArray
    values: NDArray[np.float32]


def hash_text(text: str) -> int:
    """Return the CRC-32 of `text` in UTF-8."""
    return crc32(text.encode(errors="replace"))


def combine_hashes(*parts: ArrayLike) -> HashArray:
    """Return one 64-bit hash per element of the broadcast integer arrays `parts`."""
    combined = np.zeros(1, dtype=np.uint64)
    for part in parts:
        combined = (combined ^ np.asarray(part).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        combined ^= combined >> np.uint64(29)
    return combined


def encode_bag(name: str, rows: IntArray, codes: ArrayLike, values: ArrayLike = 1.0) -> Feature:
    """Encode a multiset per row.

    Parameters
    ----------
    name : str
        Feature name.
    rows : int array of shape (n_entries,)
        Design matrix row of each entry.
    codes, values : scalars or arrays of shape (n_entries,)
        Integer code that selects each entry's column, and the entry's value.
    """
    keys = np.broadcast_to(combine_hashes(hash_text(name), codes), rows.shape)
    return Feature(rows, keys, np.broadcast_to(np.asarray(values, np.float32), rows.shape))


def encode_category(name: str, *codes: NDArray) -> Feature:
    """One-hot encode the combination of `codes`, integer arrays of shape (n_rows,)."""
    return encode_bag(name, np.arange(len(codes[0])), combine_hashes(*codes))


def encode_number(name: str, values: NDArray, unit: float = 1.0) -> Feature:
    """Encode sign(x) * log(1 + |x| / unit) as a linear term and as one-hot bins.

    Parameters
    ----------
    name : str
        Feature name.
    values : array of shape (n_rows,)
        Non-finite values produce no entry.
    unit : float
        Scale below which the transform is approximately linear.
    """
    rows = np.flatnonzero(np.isfinite(values))
    finite = values[rows].astype(float)
    scaled = np.sign(finite) * np.log1p(np.abs(finite) / unit).clip(max=7)
    bins = encode_bag(name, rows, np.round(2.5 * scaled).astype(np.int64))
    slope = encode_bag(f"{name} slope", rows, 0, scaled / 3)
    return Feature(np.tile(rows, 2), np.r_[bins.keys, slope.keys], np.r_[bins.values, slope.values])


def encode_seconds(name: str, seconds: NDArray) -> Feature:
    """Encode a duration with `encode_number`, in units of 0.2 s."""
    return encode_number(name, seconds, unit=0.2)


def encode_ratio(name: str, numerator: NDArray, denominator: NDArray) -> Feature:
    """Encode `numerator / denominator` with `encode_number`, in units of 0.1."""
    return encode_number(name, numerator / denominator.clip(1e-9), unit=0.1)


def build_design_matrix(
    features: Iterable[Feature], row_count: int, column_keys: pd.Index
) -> sparse.csr_array:
    """Return the matrix of shape (row_count, len(column_keys)). Other keys are ignored."""
    entries = []
    for rows, keys, values in features:
        columns = column_keys.get_indexer(pd.Index(keys, copy=False)).astype(np.int32)
        is_known = columns >= 0
        entries.append((rows[is_known].astype(np.int32), columns[is_known], values[is_known]))
    rows, columns, values = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape=(row_count, len(column_keys)))
