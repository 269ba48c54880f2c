"""Reduce all of a data set's chains to the small tables that the paper's page needs."""

from itertools import groupby
from pathlib import Path

from sits.corpus.corpus import Corpus
from sits.pipeline.artifacts import load_optional_table, load_tables, save_tables
from sits.reproduction.nguyen.summary import summarise_runs
from sits.samplers.chain import Chain


def run(
    output_directory: Path, corpus: Path, chains: list[Path], metadata: Path, agreement: Path | None
) -> None:
    labels, runs = load_tables(metadata), groupby(chains, lambda path: path.parents[2].name)
    tables = summarise_runs(
        Corpus.load(corpus.parent),
        {label: list(map(Chain.load, paths)) for label, paths in runs},
        labels.get("boundaries"),
        labels.get("influencers"),
        load_optional_table(agreement),
    )
    save_tables(output_directory / "tables", tables | {"sheet": labels["speakers"]})
