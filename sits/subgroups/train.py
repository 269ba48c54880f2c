"""Training of the packaged exchange weights."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sits.core.errors import InputError
from sits.io.atomic import write_text
from sits.subgroups.attitudes import find_attitudes
from sits.subgroups.block_model.exchanges import (
    FEATURE_NAMES,
    FORMAT_VERSION,
    extract_exchange_features,
)
from sits.subgroups.threads import Thread, build_threads

CREDIT = (
    "Fitted on threads of the Internet Argument Corpus v1 (Walker, Anand, Fox Tree, Abbott and "
    "King 2012), whose crowd workers labelled the sides."
)
_FOLD_COUNT = 4


class TrainingSummary(NamedTuple):
    """The number of training pairs, and the AUC under cross-validation by thread."""

    pair_count: int
    auc: float


def train_exchange_weights(
    utterances: pd.DataFrame, sides: pd.DataFrame, output_path: Path
) -> TrainingSummary:
    """Fit the logistic regression of "same subgroup" on exchange features, and save it as JSON.

    Parameters
    ----------
    utterances : DataFrame
        Posts of the training threads: `conversation, id, reply_to, speaker, text`.
    sides : DataFrame
        Columns `conversation, speaker, side`. Rows of other threads are ignored.
    output_path : Path

    Returns
    -------
    TrainingSummary
    """
    features, is_allied, thread_indices = _collect_labelled_pairs(build_threads(utterances), sides)
    if min(len(set(thread_indices[is_allied == value])) for value in (True, False)) < _FOLD_COUNT:
        raise InputError(
            f"Training needs at least {_FOLD_COUNT} threads with replies within a side and "
            f"{_FOLD_COUNT} with replies across sides. Give more labelled threads."
        )
    # Balanced classes make the score a likelihood ratio; the block model has its own prior.
    model = make_pipeline(StandardScaler(), LogisticRegression(alpha=100, class_weight="balanced"))
    scores = cross_val_predict(
        model,
        features,
        is_allied,
        groups=thread_indices,
        cv=GroupKFold(_FOLD_COUNT),
        method="decision_function",
    )
    scaler, regression = model.fit(features, is_allied)
    weights = regression.coef_[0] / scaler.scale_
    stored = {
        "format_version": FORMAT_VERSION,
        "credit": CREDIT,
        "intercept": round(regression.intercept_[0] - weights @ scaler.mean_, 4),
        "weights": dict(zip(FEATURE_NAMES, weights.round(4).tolist(), strict=True)),
    }
    write_text(output_path, json.dumps(stored, indent=1) + "\n")
    return TrainingSummary(len(is_allied), float(roc_auc_score(is_allied, scores)))


def _collect_labelled_pairs(
    threads: list[Thread], sides: pd.DataFrame
) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.int64]]:
    """Return the features, the target and the thread index of each labelled pair with replies."""
    labels = sides.set_index(["conversation", "speaker"])["side"].to_dict()
    rows, is_allied, thread_indices = [], [], []
    for index, thread in enumerate(threads):
        pairs, _, features = extract_exchange_features(thread, find_attitudes(thread))
        for pair, row in zip(pairs, features, strict=True):
            first, second = (labels.get((thread.name, thread.speakers[i])) for i in pair)
            if first is not None and second is not None:
                rows.append(row)
                is_allied.append(first == second)
                thread_indices.append(index)
    return np.array(rows), np.array(is_allied, dtype=bool), np.array(thread_indices, dtype=int)
