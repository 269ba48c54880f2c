"""Readers of users' reference labels."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.datasets.topic_codes import COLUMNS, compute_reference_scores
from sits.tables.grid import normalize_column_name, read_table
from sits.transcripts.renumbering import renumber_labels

_SPELLING_REMEDY = "Write it as `sits read` does."


def read_label_files(
    paths: Mapping[str, Path], turns: pd.DataFrame, turn_index: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Read the label files in `paths`, by config key. `topic_codes` become `boundaries`."""
    from sits.evaluation.subgroups import read_sides

    tables = {"sides": read_sides(paths["sides"], turns)} if "sides" in paths else {}
    for key, name, read in [
        ("boundaries", "boundaries", read_boundaries),
        ("topic_codes", "boundaries", read_topic_codes),
        ("influencers", "influencers", read_influencers),
    ]:
        if key in paths:
            tables[name] = read(paths[key], turns, turn_index)
    return tables


def read_boundaries(
    path: Path, turns: pd.DataFrame, turn_index: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Read reference boundaries.

    Parameters
    ----------
    path : Path
    turns : DataFrame
        The analysed turns, against which the labels are validated.
    turn_index : DataFrame, optional
        `Reading.turn_index`, if the labels number the turns as they are without `leave_out`.

    Returns
    -------
    DataFrame
        conversation, turn, score (1 by default) and, if given, series and shift_offset.
    """
    table = _read_turn_labels(path, ["conversation", "turn"], turns, turn_index)
    if "new_topic" in table:
        raise InputError(
            f"{path}: has a column new_topic, but every row of a boundaries file opens a topic. "
            "Give it as --sheet or --marks."
        )
    if "shift_offset" in table:
        offsets = table["shift_offset"]
        is_invalid = ~offsets.str.fullmatch(r"([0-9]{1,9}(\.0*)?)?")
        remedy = "Give a number of characters from 0, or leave it empty."
        raise_for_invalid_rows(path, offsets[is_invalid], "is not a valid shift_offset", remedy)
        table["shift_offset"] = pd.to_numeric(offsets, errors="coerce").astype(float)
    entries = table.get("score", pd.Series("1", index=table.index))
    table["score"] = pd.to_numeric(entries.str.replace(",", "."), errors="coerce").astype(float)
    raise_for_invalid_rows(
        path,
        entries[~table["score"].between(0, 1)],
        "is not a valid score",
        "Give one from 0 to 1.",
    )
    table = table.drop_duplicates(["conversation", "turn", "score"])
    is_duplicate = table.duplicated(["conversation", "turn"])
    raise_for_invalid_rows(
        path, table["turn"][is_duplicate], "is a turn with two scores", "Keep one."
    )
    return table.filter(["conversation", "turn", "score", "series", "shift_offset"]).reset_index(
        drop=True
    )


def read_marks(path: Path, turns: pd.DataFrame) -> pd.DataFrame:
    """Read labels of single turns: conversation, turn and new_topic (1 or 0)."""
    table = _read_turn_labels(path, ["conversation", "turn", "new_topic"], turns)
    entries = table["new_topic"]
    table["new_topic"] = pd.to_numeric(entries, errors="coerce").astype(float)
    is_invalid = ~table["new_topic"].isin([0, 1])
    raise_for_invalid_rows(path, entries[is_invalid], "is not a valid mark", "Write 1 or 0.")
    table = table[["conversation", "turn", "new_topic"]].drop_duplicates()
    is_duplicate = table.duplicated(["conversation", "turn"])
    raise_for_invalid_rows(
        path, table["turn"][is_duplicate], "is a turn with two marks", "Keep one."
    )
    return table.reset_index(drop=True)


def read_topic_codes(
    path: Path, turns: pd.DataFrame, turn_index: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Read topic codes, with a row per turn or clause, and convert them to boundaries.

    Parameters
    ----------
    path : Path
    turns : DataFrame
        The analysed turns, against which the labels are validated.
    turn_index : DataFrame, optional
        `Reading.turn_index`, if the labels number the turns as they are without `leave_out`.
    """
    table = _read_turn_labels(path, COLUMNS, turns, turn_index)
    turn_type = table["type"].str.upper()
    raise_for_invalid_rows(
        path,
        table["type"][~turn_type.isin(["Q", "R"])],
        "is not a valid type",
        "Write Q or R (response).",
    )
    table = table.assign(type=turn_type, codes=table["codes"].str.replace("[,;]", " ", regex=True))
    coded = table.groupby(["conversation", "turn"]).agg({"type": "first", "codes": " ".join})
    return compute_reference_scores(coded.reset_index())


def read_influencers(
    path: Path, turns: pd.DataFrame, turn_index: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Read labelled influencers. Speaker names are matched case-insensitively.

    Parameters
    ----------
    path : Path
    turns : DataFrame
        The analysed turns, against which the labels are validated.
    turn_index : DataFrame, optional
        `Reading.turn_index`, if the labels number the turns as they are without `leave_out`.

    Returns
    -------
    DataFrame
        conversation, speaker and, if given, series.
    """
    table = _read_labels(path, ["conversation", "speaker"], turns, turn_index)
    participants = turns[["conversation", "speaker"]].drop_duplicates().to_numpy().tolist()
    spelling = {(conversation, name.casefold()): name for conversation, name in participants}
    spelling |= {(conversation, name): name for conversation, name in participants}
    speakers = pd.Series(
        [
            spelling.get((conversation, name), spelling.get((conversation, name.casefold())))
            for conversation, name in zip(table["conversation"], table["speaker"], strict=True)
        ],
        index=table.index,
    )
    raise_for_invalid_rows(
        path,
        table["speaker"][speakers.isna()],
        "does not speak in that conversation",
        _SPELLING_REMEDY,
    )
    table = table.assign(speaker=speakers).drop_duplicates(["conversation", "speaker"])
    return table.filter(["conversation", "speaker", "series"]).reset_index(drop=True)


def parse_turn_numbers(path: Path, table: pd.DataFrame) -> pd.Series:
    """Return the column turn of `table`, which was read from `path`, as integers."""
    is_integer = table["turn"].str.fullmatch(r"[0-9]{1,9}(\.0*)?")
    raise_for_invalid_rows(
        path, table["turn"][~is_integer], "is not a turn number", "Give a whole number, from 1."
    )
    return table["turn"].astype(float).astype(int)


def raise_for_invalid_rows(path: Path, invalid_cells: pd.Series, cause: str, remedy: str) -> None:
    """Raise an `InputError` for the first of `invalid_cells`, if there is one.

    Parameters
    ----------
    path : Path
    invalid_cells : Series
        Cell values, indexed by line number.
    cause : str
        A predicate that follows the quoted cell.
    remedy : str
        A complete sentence.
    """
    if len(invalid_cells):
        suffix = f" (and {len(invalid_cells) - 1:,} more)" if len(invalid_cells) > 1 else ""
        cell = str(invalid_cells.iloc[0])[:80]
        raise InputError(
            f"{path}, line {invalid_cells.index[0]}: '{cell}' {cause}{suffix}. {remedy}"
        )


def _read_turn_labels(
    path: Path, required: list[str], turns: pd.DataFrame, turn_index: pd.DataFrame | None = None
) -> pd.DataFrame:
    table = _read_labels(path, required, turns, turn_index)
    table["turn"] = parse_turn_numbers(path, table)
    if turn_index is not None:
        is_listed = table["turn"] > 0
        table = renumber_labels(table, turn_index)
        table = table[(table["turn"] > 0) | ~is_listed]  # 0: no turn is left after a left-out one
    known = pd.MultiIndex.from_frame(turns[["conversation", "turn"]])
    keys = pd.MultiIndex.from_frame(table[["conversation", "turn"]])
    raise_for_invalid_rows(
        path,
        table["turn"][~keys.isin(known)],
        "is not a turn of that conversation",
        _SPELLING_REMEDY,
    )
    return table


def _read_labels(
    path: Path, required: list[str], turns: pd.DataFrame, turn_index: pd.DataFrame | None = None
) -> pd.DataFrame:
    table = read_table(path, required).rename(columns=normalize_column_name)
    table = table.loc[:, ~table.columns.duplicated()]
    if table.empty:
        raise InputError(f"{path}: no rows below the headings. Add the labels.")
    if turn_index is not None:
        table["conversation"] = renumber_labels(table[["conversation"]], turn_index)["conversation"]
    unknown = ~table["conversation"].isin(turns["conversation"])
    remedy = f"Name it as `sits read` does, such as '{turns['conversation'].iloc[0]}'."
    raise_for_invalid_rows(
        path, table["conversation"][unknown], "is not a conversation of this study", remedy
    )
    return table
