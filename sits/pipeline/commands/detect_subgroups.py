"""Find each speaker's subgroup."""

from pathlib import Path

import pandas as pd

from sits.analysis import stages
from sits.pipeline.artifacts import load_optional_table, load_participants, save_tables
from sits.subgroups.settings import SubgroupSettings


def run(
    output_directory: Path,
    utterances: Path,
    metadata: Path,
    agreement: Path | None,
    settings: SubgroupSettings,
) -> None:
    table, tags = pd.read_parquet(utterances), load_optional_table(agreement)
    sides = stages.detect_subgroups(table, load_participants(metadata), tags, settings)
    save_tables(output_directory, {"subgroups": sides})
