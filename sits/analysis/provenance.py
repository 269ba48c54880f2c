"""provenance.json: what a result was computed from, and a summary for the terminal."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from sits.analysis.result import Result
from sits.core.settings import map_paths
from sits.tables import write_csv
from sits.transcripts.redaction import NameRedactor

FORMAT_VERSION = 1
MAX_LEADERS = 8  # Speakers printed when `sits analyze` ends


def describe_provenance(
    result: Result, title: str, source: dict[str, Any], versions: dict[str, str]
) -> dict[str, Any]:
    """Return the settings behind `result`. `source` describes the inputs. No path is absolute."""
    return {
        "dataset": NameRedactor(source.get("former_names", {}), result.corpus.speakers).redact(
            title
        ),
        "seed": result.chains[0].seed,
        "chains": len(result.chains),
        "model": result.settings.model_dump(exclude_none=True),
        "prepare": map_paths(result.corpus.settings, lambda path: Path(path.name)).model_dump(
            mode="json"
        ),
        **source["public"],
        "versions": versions,
    }


def write_provenance(
    directory: Path,
    result: Result,
    provenance: dict[str, Any],
    warnings: list[str],
    turn_index: pd.DataFrame | None,
) -> None:
    """Write provenance.json, and turn_index.csv if `leave_out` changed the turns' numbers."""
    if turn_index is not None and (turn_index["turn"] != turn_index["original_turn"]).any():
        write_csv(
            turn_index[["conversation", "original_turn", "turn"]], directory / "turn_index.csv"
        )
    turns, speakers = result.turns, result.speakers
    size = (
        f"Conversations: {turns['conversation'].nunique():,}. Speakers: {len(speakers):,}. "
        f"Turns: {len(turns):,}. Topical segments: {int(turns['boundary'].sum()):,}."
    )
    columns = ["speaker", "tendency", "tendency_low", "tendency_high"]
    leaders = speakers[speakers["rank"].notna()].head(MAX_LEADERS)[columns].to_dict("records")
    summary = {"size": size, "leaders": leaders, "verdict": result.verdict, "doubts": warnings}
    record = {"format_version": FORMAT_VERSION, **provenance, "summary": summary}
    (directory / "provenance.json").write_text(json.dumps(record, indent=1), "utf-8")
