"""Training of the evidence model from labelled conversations of several genres."""

from collections.abc import Mapping, Sequence
from typing import Any

from sits.shifts.cue_training import fit_cues
from sits.shifts.cues import compute_cue_features
from sits.shifts.features import Variant
from sits.shifts.genre import CueSentences, Genre
from sits.shifts.model import ShiftModel
from sits.shifts.network import Network
from sits.shifts.network_training import fit_network

SUBJECT_LOG_FACTOR = -2.0  # On the odds of the member that sees only the change of subject
FOREIGN_SUBJECT_LOG_FACTOR = -4.0  # Outside English; that member is trained on English text


def fit_shift_model(
    genres: Sequence[Genre], examples: CueSentences, provenance: Mapping[str, Any]
) -> ShiftModel:
    """Fit the cue weights, then one network per variant on out-of-fold cue scores."""
    english = [genre for genre in genres if genre.inputs.variant == "english"]
    cue_weights, cue_scores = fit_cues(english, examples)
    features = [
        genre.inputs.features | compute_cue_features(genre.sentences, scores)
        for genre, scores in zip(english, cue_scores, strict=True)
    ]
    plain = [genre.inputs.features for genre in genres]
    without_vectors = [name for name in plain[0] if not name.startswith("vectors_")]
    networks: dict[Variant, Network] = {
        "english": fit_network(english, features, list(features[0]), SUBJECT_LOG_FACTOR),
        "vectors": fit_network(genres, plain, list(plain[0]), FOREIGN_SUBJECT_LOG_FACTOR),
        "words": fit_network(genres, plain, without_vectors, FOREIGN_SUBJECT_LOG_FACTOR),
    }
    return ShiftModel(cue_weights, networks, dict(provenance))
