"""Timed utterances carried inside a table of turns.

Agreement is tagged per spurt, which needs the pauses inside a turn. A timed turn therefore keeps
its utterances in one column, which survives filtering and concatenation of the table.
"""

import pandas as pd

from sits.transcripts.turns import ensure_turn_numbers, merge_into_turns

UTTERANCES_COLUMN = "utterances"
_UTTERANCE_FIELDS = ["text", "start", "end", "word_times"]


def pack_utterances(utterances: pd.DataFrame) -> pd.DataFrame:
    """Return a row per turn, with an `utterances` column if `utterances` has times.

    Each cell of that column is a list of `(text, start, end, word_times)`.
    """
    turns = merge_into_turns(utterances)
    if "start" not in utterances:
        return turns
    numbered = ensure_turn_numbers(utterances)
    records = list(numbered.reindex(columns=_UTTERANCE_FIELDS).itertuples(index=False, name=None))
    ends = numbered.groupby(["conversation", "turn"], sort=False).size().cumsum().tolist()
    packed = [records[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return turns.assign(**{UTTERANCES_COLUMN: pd.Series(packed, dtype=object)})


def normalize_utterances(table: pd.DataFrame) -> pd.DataFrame:
    """Return the same rows whether `table` holds utterances or the output of `pack_utterances`.

    They are utterances if `table` has times, and turns otherwise. A turn whose text was edited
    after packing is one utterance.
    """
    if "start" not in table:
        return merge_into_turns(table)
    if UTTERANCES_COLUMN not in table:
        return table
    turns = ensure_turn_numbers(table)
    whole_turns = turns.reindex(columns=_UTTERANCE_FIELDS).itertuples(index=False, name=None)
    packed = [
        records if _join_texts(records) == turn[0] else [turn]
        for records, turn in zip(turns[UTTERANCES_COLUMN], whole_turns, strict=True)
    ]
    rows = turns.index.repeat([len(records) for records in packed])
    fields = pd.DataFrame([row for records in packed for row in records], columns=_UTTERANCE_FIELDS)
    other_columns = turns.columns.difference([*_UTTERANCE_FIELDS, UTTERANCES_COLUMN], sort=False)
    return turns.loc[rows, other_columns].reset_index(drop=True).join(fields)


def select_timed_utterances(table: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame | None:
    """Return the utterances of `table` with the columns of its cleaned `turns`; None if untimed."""
    if "start" not in turns:
        return None
    utterances = ensure_turn_numbers(normalize_utterances(table))
    rows = utterances[["conversation", "turn"]].merge(turns, how="left")
    times = utterances.reindex(columns=["start", "end"]).apply(pd.to_numeric, errors="coerce")
    rows = rows[rows.columns.intersection(["conversation", "turn", "speaker", "id", "reply_to"])]
    return rows.join([times.astype(float), utterances.filter(["text", "word_times"])])


def _join_texts(records: object) -> str | None:
    if not isinstance(records, list) or not records:
        return None
    return " ".join(filter(None, (record[0] for record in records)))
