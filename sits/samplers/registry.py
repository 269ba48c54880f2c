"""The registry of models: each model's defaults, and the properties that other code branches on."""

from dataclasses import dataclass
from typing import Any, Literal

ModelName = Literal[
    "ensemble", "p-sits", "np-sits", "p-nospeaker-all", "p-nospeaker-single", "np-hmm", "texttiling"
]
DEFAULT_MODEL: ModelName = "ensemble"


@dataclass(frozen=True)
class ModelSpec:
    """The static properties of one model."""

    defaults: dict[str, Any]  # The settings that the model accepts, with their default values
    is_deterministic: bool = False  # Produces one segmentation, so a single chain is run
    pools_restarts: bool = False  # A chain consists of independent short restarts
    ignores_speakers: bool = False  # All speakers share one shift tendency
    is_per_conversation: bool = False  # Each conversation is fitted separately
    has_one_topic_per_turn: bool = False  # All tokens of a turn share one topic


_PAPER = {"iterations": 5000, "start": "none", "beta": None, "gamma": None}
_PARAMETRIC = {**_PAPER, "topics": 25, "alpha": None}
_ENSEMBLE = {
    "iterations": 80,
    "topics": 25,
    "granularity": "auto",
    "segments": None,
    "restarts": None,
    "evidence": True,
    "alpha": None,
    "beta": None,
    "gamma": None,
}

MODELS: dict[str, ModelSpec] = {
    "ensemble": ModelSpec(_ENSEMBLE, pools_restarts=True),
    "p-sits": ModelSpec(_PARAMETRIC),
    "np-sits": ModelSpec({**_PAPER, "paths": "minimal"}),
    "p-nospeaker-all": ModelSpec(_PARAMETRIC, ignores_speakers=True),
    "p-nospeaker-single": ModelSpec(_PARAMETRIC, ignores_speakers=True, is_per_conversation=True),
    "np-hmm": ModelSpec(
        {"iterations": 5000, "beta": None, "gamma": None}, has_one_topic_per_turn=True
    ),
    "texttiling": ModelSpec({}, is_deterministic=True),
}
