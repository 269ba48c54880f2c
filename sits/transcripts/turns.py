"""Utterances to turns. A turn is a run of one speaker's utterances, or one post."""

import numpy as np
import pandas as pd

from sits.core.errors import InputError


def _is_filled(column: pd.Series) -> pd.Series:
    return column.notna() & (column.astype(str).str.strip() != "")


def _validate_utterances(utterances: pd.DataFrame) -> pd.DataFrame:
    """Return a copy with string names, stably grouped by conversation."""
    for name in ("conversation", "speaker", "text"):
        if name not in utterances:
            raise InputError(
                f"The table has no column '{name}'. It needs conversation, speaker and text."
            )
        if name != "text" and not (filled := _is_filled(utterances[name])).all():
            raise InputError(
                f"Row {filled.idxmin()} of the table has no {name}. Fill it in or drop the row."
            )
    frame = utterances.astype({"conversation": str, "speaker": str})
    frame["text"] = frame["text"].astype(object).fillna("").astype(str)
    order = np.argsort(pd.factorize(frame["conversation"])[0], kind="stable")
    return frame.iloc[order].reset_index(drop=True)


def number_turns(utterances: pd.DataFrame) -> pd.DataFrame:
    """Add the column `turn` and make conversations contiguous.

    Parameters
    ----------
    utterances : DataFrame
        With `conversation`, `speaker` and `text`. If there is a `reply_to` column, each row with
        an `id` or a `reply_to` is a post and starts a turn.

    Returns
    -------
    DataFrame
        A copy with a new index; `turn` counts from 1 in each conversation.
    """
    frame = _validate_utterances(utterances)
    keys = frame[["conversation", "speaker"]]
    starts_turn = (keys != keys.shift()).any(axis=1)
    if "reply_to" in frame:
        for name in frame.columns.intersection(["id", "reply_to"]):
            starts_turn |= _is_filled(frame[name])
    frame["turn"] = starts_turn.groupby(frame["conversation"], sort=False).cumsum().astype(int)
    return frame


def ensure_turn_numbers(utterances: pd.DataFrame) -> pd.DataFrame:
    """Like `number_turns`, but keep a `turn` column that counts from 1 with one speaker each."""
    frame = number_turns(utterances)
    if "turn" in utterances:
        given_numbers = pd.to_numeric(_validate_utterances(utterances)["turn"], errors="coerce")
        step = given_numbers - given_numbers.groupby(frame["conversation"]).shift(fill_value=0)
        continues = frame.duplicated(["conversation", "turn"])
        if ((step == 1) | ((step == 0) & continues)).all():
            frame["turn"] = given_numbers.astype(int)
    return frame


def merge_into_turns(utterances: pd.DataFrame) -> pd.DataFrame:
    """Join the utterances of each turn.

    Parameters
    ----------
    utterances : DataFrame
        As for `ensure_turn_numbers`.

    Returns
    -------
    DataFrame
        A row per turn: `conversation, turn, speaker, text` and, where present, `start, end, id,
        reply_to`.
    """
    frame = ensure_turn_numbers(utterances)
    groups = frame.groupby(["conversation", "turn"], sort=False)
    aggregations = {
        "speaker": "first",
        "start": "min",
        "end": "max",
        "id": "first",
        "reply_to": "first",
    }
    turns = groups.agg(
        {name: aggregation for name, aggregation in aggregations.items() if name in frame}
    ).reset_index()
    texts = frame["text"].tolist()
    offsets = [0, *groups.size().cumsum()]
    joined = [" ".join(filter(None, texts[offsets[i] : offsets[i + 1]])) for i in range(len(turns))]
    turns.insert(3, "text", pd.Series(joined, dtype=str))
    return turns
