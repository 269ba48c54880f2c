"""Result tables as Parquet, with types and text unaltered."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pandas as pd

from sits.io.atomic import write_atomically


def write_parquet(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` to `path` atomically, without its index."""
    with write_atomically(path) as temporary_path:
        frame.to_parquet(temporary_path, index=False)


def write_parquet_batches(batches: Iterable[pd.DataFrame], path: Path) -> None:
    """Write the concatenation of `batches`, at least one, holding only one in memory."""
    from pyarrow import Table, parquet

    tables = (Table.from_pandas(batch, preserve_index=False) for batch in batches)
    first = next(tables)
    with (
        write_atomically(path) as temporary_path,
        parquet.ParquetWriter(temporary_path, first.schema) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
