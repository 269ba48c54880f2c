"""The stratified coding sheet, and the design weights of either kind of coding sheet."""

from pathlib import Path

import numpy as np
import pandas as pd

from sits.core.errors import InputError
from sits.evaluation.coding import (
    MAX_CELL_LENGTH,
    fingerprint_text,
    parse_codes,
    read_coding_sheet,
    validate_format_version,
)
from sits.evaluation.labels import raise_for_invalid_rows
from sits.regression.covariates import KEYS
from sits.regression.formula import validate_columns
from sits.regression.turn_draws import find_turn_rows
from sits.tables.grid import normalize_column_name, read_table

FORMAT_VERSION = 1
MIN_STRATUM_SAMPLE = 10
_CONTEXT_TURNS = 3
_CONTEXT_CHARACTERS = 800  # The end of each preceding turn that is shown
_ITEM_PATTERN = r"(?s)^(?P<conversation>.*), turn (?P<turn>[0-9]{1,9})$"
_COLUMNS = ["item", "text", "new_topic", "stratum", "stratum_size", "format_version"]


def build_stratified_sheet(
    turns: pd.DataFrame, participants: pd.DataFrame, columns: list[str], size: int, seed: int
) -> pd.DataFrame:
    """Sample equally many turns from each stratum, independently of the model's output.

    Parameters
    ----------
    turns : DataFrame
        With conversation, turn, speaker and text. A conversation's first turn is never sampled.
    participants : DataFrame
        From `build_participant_table`.
    columns : list of str
        The columns of `participants` whose combinations of values are the strata; may be empty.
    size : int
        The number of turns. A small stratum leaves the rest of its quota to the others.
    seed : int

    Returns
    -------
    DataFrame
        A row per sampled turn, in random order, so that a partly coded sheet is a random sample.
    """
    validate_columns(columns, participants.columns, "--by")
    turns = turns.reset_index(drop=True)
    rng = np.random.default_rng(seed)
    eligible = rng.permutation(np.flatnonzero(turns["conversation"].duplicated()))
    if not len(eligible):
        raise InputError("No conversation has two turns, so there is nothing to code.")
    attributes = turns[KEYS].iloc[eligible].merge(participants, on=KEYS, how="left")
    groups = attributes.groupby(columns or np.zeros(len(eligible)), sort=False, dropna=False)
    stratum = groups.ngroup().to_numpy()
    if size < MIN_STRATUM_SAMPLE * groups.ngroups:
        raise InputError(
            f"{groups.ngroups:,} strata need at least {MIN_STRATUM_SAMPLE * groups.ngroups:,} "
            f"turns, not {size:,}. Raise --turns, or stratify by fewer columns."
        )
    selected = rng.permutation(groups.cumcount().to_numpy().argsort(kind="stable")[:size])
    sampled = turns.iloc[eligible[selected]]
    return pd.DataFrame(
        {
            # A spreadsheet would convert a bare name such as 2008-09-26 or 007.
            "item": sampled["conversation"] + ", turn " + sampled["turn"].astype(str),
            "context": [_format_context(turns, row) for row in sampled.index],
            "text": sampled["text"].str[:MAX_CELL_LENGTH],
            "new_topic": "",
            "stratum": stratum[selected] + 1,
            "stratum_size": np.bincount(stratum)[stratum[selected]],
            "format_version": FORMAT_VERSION,
        }
    ).reset_index(drop=True)


def read_coded_sample(path: Path, turns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Read a filled sheet from `sits sample` or from `sits sheet`.

    Returns
    -------
    sample : DataFrame
        A row per coded turn: row (its index in `turns`), coded (1 or 0) and weight.
    notes : list of str
    """
    if "stretch" not in map(normalize_column_name, read_table(path, ["new_topic"]).columns):
        return _read_stratified_sheet(path, turns)
    coded, notes = read_coding_sheet(path, turns)
    coded = coded.dropna(subset="coded")
    sample = {
        "row": find_turn_rows(turns, coded),
        "coded": coded["coded"].to_numpy(),
        "weight": 1.0,
    }
    return pd.DataFrame(sample), notes


def _read_stratified_sheet(path: Path, turns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    sheet = read_table(path, _COLUMNS)
    validate_format_version(path, sheet, FORMAT_VERSION)
    remedy = "Export the sheet again with `sits sample`, and copy the codes over."
    items = sheet["item"].str.extract(_ITEM_PATTERN).fillna("0").astype({"turn": int})
    rows = pd.Series(find_turn_rows(turns, items), sheet.index)
    raise_for_invalid_rows(path, sheet["item"][rows < 0], "is not a turn of this analysis", remedy)
    raise_for_invalid_rows(path, sheet["item"][rows.duplicated()], "is listed twice", "Keep one.")
    expected = turns["text"].iloc[rows].map(fingerprint_text).to_numpy()
    is_changed = sheet["text"].map(fingerprint_text) != expected
    if is_changed.mean() > 0.2:
        cause = "has text that differs from the analysis"
        raise_for_invalid_rows(path, sheet["item"][is_changed], cause, remedy)
    for name in ("stratum", "stratum_size"):
        is_integer = sheet[name].str.fullmatch(r"[1-9][0-9]{0,8}(\.0*)?")
        raise_for_invalid_rows(path, sheet[name][~is_integer], f"is not a valid {name}", remedy)

    sample = sheet[["stratum", "stratum_size"]].astype(float)
    sample = sample.assign(row=rows, coded=parse_codes(path, sheet["new_topic"]))
    # Blank cells may be unfinished rows or omitted zeros, and either guess could bias the result.
    blank_items = sheet["item"][sample["coded"].isna()]
    raise_for_invalid_rows(
        path, blank_items, "is not coded", "Write 1 or 0, or delete the rows that were not reached."
    )
    strata = sample.groupby("stratum")["stratum_size"]
    if strata.first().sum() != turns["conversation"].duplicated().sum():
        raise InputError(
            f"{path}: the strata do not add up to this analysis's turns, so a stratum has no row "
            f"left or the corpus has changed. {remedy}"
        )
    sample["weight"] = sample["stratum_size"] / strata.transform("size")
    return sample[["row", "coded", "weight"]].sort_values("row", ignore_index=True), []


def _format_context(turns: pd.DataFrame, row: int) -> str:
    """Return the preceding turns. The sampled turn's speaker is Speaker 1."""
    window = turns.iloc[max(0, row - _CONTEXT_TURNS) : row + 1]
    window = window[window["conversation"] == window["conversation"].iloc[-1]]
    numbers = pd.factorize(window["speaker"].iloc[::-1])[0][::-1] + 1
    return "\n".join(
        f"Speaker {number}: {'…' * (len(text) > _CONTEXT_CHARACTERS)}{text[-_CONTEXT_CHARACTERS:]}"
        for number, text in zip(numbers[:-1], window["text"].iloc[:-1], strict=True)
    )
