"""Validation of a finished analysis against users' labels."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from sits.core.errors import InputError
from sits.core.validation import validate_settings
from sits.corpus.settings import PrepareSettings
from sits.evaluation.coding import read_coding_sheet
from sits.evaluation.influencers import score_influence
from sits.evaluation.labels import read_boundaries, read_influencers, read_marks
from sits.evaluation.segmentation import Reference, score_turns
from sits.tables import read_csv


def read_turns(directory: Path) -> pd.DataFrame:
    """Read turns.csv from the result `directory`."""
    columns = ["conversation", "turn", "speaker", "text", "shift_probability", "boundary"]
    return read_result_table(directory, "turns.csv", columns)


def read_result_table(
    directory: Path, name: str, required: Sequence[str], text: Sequence[str] = ()
) -> pd.DataFrame:
    """Read the table `name` that `sits analyze` wrote to `directory`; `text` as in `read_csv`."""
    path = directory / name
    try:
        table = read_csv(path, text)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path}: missing or damaged. Name the directory that `sits analyze --out` wrote."
        ) from error
    if table.empty or not set(required) <= set(table):
        raise InputError(f"{path}: not as `sits analyze` wrote it. Run the analysis again.")
    return table


def validate_result_directory(
    directory: Path,
    sheets: Sequence[Path] = (),
    boundaries: Path | None = None,
    influencers: Path | None = None,
    marks: Path | None = None,
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Score a result directory against the given label files.

    Parameters
    ----------
    directory : Path
    sheets : sequence of Path
        Filled coding sheets, one per coder.
    boundaries, influencers, marks : Path, optional
        Files of reference labels.

    Returns
    -------
    tables : dict of str to DataFrame
        Keyed as CAPTIONS.
    notes : list of str
        Messages about uncoded cells and stretches.
    """
    turns = read_turns(directory)
    tables: dict[str, pd.DataFrame] = {}
    notes: list[str] = []
    coded: dict[str, pd.DataFrame] = {}
    for path in sheets:
        coded[str(path)], sheet_notes = read_coding_sheet(path, turns)
        notes += sheet_notes
    labelled = {name: _split_by_stretch(coded_turns) for name, coded_turns in coded.items()}
    if boundaries:
        labelled[str(boundaries)] = (
            turns,
            read_boundaries(boundaries, turns, read_turn_index(directory)),
        )
    if labelled:
        for name, measure in (("segmentation", score_turns), ("speakers", compute_speaker_rates)):
            scores = {labels: measure(*pair) for labels, pair in labelled.items()}
            table = pd.concat(scores, names=["labels"]).reset_index("labels")
            tables[name] = table if len(scores) > 1 else table.drop(columns="labels")
    if len(coded) > 1:
        tables["coders"] = compute_coder_agreement(coded)
    if marks:
        tables["marks"] = score_marks(turns, read_marks(marks, turns))
    if influencers:
        influence = read_result_table(directory, "influence.csv", ["conversation", "speaker"])
        tables["influence"] = score_influence(influence, read_influencers(influencers, turns))
    return tables, notes


def read_turn_index(directory: Path) -> pd.DataFrame | None:
    """Return the mapping of turn numbers that an analysis with `leave_out` wrote, if any."""
    if not (directory / "turn_index.csv").exists():
        return None
    table = read_result_table(
        directory, "turn_index.csv", ["conversation", "original_turn", "turn"]
    )
    return table.assign(original_conversation=table["conversation"])


def score_marks(turns: pd.DataFrame, marks: pd.DataFrame) -> pd.DataFrame:
    """Count the marked turns by the model's boundary and the mark; `marks` is from `read_marks`."""
    marked = turns.merge(marks, on=["conversation", "turn"])
    table = marked.groupby("boundary", as_index=False).agg(
        marked_turns=("turn", "size"),
        marked_as_shift=("new_topic", "sum"),
        expected_shifts=("shift_probability", "sum"),
    )
    return table.astype({"marked_as_shift": int}).sort_values("boundary", ascending=False)


