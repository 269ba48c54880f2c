"""The tables of one shard, and their concatenation over all shards."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from pyarrow import parquet

from sits.analysis.result import Result
from sits.issues.definition import IssueDefinition
from sits.shards.issues import summarise_issues

BATCH_ROWS = 20_000


def summarise_shard(
    result: Result, definition: IssueDefinition, subgroups: pd.DataFrame | None
) -> dict[str, pd.DataFrame | None]:
    """Return, by name, the tables that need the text of the shard `result`."""
    names = "turns", "segments", "topics", "influence", "agreement"
    tables = {name: getattr(result, name) for name in names}
    return tables | {"subgroups": subgroups} | summarise_issues(result, definition)


class ShardSummaries:
    """The `directories` that hold each shard's `summarise_shard` tables as NAME.parquet."""

    def __init__(self, directories: Sequence[Path]) -> None:
        self.directories = directories

    def has_table(self, name: str) -> bool:
        return (self.directories[0] / f"{name}.parquet").exists()

    def list_columns(self, name: str) -> list[str]:
        return parquet.read_schema(self.directories[0] / f"{name}.parquet").names

    def iterate_batches(
        self, name: str, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        """Yield consecutive rows of the table `name`, with topics numbered across the shards."""
        topic_offset = 0
        for number, directory in enumerate(self.directories, 1):
            with parquet.ParquetFile(directory / f"{name}.parquet") as file:
                batches = file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False)
                for batch in batches if file.metadata.num_rows else [file.read(columns)]:
                    table = batch.to_pandas()
                    if "topic" in table:
                        table["topic"] += topic_offset
                    yield table.assign(shard=number) if name == "topics" else table
            topic_offset += parquet.read_metadata(directory / "topics.parquet").num_rows

    def read_optional_table(self, name: str) -> pd.DataFrame | None:
        return self.read_table(name) if self.has_table(name) else None

    def read_table(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return pd.concat(self.iterate_batches(name, columns), ignore_index=True)
