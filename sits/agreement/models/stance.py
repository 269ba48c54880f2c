"""Storage of the packaged stance model: the reply and answer models and the calibrators."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from sits.agreement.arrays import FloatArray
from sits.agreement.batches import Genre
from sits.agreement.models.networks import MODEL_DIRECTORY
from sits.agreement.models.scorer import Scorer
from sits.io.arrays import load_arrays, save_arrays

FORMAT_VERSION = 1
STANCE_FILE_NAME = "stance.npz"


@dataclass(frozen=True)
class Calibrator:
    """A softmax regression over AGREE, DISAGREE and OTHER, given that a spurt is no backchannel.

    Attributes
    ----------
    weights : float array of shape (n_inputs + 1, 3)
        The last row is the intercept.
    class_offsets : float array of shape (n_tags,)
        Added to the log probabilities before the argmax; see `tune_class_offsets`.
    """

    weights: FloatArray
    class_offsets: FloatArray


@dataclass(frozen=True)
class StanceModel:
    """The linear models that complement the networks.

    Attributes
    ----------
    reply : Scorer
        Two log odds: agreement against disagreement, and either against neutral.
    answer : Scorer
        The log odds that a positive or negative response is an answer to a question.
    calibrators : dict of Calibrator, by Genre
    """

    reply: Scorer
    answer: Scorer
    calibrators: dict[Genre, Calibrator]

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = {}
        for name, scorer in {"reply": self.reply, "answer": self.answer}.items():
            arrays |= {f"{name}_keys": scorer.keys, f"{name}_weights": scorer.weights}
        for genre, calibrator in self.calibrators.items():
            arrays[f"{genre}_weights"] = calibrator.weights
            arrays[f"{genre}_offsets"] = calibrator.class_offsets
        save_arrays(path, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, FORMAT_VERSION)
        reply, answer = (
            Scorer(arrays[f"{name}_keys"], arrays[f"{name}_weights"])
            for name in ("reply", "answer")
        )
        calibrators = {
            genre: Calibrator(arrays[f"{genre}_weights"], arrays[f"{genre}_offsets"])
            for genre in Genre
        }
        return cls(reply, answer, calibrators)


@cache
def load_packaged_stance_model() -> StanceModel:
    """Load the packaged stance model."""
    return StanceModel.load(MODEL_DIRECTORY / STANCE_FILE_NAME)
