"""Readers of the codebook and of the edited issue sheet."""

from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.evaluation.labels import raise_for_invalid_rows
from sits.issues.settings import MAX_ISSUE_COUNT
from sits.tables.grid import read_table


def read_codebook(path: Path) -> pd.DataFrame:
    """Read a row per issue, with the columns name and description (a sentence or seed words)."""
    codebook = read_table(path, ["name", "description"])[["name", "description"]]
    names, descriptions = codebook["name"], codebook["description"]
    raise_for_invalid_rows(path, descriptions[names == ""], "has no name", "Name the issue.")
    raise_for_invalid_rows(
        path, names[descriptions == ""], "has no description", "Give a sentence or seed words."
    )
    raise_for_invalid_rows(
        path, names[names.str.casefold().duplicated()], "is listed twice", "Keep one row."
    )
    if not 2 <= len(codebook) <= MAX_ISSUE_COUNT:
        raise InputError(
            f"{path}: a codebook needs 2 to {MAX_ISSUE_COUNT} issues, not {len(codebook):,}. Every "
            "passage gets one, so describe the other subjects of the talk too."
        )
    return codebook.reset_index(drop=True)


def read_issue_names(path: Path, original: pd.DataFrame) -> list[str]:
    """Read the names from an edited copy of the issue sheet.

    Parameters
    ----------
    path : Path
    original : DataFrame
        The unedited sheet, with the columns issue, name and keywords.

    Returns
    -------
    list of str
        A name per row of `original`. An omitted row or an empty name keeps the original name.
        Names that differ only in case get the first spelling.
    """
    sheet = read_table(path, ["issue", "name", "keywords"])
    remedy = "Copy issue_sheet.csv from a run without the sheet, and enter the names there."
    numbers = pd.to_numeric(sheet["issue"], errors="coerce")
    is_known = numbers.isin(original["issue"])
    raise_for_invalid_rows(path, sheet["issue"][~is_known], "is not an issue's number", remedy)
    raise_for_invalid_rows(
        path, sheet["issue"][numbers.duplicated()], "is listed twice", "Keep one row."
    )
    indexed = original.set_index("issue")
    numbers = numbers.astype(int)
    is_stale = [
        2 * len(_split_keywords(given) & _split_keywords(current)) < len(_split_keywords(current))
        for given, current in zip(sheet["keywords"], numbers.map(indexed["keywords"]), strict=True)
    ]
    cause = "differs from that issue's keywords, so the corpus or the issue count has changed"
    raise_for_invalid_rows(path, sheet["keywords"].loc[is_stale], cause, remedy)
    edited = sheet["name"].set_axis(numbers).reindex(indexed.index, fill_value="")
    names = edited.where(edited != "", indexed["name"])
    return names.groupby(names.str.casefold()).transform("first").tolist()


def _split_keywords(cell: str) -> set[str]:
    return set(cell.casefold().replace(",", " ").split())
