"""Download and load the public corpora by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sits.core.errors import InputError
from sits.datasets import debates, gap, icsi, qmsum
from sits.datasets.dataset import PublicDataset
from sits.datasets.names import NAMES, SOURCES
from sits.datasets.sources import Source

_LOADERS: dict[str, Callable[[Path], PublicDataset]] = {
    "icsi": icsi.load_segmented,
    "icsi75": partial(icsi.load_segmented, include_unsegmented=True),
    "icsi-all": icsi.load_whole,
    "debates2008": debates.load_2008,
    "debates": debates.load_presidential,
    "primaries": debates.load_primaries,
    "ami": qmsum.load_ami,
    "committees": qmsum.load_committees,
    "gap": gap.load_gap,
    "sits2008": debates.load_authors,
}


def get_sources(name: str) -> list[Source]:
    """Return the upstream sources that corpus `name` needs."""
    return [Source.from_name(source) for source in SOURCES[_validate_name(name)]]


def download(name: str, directory: Path | str) -> None:
    """Download the missing or corrupt files of a corpus, and verify their checksums.

    Parameters
    ----------
    name : str
        One of `sits.datasets.names.NAMES`.
    directory : Path or str
        Destination. Files are stored under it as OWNER/REPO/COMMIT/PATH.

    Raises
    ------
    InputError
        If `name` is unknown, or a file cannot be fetched or has the wrong checksum.
    """
    for source in get_sources(name):
        source.fetch_files(Path(directory))


def load(name: str, directory: Path | str) -> PublicDataset:
    """Parse a downloaded corpus.

    Parameters
    ----------
    name : str
        One of `sits.datasets.names.NAMES`.
    directory : Path or str
        The directory that was passed to `download`.

    Returns
    -------
    PublicDataset
        Its utterances, speaker sheet and labels.
    """
    return _LOADERS[_validate_name(name)](Path(directory))


def _validate_name(name: str) -> str:
    if name not in NAMES:
        raise InputError(f"There is no corpus '{name}'. Choose from {', '.join(NAMES)}.")
    return name
