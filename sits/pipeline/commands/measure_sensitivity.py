"""Compare the main run's ranking with those of its variants."""

from itertools import groupby, starmap
from pathlib import Path

from sits.analysis import stages
from sits.pipeline.fits import load_fit, match_chains
from sits.posterior.sensitivity import format_sensitivity_verdict
from sits.shards.draws import join_shards
from sits.tables import write_csv


def run(output_directory: Path, corpora: list[Path], chains: list[Path]) -> None:
    """`corpora` has an entry per run and shard, the main run first; `chains` are in that order."""
    runs = groupby(match_chains(corpora, chains), lambda fit: fit[1][0].parents[2].name)
    posteriors = (
        (label.partition(".")[2], join_shards(starmap(load_fit, shards))) for label, shards in runs
    )
    table = stages.measure_sensitivity(next(posteriors)[1], posteriors)
    write_csv(table, output_directory / "sensitivity.csv")
    verdict = format_sensitivity_verdict(table)
    (output_directory / "sensitivity.txt").write_text(verdict + "\n", "utf-8")
