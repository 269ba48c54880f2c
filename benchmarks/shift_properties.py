"""Properties of the default model: independence, effect sizes, coverage, levels and training.

python benchmarks/shift_properties.py DATA_DIRECTORY LABELLED_DIRECTORY [MEASUREMENT...]

dyad_shifts.csv is model-labelled. A language model read the first 40 dyads of two sources, without
knowing the jumps or any prediction, and listed the turns that open a new main topic.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sits
from sits.evaluation.adaptation import train_shift_model
from sits.evaluation.segmentation import score_turns
from sits.evaluation.shift_corpora import LabelledTurns, load_genre
from sits.evaluation.splicing import place_jumps, splice_dyads

type Loader = Callable[..., LabelledTurns]
MEASURES = ["average_precision", "count_ratio", "misattribution", "pk"]
MIN_DYAD_WORDS = 20  # Per turn
DYAD_LABELS_PATH = Path(__file__).with_name("dyad_shifts.csv")


def fit_default(turns: pd.DataFrame, shift_model: Path | None = None, **settings):
    corpus = sits.prepare(turns, shift_model=shift_model)
    return sits.fit(corpus, chains=4, progress=False, agreement=None, **settings)


def score_default(genre: LabelledTurns, **settings) -> dict:
    turns = fit_default(genre.turns, **settings).turns
    return score_turns(turns, genre.boundaries).loc[0, MEASURES].astype(float).to_dict()


def measure_independence(load: Loader) -> Iterator[dict]:
    """Each conversation alone, against the same among the others."""
    for name in ("committees", "lex"):
        genre = load(name).select("test")
        pooled = fit_default(genre.turns).turns
        factors, correlations = [], []
        for _, together in pooled.groupby("conversation"):
            alone = fit_default(together).turns["shift_probability"].to_numpy()[1:]
            among = together["shift_probability"].to_numpy()[1:]
            factors.append(max(alone.sum() / among.sum(), among.sum() / alone.sum()))
            correlations.append(np.corrcoef(alone, among)[0, 1])
        yield {"genre": name, "factor": np.mean(factors), "correlation": np.mean(correlations)}


def measure_effects(load: Loader) -> Iterator[dict]:
    """Dyads of 30 turns with 1 or 6 jumps; and dyads whose speakers jump at planted rates."""
    reading = pd.read_csv(DYAD_LABELS_PATH, dtype={"turns": str}, keep_default_na=False)
    for name in ("lex", "committees", "optech", "debates", "ami"):
        source, rng = load(name).select("test"), np.random.default_rng(0)
        jumps = [place_jumps(30, count, rng) for count in [1, 6] * 40]
        dyads = splice_dyads(source, jumps, MIN_DYAD_WORDS, rng)
        turns = fit_default(dyads.turns).turns
        counts = turns.groupby("conversation", sort=False)["shift_probability"].sum() - 1
        row = {"source": name, "1 jump": counts[::2].mean(), "6 jumps": counts[1::2].mean()}
        row["difference"] = row["6 jumps"] - row["1 jump"]
        labelled = dyads.shifts.groupby("conversation", sort=False).size()
        row["labelled difference"] = labelled[1::2].mean() - labelled[::2].mean()
        read = reading["turns"][reading["source"] == name].str.split().map(len)
        row["reader's difference"] = read[1::2].mean() - read[::2].mean()
        rates = rng.uniform(1 / 30, 1 / 4, (60, 2))
        jumps = [rng.random(30) < np.resize(pair, 30) for pair in rates]
        speakers = fit_default(splice_dyads(source, jumps, MIN_DYAD_WORDS, rng).turns).speakers
        names = [f"dyad{index} {side}" for index in range(len(rates)) for side in "AB"]
        low, high = (
            speakers.set_index("speaker").loc[names, ["tendency_low", "tendency_high"]].T.values
        )
        row["coverage"] = np.mean((low <= rates.ravel()) & (rates.ravel() <= high))
        yield row | {"width": np.mean(high - low)}


def measure_levels(load: Loader) -> Iterator[dict]:
    """`auto` and `finer` against AMI's main topics and sub-topics."""
    for fine in (False, True):
        for granularity in ("auto", "finer"):
            scores = score_default(load("ami", fine=fine).select("test"), granularity=granularity)
            yield {"sub-topics": fine, "granularity": granularity, **scores}


def measure_training(load: Loader) -> Iterator[dict]:
    """Train on the first four conversations, and score the others."""
    for name in ("lex", "icsi"):
        genre = load(name)
        names = sorted(genre.turns["conversation"].unique())
        training, rest = (genre.select_conversations(part) for part in (names[:4], names[4:]))
        yield {"genre": name, "model": "packaged", **score_default(rest)}
        labels = training.boundaries  # ICSI's labels name turns, and lex's also sentences
        if name == "lex":
            labels = labels.merge(training.shifts, how="left")
        start = time.process_time()
        result = train_shift_model(training.turns, labels)
        seconds = time.process_time() - start
        with tempfile.TemporaryDirectory() as directory:
            result.save(path := Path(directory, "model.npz"))
            scores = score_default(rest, shift_model=path)
        yield {"genre": name, "model": "adapted", **scores, "CPU seconds": seconds}


MEASUREMENTS = {
    "independence": measure_independence,
    "effects": measure_effects,
    "levels": measure_levels,
    "training": measure_training,
}

if __name__ == "__main__":
    data, labelled, *chosen = sys.argv[1:]
    loader = partial(load_genre, data_directory=Path(data), labelled_directory=Path(labelled))
    for measurement in chosen or MEASUREMENTS:
        table = pd.DataFrame(MEASUREMENTS[measurement](loader))
        print(f"\n{measurement}\n{table.round(3).to_string(index=False)}", flush=True)
