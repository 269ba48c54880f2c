"""Tables on disk."""

from sits.tables.escaped_csv import read_csv, write_csv
from sits.tables.parquet import write_parquet

__all__ = ["read_csv", "write_csv", "write_parquet"]