def read_prepare_settings(directory: Path) -> PrepareSettings:
    """Return the settings of the analysis in `directory`, but with the packaged shift model."""
    path = directory / "provenance.json"
    try:
        stored = dict(json.loads(path.read_bytes())["prepare"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: missing or damaged. Run the analysis again.") from error
    return validate_settings(PrepareSettings, stored | {"shift_model": None})


def read_training_labels(
    turns: pd.DataFrame,
    sheets: Sequence[Path],
    boundaries: Path | None,
    marks: Path | None,
    turn_index: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Combine label files for `train_shift_model`, and return notes on what was left out.

    A turn with several labels takes the majority's, and is left out if they are tied.
    """
    keys, tables, notes = ["conversation", "turn"], [], []
    for path in sheets:
        coded, sheet_notes = read_coding_sheet(path, turns)
        tables.append(coded[keys].assign(new_topic=coded["coded"]).dropna())
        notes += sheet_notes
    if boundaries:
        listed = read_boundaries(boundaries, turns, turn_index)
        table = turns.loc[turns["conversation"].isin(listed["conversation"]), keys]
        table = table.merge(listed, how="left", on=keys)
        tables.append(table.assign(new_topic=(table["score"] == 1).astype(float)))
    if marks:
        tables.append(read_marks(marks, turns))
    labels = (
        pd.concat(tables)
        .reindex(columns=[*keys, "new_topic", "shift_offset"])
        .groupby(keys, as_index=False)
        .agg({"new_topic": "mean", "shift_offset": "first"})
    )
    if (is_tied := labels["new_topic"] == 0.5).any():
        notes.append(f"Turns whose labels are tied, which were left out: {is_tied.sum():,}.")
    return labels[~is_tied].round({"new_topic": 0}), notes


def compute_speaker_rates(turns: pd.DataFrame, boundaries: pd.DataFrame) -> pd.DataFrame:
    """Return each speaker's shift rate according to `boundaries` and according to the model."""
    reference = Reference(turns, boundaries)
    rows = np.concatenate([rows[1:] for rows in reference.rows.values()])
    rates = (
        turns.assign(labelled=reference.scores == 1)
        .iloc[rows]
        .groupby("speaker", as_index=False)
        .agg(
            turns=("turn", "size"),
            labelled_rate=("labelled", "mean"),
            model_rate=("shift_probability", "mean"),
        )
    )
    return rates.sort_values("labelled_rate", ascending=False, kind="stable")


def compute_coder_agreement(coded: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return kappa, Pk and WindowDiff per pair of `coded` sheets; the first is the reference."""
    rows = []
    for first, second in combinations(coded, 2):
        other = coded[second][["stretch", "turn", "coded"]].rename(columns={"coded": "other"})
        shared_turns = coded[first].merge(other, on=["stretch", "turn"])
        row = {"first": first, "second": second, "turns": shared_turns["coded"].count()}
        if len(shared_turns):
            scores = Reference(*_split_by_stretch(shared_turns)).score(
                (shared_turns["other"] == 1).to_numpy()
            )
            row |= {"kappa": _compute_kappa(shared_turns.dropna(subset="coded"))}
            row |= dict(scores[["pk", "window_diff"]].mean())
        rows.append(row)
    return pd.DataFrame(rows)


def _compute_kappa(shared_turns: pd.DataFrame) -> float:
    """Return Cohen's kappa, or NaN if both coders used one and the same code throughout."""
    from sklearn.metrics import cohen_kappa_score  # Imported lazily: it takes a second

    if len(np.unique(shared_turns[["coded", "other"]])) < 2:
        return np.nan
    return float(cohen_kappa_score(shared_turns["coded"], shared_turns["other"]))


def _split_by_stretch(coded: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return turns and boundaries in which each stretch is a separate conversation."""
    turns = coded.assign(conversation=coded["stretch"], score=coded["coded"].fillna(0))
    return turns, turns[["conversation", "turn", "score"]]
