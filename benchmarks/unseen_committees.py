"""The default model against P-SITS, on committee sittings that played no part in its design.

python benchmarks/unseen_committees.py DIRECTORY SITTING.json...

The workflow's 24 sittings are downloaded into DIRECTORY. The others are files of QMSum's
data/Committee. Only they are scored, and no default may be chosen by their scores.

The test is the first comparison: all sittings fitted together, with the runs of config/paper.yaml,
and Pk with the count unknown, averaged over the seeds.
"""

import sys
from pathlib import Path

import pandas as pd

import sits
from sits.corpus.corpus import Corpus
from sits.datasets.catalogue import download, load
from sits.datasets.qmsum import read_sittings
from sits.evaluation.bootstrap import bootstrap_mean
from sits.evaluation.segmentation import Reference, predict_boundaries
from sits.report.formats import format_markdown_table

SEEDS = (1, 2, 3)
RUNS: dict[str, dict] = {
    "ensemble": {},
    "p-sits": {"model": "p-sits", "topics": 25, "iterations": 1000, "burn_in": 200, "lag": 20},
    "p-sits, 5,000 iterations": {"model": "p-sits", "topics": 25},
}


def compare_methods(corpus: Corpus, boundaries: pd.DataFrame) -> pd.DataFrame:
    """Return one row per method, with its Pk minus the ensemble's."""
    reference = Reference(corpus.turns, boundaries)
    scores = {
        name: [
            reference.score(predict_boundaries(sits.fit(corpus, seed=seed, progress=False, **run)))
            for seed in SEEDS
        ]
        for name, run in RUNS.items()
    } | {name: [frame] for name, frame in reference.score_baselines().items()}
    means = {name: sum(frames) / len(frames) for name, frames in scores.items()}
    rows = []
    for name, mean in means.items():
        pk_difference = mean["pk"] - means["ensemble"]["pk"]
        rows.append(
            {"method": name, **mean[["pk", "window_diff", "segments"]].mean()}
            | {
                "pk by seed": " ".join(f"{frame['pk'].mean():.3f}" for frame in scores[name]),
                "ensemble's lead": f"{bootstrap_mean(pk_difference):+.3f}",
                "sittings led": f"{(pk_difference > 0).sum()} of {len(pk_difference)}",
            }
        )
    return pd.DataFrame(rows)


def main(data_directory: Path, paths: list[Path]) -> None:
    download("committees", data_directory)
    seen = load("committees", data_directory).utterances
    seen_names = set(seen["conversation"])
    unseen, boundaries = read_sittings([path for path in paths if path.stem not in seen_names])
    combined = pd.concat([seen, unseen], ignore_index=True)
    for title, utterances in {"Fitted with the others": combined, "Fitted alone": unseen}.items():
        print(
            title,
            format_markdown_table(compare_methods(sits.prepare(utterances), boundaries)),
            sep="\n\n",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
