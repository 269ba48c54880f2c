"""Versioned .npz files."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sits.core.errors import InputError
from sits.io.atomic import write_atomically


def save_arrays(path: Path, version: int, arrays: Mapping[str, Any]) -> None:
    """Write an .npz file atomically, with its format version and without pickles.

    Parameters
    ----------
    path : Path
    version : int
        Stored under the key `format_version`.
    arrays : mapping of str to array-like
    """
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, format_version=version, **arrays)


def load_arrays(path: Path, version: int) -> dict[str, np.ndarray]:
    """Read a file written by `save_arrays`.

    Parameters
    ----------
    path : Path
    version : int
        The expected format version.

    Returns
    -------
    dict of str to ndarray

    Raises
    ------
    InputError
        If the file is corrupt or has another format version.
    """
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        stored_version = int(arrays.pop("format_version"))
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise InputError(
            f"{path}: damaged, or not written by sits. Delete it and run again."
        ) from error
    if stored_version != version:
        remedy = "Upgrade sits." if stored_version > version else "Create the file again."
        raise InputError(
            f"{path}: format version {stored_version}, but this sits reads version {version}. "
            + remedy
        )
    return arrays
