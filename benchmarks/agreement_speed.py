"""CPU time of tagging: an hour of meeting, and synthetic corpora of 20,000 and 200,000 turns.

python benchmarks/agreement_speed.py CORPORA
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sits.agreement.features.language_models import LanguageModels
from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.maxent import Ranker, Tagger, TaggerInputs
from sits.agreement.settings import GalleySettings
from sits.agreement.spurts import build_timed_spurts
from sits.agreement.tagging import tag_agreement
from sits.datasets.catalogue import download, load
from sits.transcripts.turns import merge_into_turns


@contextmanager
def measure_cpu_time(name: str, divisor: float = 1) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name}: {(time.process_time() - start) / divisor:.2f} s", flush=True)


def main(corpora: Path) -> None:
    download("icsi-all", corpora)
    mrda = load("icsi-all", corpora).utterances
    meeting = mrda[mrda["conversation"] == mrda["conversation"].value_counts().idxmax()]
    hours = meeting["end"].max() / 3600
    with measure_cpu_time(
        "packaged model with its loading, per hour of the largest meeting", hours
    ):
        tag_agreement(meeting)

    train, settings = (
        LabelledSpurts.from_utterances(mrda[mrda["split"] == "val"]),
        GalleySettings(iterations=20),
    )
    ranker = Ranker.fit(train, settings)
    models = LanguageModels.fit(train.spurts.tokens, train.tags)
    tagger = Tagger.fit(TaggerInputs.for_training(train, ranker), train.tags, settings)
    with measure_cpu_time("Galley et al.'s models with a beam of 100, the same", hours):
        tagger.predict(TaggerInputs.for_prediction(build_timed_spurts(meeting)[0], ranker, models))

    turns, rng = merge_into_turns(mrda)[["text"]], np.random.default_rng(0)
    for size in (20_000, 200_000):
        synthetic = turns.sample(size, replace=True, random_state=0)
        synthetic["speaker"] = rng.integers(2567, size=size).astype(str)
        for shape, length in {"one conversation": size, "conversations of 5": 5}.items():
            synthetic["conversation"] = (np.arange(size) // length).astype(str)
            with measure_cpu_time(f"{size:,} turns by 2,567 speakers, {shape}"):
                tag_agreement(synthetic)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
