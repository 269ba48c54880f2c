import runpy
from pathlib import Path

import sits
from sits.datasets import catalogue

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "regression_coverage.py"


def test_intervals_cover_planted_effects_in_spliced_text(corpora):
    """A small run of the benchmark, with limits wide enough for its 40 intervals."""
    benchmark = runpy.run_path(str(BENCHMARK))
    dataset = catalogue.load("committees", corpora)
    turns = sits.prepare(dataset.utterances).turns
    table = benchmark["measure_coverage"](
        benchmark["collect_segments"](turns, dataset.boundaries), 8
    )
    assert table.loc[True, "coverage"].mean() >= 0.8
    assert table.query("planted == 0")["called_real"].mean() <= 0.25
    assert table.loc[(True, "party"), "estimate"] > table.loc[(False, "party"), "estimate"] > 0
