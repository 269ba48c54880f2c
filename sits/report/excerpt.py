"""The part of the conversations that is embedded in the page, limited by size."""

import hashlib
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from sits.report.exchanges import build_grids, select_exchanges
from sits.report.timelines import build_timelines

MAX_CONVERSATIONS = 2000
MAX_TURNS = 300_000
MAX_CHARACTERS = 60_000_000

# The columns that templates/scripts/ reads.
_SCRIPT_COLUMNS = {
    "turns": "conversation turn speaker text words shift_probability segment",
    "segments": "row last_turn keywords topic is_shift shift_offset issue issue_name"
    " previous_issue",
    "replies": "row addressee addressee_row label probability is_firm quote",
}


class Excerpt:
    """The first turns of a result, with their segments, timelines and agreement tags.

    Parameters
    ----------
    turns, segments : DataFrame
        `Result.turns` and `Result.segments`.
    agreement : DataFrame or None
        `Result.agreement`.
    segment_issues : DataFrame
        The columns `conversation`, `segment`, `issue` and `name`.
    """

    def __init__(
        self,
        turns: pd.DataFrame,
        segments: pd.DataFrame,
        agreement: pd.DataFrame | None,
        segment_issues: pd.DataFrame,
    ) -> None:
        self.turns = turns[
            (pd.factorize(turns["conversation"])[0] < MAX_CONVERSATIONS)
            & (np.arange(len(turns)) < MAX_TURNS)
            & (turns["text"].str.len().cumsum().shift(fill_value=0) < MAX_CHARACTERS)
        ]
        self._keys = pd.MultiIndex.from_frame(self.turns[["conversation", "turn"]])
        self._turn_records = list(self.turns[["turn", "speaker"]].itertuples())
        self.timelines = list(build_timelines(self.turns))

        segments = _add_issues(segments, segment_issues)
        self.segments = self.add_row_indices(segments, "first_turn").query("row >= 0")
        self._segment_records = list(self.segments.itertuples())
        rows = np.arange(len(self.turns))
        self._segment_indices = np.searchsorted(self.segments["row"], rows, side="right") - 1

        self.replies = pd.DataFrame()
        self.grids = []
        if agreement is not None:
            replies = self.add_row_indices(select_exchanges(agreement), "turn").query("row >= 0")
            self.replies = self.add_row_indices(replies, "addressee_turn", "addressee_row")
            self.grids = build_grids(self.replies)

    def add_row_indices(self, table: pd.DataFrame, turn: str, name: str = "row") -> pd.DataFrame:
        """Add the column `name`: the index in `self.turns` of the column `turn`, or -1."""
        keys = pd.MultiIndex.from_arrays([table["conversation"], table[turn].fillna(0).astype(int)])
        return table.assign(**{name: self._keys.get_indexer(keys)})

    def get_turn(self, row: int) -> Any:
        """Return the `turn` and `speaker` of `row` as a named tuple."""
        return self._turn_records[row]

    def get_segment(self, row: int) -> Any:
        """Return the segment that contains the turn at `row`, as a named tuple."""
        return self._segment_records[self._segment_indices[row]]

    def count_segments(self, *columns: str, shifts_only: bool = False) -> Counter[Any]:
        """Count segments by the value of one column, or by the tuple of several.

        `shifts_only` omits each conversation's first segment, which no speaker opens.
        """
        segments = self.segments[self.segments["is_shift"]] if shifts_only else self.segments
        values = [segments[column].tolist() for column in columns]
        return Counter(values[0] if len(values) == 1 else zip(*values, strict=True))

    def group_by_conversation(self, table: pd.DataFrame) -> dict[str, list[Any]]:
        """Return the rows of `table` as named tuples, by embedded conversation."""
        rows = defaultdict(list)
        conversations = self.turns["conversation"].unique()
        for row in table[table["conversation"].isin(conversations)].itertuples():
            rows[row.conversation].append(row)
        return {name: rows[name] for name in conversations if name in rows}

    def serialise_for_script(self) -> dict[str, Any]:
        """Return the page's JSON data: column-oriented tables, and a digest of the turns."""
        tables = {
            "turns": self.turns.assign(segment=self._segment_indices),
            "segments": self.segments,
            "replies": self.replies,
        }
        data: dict[str, Any] = {}
        for name, table in tables.items():
            table = table.reindex(columns=_SCRIPT_COLUMNS[name].split(), fill_value=0)
            if "probability" in table:  # Rounded down, so that no tentative tag shows 50%
                table["probability"] = np.floor(100 * table["probability"] + 1e-9) / 100
            data[name] = {
                key: column.astype(object).where(column.notna(), None).tolist()
                for key, column in table.round(2).items()
            }
        digest = hashlib.sha256()
        for column in "conversation", "turn", "text":
            digest.update("\0".join(map(str, data["turns"][column])).encode())
        return data | {"digest": digest.hexdigest()[:16]}


def _add_issues(segments: pd.DataFrame, segment_issues: pd.DataFrame) -> pd.DataFrame:
    """Add `issue`, `issue_name`, `is_shift` and `previous_issue` (0 for a first segment)."""
    keys = ["conversation", "segment"]
    issues = segment_issues[[*keys, "issue", "name"]].rename(columns={"name": "issue_name"})
    segments = segments.merge(issues, how="left", on=keys)
    is_shift = segments["conversation"].duplicated()
    previous_issue = segments["issue"].shift(fill_value=0).where(is_shift, 0)
    return segments.assign(is_shift=is_shift, previous_issue=previous_issue)
