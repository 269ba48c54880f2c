"""The default model: its stability on the 2008 debates, and its calibration on simulations.

python benchmarks/ensemble.py DIRECTORY    (the debates are downloaded into DIRECTORY)
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import sits
from sits.datasets.catalogue import download, load
from sits.evaluation.calibration import measure_calibration
from sits.report.formats import format_markdown_table

CORPUS_COUNT = 25  # Per setting, with 8 speakers each
CHAIN_COUNT = 2  # a fifth of the default, to save time
SEGMENT_COUNT = 30  # Mean segment count of a simulated conversation
TRUE_HYPERPARAMETERS = [{"alpha": 0.1, "beta": 0.05}, {"alpha": 0.3, "beta": 0.1}]


def measure_stability(data_directory: Path) -> pd.DataFrame:
    download("debates2008", data_directory)
    corpus = sits.prepare(load("debates2008", data_directory).utterances)
    start = time.process_time()
    results = [sits.fit(corpus, seed=seed, cores=2, progress=False) for seed in (1, 2)]
    seconds = (time.process_time() - start) / 2
    first, second = (result.speakers.set_index("speaker") for result in results)
    frequent_speakers = first.index[first["counted_turns"] >= 20]
    gaps = [
        result.diagnostics.set_index("speaker")["start_gap"][frequent_speakers]
        for result in results
    ]
    probability = [result.turn_shifts.mean(axis=0)[result.is_counted] for result in results]
    row = {
        "CPU seconds a fit": seconds,
        "speakers": len(frequent_speakers),
        "largest difference of seeds": (first["tendency"] - second["tendency"])[frequent_speakers]
        .abs()
        .max(),
        "correlation of seeds": np.corrcoef(probability)[0, 1],
        "largest gap of starts": np.abs(gaps).max(),
    }
    return pd.DataFrame([row])


def tabulate_calibration() -> pd.DataFrame:
    rows = []
    for truth in TRUE_HYPERPARAMETERS:
        conditions = {
            "alpha and beta": truth,
            "segments": {"segments": SEGMENT_COUNT},
            "nothing": {},
        }
        for condition, settings in conditions.items():
            rows.append(
                truth
                | {"told": condition}
                | measure_calibration(CORPUS_COUNT, truth, settings, CHAIN_COUNT)
            )
    return pd.DataFrame(rows)


def main(data_directory: Path) -> None:
    print(format_markdown_table(measure_stability(data_directory)), flush=True)
    print(format_markdown_table(tabulate_calibration()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
