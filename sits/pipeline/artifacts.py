"""The files that jobs pass to each other."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from sits.pipeline.shard_plan import SIZES


def save_tables(directory: Path, tables: Mapping[str, pd.DataFrame | None]) -> None:
    """Write each table that is not None as `directory/NAME.parquet`."""
    directory.mkdir(exist_ok=True)
    for name, table in tables.items():
        if table is not None:
            table.to_parquet(directory / f"{name}.parquet", index=False)


def load_tables(directory: Path) -> dict[str, pd.DataFrame]:
    return {path.stem: pd.read_parquet(path) for path in directory.glob("*.parquet")}


def load_optional_table(path: Path | None) -> pd.DataFrame | None:
    return pd.read_parquet(path) if path else None


def load_participants(metadata: Path) -> pd.DataFrame:
    return pd.read_parquet(metadata / "participants.parquet")


def load_source(metadata: Path) -> dict[str, Any]:
    return json.loads((metadata / "source.json").read_bytes())


def save_transcripts(
    directory: Path, utterances: pd.DataFrame, source: dict[str, Any], tables: dict[str, Any]
) -> None:
    """Write utterances.parquet, SIZES, and metadata/ with the provenance `source` and `tables`."""
    save_tables(directory, {"utterances": utterances})
    save_tables(directory / "metadata", tables)
    (directory / "metadata/source.json").write_text(json.dumps(source), "utf-8")
    lengths = utterances[["conversation", "turn"]].assign(length=utterances["text"].str.len())
    sizes = lengths.groupby("conversation", sort=False, as_index=False).agg(
        turns=("turn", "max"), characters=("length", "sum")
    )
    (directory / SIZES).write_text(json.dumps(sizes.to_dict("list")), "utf-8")
