"""The trained evidence model and its file of plain arrays."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.io.arrays import load_arrays, save_arrays
from sits.shifts.cues import CUE_STEPS, HASH_SIZE, compute_cue_features
from sits.shifts.features import Inputs, Variant
from sits.shifts.layout import Sentences
from sits.shifts.network import Network

FORMAT_VERSION = 3  # Covers the definition of every feature, as well as the array names
PACKAGED_MODEL_PATH = Path(__file__).with_name("model.npz")
_NETWORK_ARRAYS = ("names", "mean", "scale", "correction")


@dataclass(frozen=True)
class ShiftModel:
    """The weights that turn a sentence's features into its log odds of opening a topic."""

    cue_weights: NDArray[np.float32]  # (hashed n-gram, CUE_STEPS)
    networks: dict[Variant, Network]
    provenance: dict[str, Any]  # The training data, and for an adapted model its scores

    def standardize(self, sentences: Sentences, inputs: Inputs) -> NDArray[np.float32]:
        """Return the (sentence, feature) input of the network `inputs.variant`."""
        if inputs.variant not in self.networks:
            raise InputError(
                f"shift_model was trained for the variant '{next(iter(self.networks))}', but "
                f"language and encoder select '{inputs.variant}'. Use the language and encoder "
                "that it was trained with."
            )
        features = inputs.features
        if inputs.ngrams is not None:
            features = features | compute_cue_features(sentences, inputs.ngrams @ self.cue_weights)
        return self.networks[inputs.variant].standardize(features)

    def predict(self, sentences: Sentences, inputs: Inputs) -> NDArray[np.float32]:
        """Return each sentence's log odds of opening a topic."""
        matrix, network = self.standardize(sentences, inputs), self.networks[inputs.variant]
        return network.correct(network.combine_members(sentences, matrix), matrix)

    def save(self, path: Path) -> None:
        columns = np.flatnonzero(self.cue_weights.any(axis=1))
        arrays = {
            "provenance": json.dumps(self.provenance),
            "variants": list(self.networks),
            "cue_columns": columns.astype(np.int32),
            "cue_weights": self.cue_weights[columns].astype(np.float16),
        }
        for variant, network in self.networks.items():
            arrays |= {f"{variant}.{name}": getattr(network, name) for name in _NETWORK_ARRAYS}
            arrays |= {f"{variant}.weights.{name}": a for name, a in network.weights.items()}
        save_arrays(path, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(f"shift_model: there is no file {path}. Create it with `sits train`.")
        arrays = load_arrays(path, FORMAT_VERSION)
        try:
            cue_weights = np.zeros((HASH_SIZE, len(CUE_STEPS)), dtype=np.float32)
            cue_weights[arrays["cue_columns"]] = arrays["cue_weights"]
            networks = {
                variant: _read_network(arrays, variant) for variant in arrays["variants"].tolist()
            }
            return cls(cue_weights, networks, json.loads(str(arrays["provenance"])))
        except (KeyError, IndexError, ValueError) as error:
            raise InputError(
                f"{path}: not a shift model. Name a file that `sits train` wrote."
            ) from error


def _read_network(arrays: dict[str, NDArray], variant: Variant) -> Network:
    prefix = f"{variant}.weights."
    weights = {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}
    if not weights:
        raise KeyError(prefix)
    return Network(
        weights=weights, **{name: arrays[f"{variant}.{name}"] for name in _NETWORK_ARRAYS}
    )


@cache
def load_packaged_model() -> ShiftModel:
    """Return the model that ships with the package."""
    return ShiftModel.load(PACKAGED_MODEL_PATH)
