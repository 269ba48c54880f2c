"""Result tables as CSV, with formulas escaped so that a spreadsheet shows them as text."""

import io
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import IO, Any

import pandas as pd

from sits.io.atomic import write_atomically

TEXT_COLUMNS = frozenset(
    {"conversation", "speaker", "text", "id", "reply_to", "addressee", "file", "quote"}
    | {"aliases", "role", "party"}
)
# Text that already has apostrophes before a formula gets one more, so escaping is reversible.
_FORMULA = re.compile(r"'*(?:\t|\s*[=+\-@])")


def _escape_formula(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = value.replace("\r\n", "\n").replace("\r", "\n")  # csv leaves a lone CR unquoted
    return f"'{value}" if _FORMULA.match(value) else value


def _escape_column(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.StringDtype):  # Names repeat, so check each one once
        values = column.dropna().unique().tolist()
        if values == list(map(_escape_formula, values)):
            return column
    return column.map(_escape_formula)


def _escape_table(frame: pd.DataFrame) -> pd.DataFrame:
    escaped = frame.rename(columns=_escape_formula)
    for index, dtype in enumerate(escaped.dtypes):
        if dtype.kind == "O":
            escaped.isetitem(index, _escape_column(escaped.iloc[:, index]).array)
    return escaped


def unescape_formula(value: Any) -> Any:
    """Return `value` without the apostrophe that `write_csv` puts before a formula."""
    is_escaped = isinstance(value, str) and value.startswith("'") and _FORMULA.match(value)
    return value[1:] if is_escaped else value


def write_csv(frame: pd.DataFrame, target: Path | str | IO[str], *, bom: bool = False) -> None:
    """Write a table without its index, escaping formulas with a leading apostrophe.

    Parameters
    ----------
    frame : DataFrame
    target : path or text stream
        A path is written atomically.
    bom : bool
        Write a UTF-8 byte order mark, which Excel needs. For sheets that users edit.
    """
    escaped = _escape_table(frame)
    if isinstance(target, Path | str):
        with write_atomically(Path(target)) as temporary_path:
            escaped.to_csv(
                temporary_path,
                index=False,
                lineterminator="\n",
                encoding="utf-8-sig" if bom else "utf-8",
            )
    else:
        if isinstance(target, io.TextIOWrapper):  # stdout, whatever the locale
            target.reconfigure(encoding="utf-8")
        escaped.to_csv(target, index=False, lineterminator="\n")


def write_csv_batches(batches: Iterable[pd.DataFrame], path: Path) -> None:
    """Write the concatenation of `batches` as `write_csv` would, holding only one in memory."""
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        for index, batch in enumerate(batches):
            _escape_table(batch).to_csv(file, index=False, header=not index, lineterminator="\n")


def read_csv(path: Path | str | IO[str], text: Collection[str] = ()) -> pd.DataFrame:
    """Read a file written by `write_csv`, and undo its escaping.

    Parameters
    ----------
    path : path or text stream
    text : collection of str
        Columns to read as strings, in addition to `TEXT_COLUMNS`.

    Returns
    -------
    DataFrame
        Only empty cells are missing; in the column `text` they are empty strings.
    """
    frame = pd.read_csv(
        path,
        dtype=dict.fromkeys(TEXT_COLUMNS.union(text), str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for name in frame:
        if frame[name].dtype.kind == "O" and frame[name].notna().any():
            frame[name] = frame[name].map(unescape_formula)
    if "text" in frame:
        frame["text"] = frame["text"].fillna("")
    return frame.rename(columns=unescape_formula)
