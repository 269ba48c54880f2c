"""The tables and claims that a stage passes to the page about the papers."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from sits.core.errors import InputError
from sits.io.atomic import write_text

FORMAT_VERSION = 1

Verdict = Literal["holds", "fails", "unclear", "untestable"]


@dataclass(frozen=True)
class Table:
    name: str  # File name without the suffix
    title: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class Claim:
    source: str  # The paper and its section
    statement: str
    finding: str  # The estimate and its interval, or the reason why there is none
    verdict: Verdict

    @property
    def is_stated(self) -> bool:
        """Whether the paper makes the claim; the source of any other check ends in a remark."""
        return not self.source.endswith(")")


@dataclass(frozen=True)
class PaperResults:
    tables: list[Table] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """Write the tables and claims to `path` as JSON."""
        tables = [
            vars(table) | {"frame": table.frame.to_dict(orient="split", index=False)}
            for table in self.tables
        ]
        claims = [asdict(claim) for claim in self.claims]
        stored = {"format_version": FORMAT_VERSION, "tables": tables, "claims": claims}
        write_text(path, json.dumps(stored, ensure_ascii=False))

    @classmethod
    def load(cls, path: Path) -> PaperResults:
        """Read a file written by `save`; raise `InputError` for another format version."""
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format_version"] != FORMAT_VERSION:
            raise InputError(f"{path}: written by another version of sits. Delete it and rerun.")
        tables = [
            Table(**table | {"frame": pd.DataFrame(**table["frame"])}) for table in stored["tables"]
        ]
        return cls(tables, [Claim(**claim) for claim in stored["claims"]])
