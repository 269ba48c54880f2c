"""Export and import of the blind coding sheet."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from sits.core.errors import InputError
from sits.evaluation.labels import parse_turn_numbers, raise_for_invalid_rows
from sits.tables.grid import read_table

FORMAT_VERSION = 1
START_MARKER = "start"  # Marks a stretch's first turn, which is context and is not coded
_CODES = dict.fromkeys(["1", "1.0", "y", "yes", "x", "true"], 1.0) | dict.fromkeys(
    ["0", "0.0", "n", "no", "false"], 0.0
)
# The label repeats the conversation's name, because spreadsheets convert 2008-09-26 or 007.
_STRETCH_PATTERN = (
    r"(?s)^(?P<conversation>.*), turns (?P<first>[0-9]{1,9}) to (?P<last>[0-9]{1,9})$"
)
MAX_CELL_LENGTH = 32_000  # characters; Excel breaks the row past 32,767


def build_coding_sheet(
    turns: pd.DataFrame, size: int = 300, stretch: int = 60, seed: int = 1, *, names: bool = False
) -> pd.DataFrame:
    """Sample stretches of consecutive turns, independently of the model's output.

    Parameters
    ----------
    turns : DataFrame
        With the columns conversation, turn, speaker and text.
    size : int
        Stretches are added until there are this many turns, or none is left.
    stretch : int
        The maximum number of turns in a stretch.
    seed : int
    names : bool
        Keep the speakers' names instead of numbering the speakers within each stretch.
    """
    conversations = turns.groupby("conversation", sort=False)
    length = conversations["turn"].transform("size")
    part = conversations.cumcount() * np.ceil(length / stretch) // length
    block = turns.groupby([turns["conversation"], part], sort=False).ngroup().to_numpy()
    sizes = np.bincount(block)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes > 1))
    if not len(order):
        raise InputError("No conversation has two turns, so there is nothing to code.")
    is_sampled = np.isin(block, order[: np.searchsorted(sizes[order].cumsum(), size) + 1])
    sheet = turns.loc[is_sampled, ["conversation", "turn", "speaker", "text"]]
    stretches = sheet.groupby(block[is_sampled])
    first, last = (stretches["turn"].transform(end) for end in ("first", "last"))
    if not names:
        number = stretches["speaker"].transform(lambda speakers: pd.factorize(speakers)[0] + 1)
        sheet["speaker"] = "Speaker " + number.astype(str)
    span = ", turns " + first.astype(str) + " to " + last.astype(str)
    sheet.insert(0, "stretch", sheet["conversation"] + span)
    sheet["text"] = sheet["text"].str[:MAX_CELL_LENGTH]
    sheet["new_topic"] = np.where(sheet["turn"] == first, START_MARKER, "")
    return sheet.assign(format_version=FORMAT_VERSION).reset_index(drop=True)


def read_coding_sheet(path: Path, turns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Read a filled coding sheet and match it to the analysed turns.

    Parameters
    ----------
    path : Path
    turns : DataFrame
        The turns from which the sheet was sampled.

    Returns
    -------
    coded_turns : DataFrame
        The coded rows of `turns`, with stretch and coded (1, 0, or NaN for a first turn).
    notes : list of str
        Messages about uncoded cells and stretches.
    """
    sheet = read_table(path, ["stretch", "turn", "text", "new_topic", "format_version"])
    validate_format_version(path, sheet, FORMAT_VERSION)
    sheet = _match_turn_rows(path, sheet, turns)
    entries = sheet["new_topic"].mask(sheet["turn"] == sheet["first"])
    blank = entries == ""
    sheet["coded"] = parse_codes(path, entries)

    is_started = sheet["coded"].notna().groupby(sheet["stretch"]).transform("any")
    if not is_started.any():
        raise InputError(f"{path}: new_topic is empty. Write 1 where a turn opens a new topic.")
    # A single 0 marks a stretch without shifts. With several, a blank cell is an omission.
    zero_counts = (sheet["coded"] == 0).groupby(sheet["stretch"]).transform("sum")
    raise_for_invalid_rows(
        path, sheet["stretch"][blank & (zero_counts > 1)], "is coded only in part", "Write 1 or 0."
    )
    notes = []
    if not is_started.all():
        skipped_count = sheet["stretch"][~is_started].nunique()
        notes.append(f"{path}: stretches without any code, which were left out: {skipped_count:,}.")
    if (blank & is_started).any():
        notes.append(f"{path}: empty cells that were read as 0: {(blank & is_started).sum():,}.")
    sheet = sheet.assign(coded=sheet["coded"].mask(blank, 0))[is_started].sort_values("row")
    coded_columns = {name: sheet[name].to_numpy() for name in ("stretch", "coded")}
    return turns.iloc[sheet["row"]].assign(**coded_columns), notes


def validate_format_version(path: Path, sheet: pd.DataFrame, version: int) -> None:
    """Reject a `sheet` whose column format_version is neither empty nor `version`."""
    cells = sheet["format_version"]
    unsupported = cells[~cells.isin(["", str(version), f"{version}.0"])]
    raise_for_invalid_rows(
        path, unsupported, "is a format version that this sits cannot read", "Upgrade sits."
    )


def parse_codes(path: Path, entries: pd.Series) -> pd.Series:
    """Convert the cells of new_topic, indexed by line, to 1, 0, or NaN where they are empty."""
    codes = entries.str.casefold().map(_CODES).astype(float)
    invalid = entries[codes.isna() & (entries.fillna("") != "")]
    raise_for_invalid_rows(
        path, invalid, "is not a valid code", "Write 1 for a new topic, or else 0."
    )
    return codes


def _match_turn_rows(path: Path, sheet: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """Validate the sheet against `turns`, and add `row`, each turn's index in `turns`."""
    remedy = "Export the sheet again with `sits sheet`, and copy the codes over."
    spans = sheet["stretch"].str.extract(_STRETCH_PATTERN)
    raise_for_invalid_rows(
        path, sheet["stretch"][spans["first"].isna()], "is not a stretch label", remedy
    )
    sheet = sheet.assign(turn=parse_turn_numbers(path, sheet), first=spans["first"].astype(int))
    keys = pd.MultiIndex.from_frame(turns[["conversation", "turn"]])
    row, first, last = (
        keys.get_indexer(pd.MultiIndex.from_arrays([spans["conversation"], number]))
        for number in (sheet["turn"], sheet["first"], spans["last"].astype(int))
    )
    sheet["row"] = row
    outside = (first < 0) | (row < first) | (row > last)
    raise_for_invalid_rows(
        path, sheet["stretch"][outside], "has a turn that does not fit this analysis", remedy
    )
    raise_for_invalid_rows(
        path, sheet["turn"][sheet.duplicated("row")], "is a turn listed twice", "Keep one row."
    )
    is_complete = sheet.groupby("stretch")["row"].transform("size") == last - first + 1
    raise_for_invalid_rows(
        path, sheet["stretch"][~is_complete].drop_duplicates(), "has missing rows", remedy
    )
    text_matches = (
        sheet["text"].map(fingerprint_text)
        == turns["text"].iloc[row].map(fingerprint_text).to_numpy()
    )
    stale = text_matches.groupby(sheet["stretch"]).transform("mean") < 0.8
    raise_for_invalid_rows(
        path,
        sheet["stretch"][stale & ~text_matches],
        "has text that differs from the analysis",
        remedy,
    )
    return sheet


def fingerprint_text(text: str) -> str:
    """Return a prefix of `text` that is invariant to re-encoding by a spreadsheet."""
    return re.sub(r"[^A-Za-z0-9]", "", text[:200])[:20]
