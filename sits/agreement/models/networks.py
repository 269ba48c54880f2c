"""Storage of the packaged networks: an addressee ranker and a tagger."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from sits.agreement.models.scorer import Scorer
from sits.io.arrays import load_arrays, save_arrays

FORMAT_VERSION = 1
MODEL_DIRECTORY = Path(__file__).parent
_NETWORK_NAMES = ("ranker", "tagger")
_ARRAY_NAMES = ("keys", "weights", "output")


@dataclass(frozen=True)
class Networks:
    """The two networks for one kind of input, timed or untimed."""

    ranker: Scorer
    tagger: Scorer

    def save(self, path: Path) -> None:
        arrays = {
            f"{network}_{array}": getattr(getattr(self, network), array)
            for network in _NETWORK_NAMES
            for array in _ARRAY_NAMES
        }
        save_arrays(path, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, FORMAT_VERSION)
        ranker, tagger = (
            Scorer(*(arrays[f"{network}_{array}"] for array in _ARRAY_NAMES))
            for network in _NETWORK_NAMES
        )
        return cls(ranker, tagger)


def get_model_file_name(timed: bool) -> str:
    """Return the name of the weights file for input with (`timed`) or without timestamps."""
    return "timed.npz" if timed else "text.npz"


@cache
def load_packaged_networks(timed: bool) -> Networks:
    """Load the packaged networks for input with (`timed`) or without timestamps."""
    return Networks.load(MODEL_DIRECTORY / get_model_file_name(timed))
