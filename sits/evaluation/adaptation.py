"""`sits train`: adaptation of the shift model to a user's labels, with cross-validated scores."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.corpus.evidence import load_shift_model, load_vectors, mark_sentences, split_sentences
from sits.corpus.frames import clean_turns
from sits.corpus.settings import PrepareSettings
from sits.evaluation.attribution import score_attribution
from sits.shifts.adapt import Examples, adapt_network
from sits.shifts.features import compute_inputs
from sits.shifts.model import ShiftModel

FOLD_COUNT = 4
PENALTIES = (1500.0, 300.0)  # The candidates for `adapt_network`; a tie goes to the first
MIN_SHIFTS = 8
MIN_OTHER_TURNS = 20
_KEYS = ["conversation", "turn"]


@dataclass(frozen=True)
class TrainingResult:
    """An adapted model or, with too few labels, the model that it would have started from."""

    model: ShiftModel
    scores: pd.DataFrame  # The rows before and after; no rows if nothing was adapted
    is_adapted: bool
    message: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to the .npz file `path`, for the setting `shift_model`."""
        self.model.save(Path(path))


def train_shift_model(
    turns: pd.DataFrame, labels: pd.DataFrame, settings: PrepareSettings | None = None
) -> TrainingResult:
    """Adapt the shift model, its granularity included, to labelled turns.

    Parameters
    ----------
    turns : DataFrame
        As for `prepare_corpus`. Only the conversations that `labels` names are used.
    labels : DataFrame
        With conversation and turn, and optionally shift_offset. With a column new_topic (1 or 0),
        only the listed turns are labelled. Without it, the listed turns open a topic (unless they
        have a score under 1) and the other turns of their conversations do not.
    settings : PrepareSettings, optional
        The language and encoder of the analysis. `shift_model` is the one scored as "before";
        its own adaptation, if any, is replaced.
    """
    settings = settings or PrepareSettings()
    model, labels = load_shift_model(settings), _validate_labels(labels)
    turns = clean_turns(turns)[0]
    turns = turns[turns["conversation"].isin(labels["conversation"])].reset_index(drop=True)
    is_labelled, shifts = _align_labels(turns, labels)
    is_shift = _match_turns(turns, shifts) & is_labelled
    shift_count, other_count = is_shift.sum(), (is_labelled & ~is_shift).sum()
    fold = _assign_folds(turns, is_shift)
    if shift_count < MIN_SHIFTS or other_count < MIN_OTHER_TURNS:
        message = (
            f"Too few labels to adapt the model, so it is kept as it is. That takes {MIN_SHIFTS} "
            f"turns that open a topic and {MIN_OTHER_TURNS} that do not; there are "
            f"{shift_count:,} and {other_count:,}."
        )
        return TrainingResult(model, pd.DataFrame(), False, message)

    sentences = split_sentences(turns, settings)
    inputs = compute_inputs(sentences, load_vectors(sentences, settings))
    is_located = mark_sentences(sentences, turns, shifts.dropna(subset="shift_offset"))
    matrix, network = model.standardize(sentences, inputs), model.networks[inputs.variant]
    log_odds = network.combine_members(sentences, matrix)
    examples = Examples(sentences, matrix, log_odds, inputs.vectors, is_shift, is_located)
    before = examples.predict_turns(network)

    def score_turns(probability: NDArray) -> dict[str, float]:
        return score_attribution(
            turns[is_labelled], is_shift[is_labelled], probability[is_labelled]
        )

    def cross_validate(penalty: float) -> dict[str, float]:
        probability = np.zeros(len(turns))
        for index in np.unique(fold[is_labelled]):
            is_used = is_labelled & (fold != index)
            adapted = adapt_network(network, examples, is_used, penalty)
            predicted = examples.predict_turns(adapted)
            probability[fold == index] = predicted[fold == index]
        return score_turns(probability)

    candidates = {penalty: cross_validate(penalty) for penalty in PENALTIES}
    penalty = max(candidates, key=lambda each: candidates[each]["average_precision"])
    scores = {"before": score_turns(before), "after": candidates[penalty]}
    record = {"turns": int(is_labelled.sum()), "shifts": int(shift_count), "scores": scores}
    model = replace(
        model,
        networks={inputs.variant: adapt_network(network, examples, is_labelled, penalty)},
        provenance=model.provenance | {"adaptation": record},
    )
    old, new = (score["average_precision"] for score in scores.values())
    message = (
        f"Adapted to {shift_count:,} shifts in {is_labelled.sum():,} labelled turns. The "
        f"cross-validated average precision is {old:.2f} before and {new:.2f} after."
    )
    table = pd.DataFrame([{"model": name, **score} for name, score in scores.items()])
    return TrainingResult(model, table, True, message)


def _validate_labels(labels: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(labels, pd.DataFrame) or not set(_KEYS) <= set(labels) or labels.empty:
        raise InputError(
            "labels: give a DataFrame with the columns conversation and turn, and rows."
        )
    labels = labels.assign(shift_offset=labels.get("shift_offset", np.nan))
    for name in labels.columns.intersection(["turn", "new_topic", "score", "shift_offset"]):
        numbers = pd.to_numeric(labels[name], errors="coerce")
        is_invalid = numbers.isna() & (labels[name].notna() | (name != "shift_offset"))
        if name == "new_topic":
            is_invalid = ~numbers.isin([0, 1])
        if is_invalid.any():
            expected = "1 or 0" if name == "new_topic" else "a number"
            raise InputError(
                f"labels: {name} is '{labels[name][is_invalid].iloc[0]}'. Give {expected}."
            )
        labels[name] = numbers.astype(float)
    return labels.astype({"conversation": str})


def _align_labels(turns: pd.DataFrame, labels: pd.DataFrame) -> tuple[NDArray, pd.DataFrame]:
    """Return which turns are labelled, and the rows of `labels` that are shifts."""
    if len(unknown := labels[~_match_turns(labels, turns)]):
        raise InputError(
            f"labels: the transcripts lack turn {unknown['turn'].iloc[0]:g} of "
            f"'{unknown['conversation'].iloc[0]}'. Name and number them as `sits read` does."
        )
    is_labelled = turns["conversation"].duplicated().to_numpy()
    if "new_topic" in labels:
        return is_labelled & _match_turns(turns, labels), labels[labels["new_topic"] == 1]
    return is_labelled, labels[labels["score"] == 1] if "score" in labels else labels


def _match_turns(table: pd.DataFrame, other: pd.DataFrame) -> NDArray[np.bool_]:
    return pd.MultiIndex.from_frame(table[_KEYS]).isin(pd.MultiIndex.from_frame(other[_KEYS]))


def _assign_folds(turns: pd.DataFrame, is_shift: NDArray) -> NDArray[np.intp]:
    """Split by conversation if FOLD_COUNT of them have a shift, or else into runs of turns."""
    conversation = pd.factorize(turns["conversation"])[0]
    has_shift = np.bincount(conversation, is_shift) > 0
    if has_shift.sum() >= FOLD_COUNT:
        return np.cumsum(has_shift)[conversation] % FOLD_COUNT
    return np.cumsum(is_shift) * FOLD_COUNT // (is_shift.sum() + 1)
