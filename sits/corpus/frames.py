"""Validate a user's DataFrame and normalise it to one row per turn."""

import numpy as np
import pandas as pd

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.transcripts.turns import merge_into_turns

REQUIRED_COLUMNS = ["conversation", "speaker", "text"]
MAX_TURNS = 25_000_000
MAX_CHARACTERS = 2_000_000_000  # Token positions are 32-bit integers


def clean_turns(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Validate `frame` and merge its rows into turns.

    Parameters
    ----------
    frame : DataFrame
        Columns conversation, speaker and text; optionally turn, start, end, id and reply_to.

    Returns
    -------
    turns : DataFrame
        One row per turn, from `merge_into_turns`.
    notes : list of str
        Warnings about unused columns.
    """
    _check_shape(frame)
    _check_text(frame["text"])
    notes = []
    rows = frame[[name for name in (*REQUIRED_COLUMNS, "turn") if name in frame]].copy()
    for name in frame.columns.intersection(["start", "end"]):
        if pd.api.types.is_numeric_dtype(seconds := frame[name].infer_objects()):
            rows[name] = seconds.to_numpy(float, na_value=np.nan)
        elif seconds.notna().any():
            notes.append(f"The column '{name}' was not used: it does not hold seconds as numbers.")
    for name in frame.columns.intersection(["id", "reply_to"]):
        # Through convert_dtypes, a parent 7.0 beside missing values matches the id 7.
        rows[name] = frame[name].convert_dtypes().astype("string").fillna("").astype(str).array
    return merge_into_turns(rows), notes


def _check_shape(frame: pd.DataFrame) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Expected a pandas DataFrame with the columns {', '.join(REQUIRED_COLUMNS)}, but got "
            f"{type(frame).__name__}. For files, call sits.read first."
        )
    if missing := [name for name in REQUIRED_COLUMNS if name not in frame]:
        hint = " For a single conversation, give every row the same name."
        raise InputError(
            f"The table has no column {format_truncated_list(missing)}; it has "
            f"{format_truncated_list(frame.columns, 12) or 'none'}. Rename or add the column."
            + (hint if "conversation" in missing else "")
        )
    if frame.columns.has_duplicates:
        duplicates = format_truncated_list(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"The table has more than one column {duplicates}. Keep one.")
    if not len(frame):
        raise InputError("The table has no rows. Give it a row per turn.")
    if len(frame) > MAX_TURNS:
        raise InputError(
            f"The table has {len(frame):,} rows, and the limit is {MAX_TURNS:,}. "
            "Analyse it in parts."
        )


def _check_text(text: pd.Series) -> None:
    if (missing := text.isna()).any():
        raise InputError(
            "The column 'text' has no value at index "
            f"{format_truncated_list(text.index[missing])}. "
            "Fill it in, with fillna('') if nothing was said, or drop those rows."
        )
    if text.dtype == object and any(isinstance(value, bytes | list) for value in text):
        raise InputError(
            "The column 'text' holds bytes or lists. Decode or join them, so that each is a string."
        )
    if (characters := text.astype(str).str.len().sum()) > MAX_CHARACTERS:
        raise InputError(
            f"The turns hold {characters:,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Analyse them in parts."
        )
