"""Compute the table and claims of Dasigi et al. 2012, if labelled threads are given."""

from pathlib import Path

import pandas as pd

from sits.pipeline.artifacts import load_tables
from sits.reproduction.dasigi import results as dasigi
from sits.reproduction.dasigi.methods import group_by_every_method
from sits.subgroups.settings import SubgroupSettings


def run(
    output_directory: Path,
    utterances: Path | None,
    metadata: Path | None,
    settings: SubgroupSettings,
) -> None:
    if utterances and metadata:
        groups = group_by_every_method(pd.read_parquet(utterances), settings)
        results = dasigi.build_dasigi_results(groups, load_tables(metadata)["sides"], settings)
    else:
        results = dasigi.build_published_results()
    results.save(output_directory / "results.json")
