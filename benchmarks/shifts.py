"""Accuracy of the default model in every genre, beside release 0.1.0 and trivial baselines.

python benchmarks/shifts.py DATA_DIRECTORY LABELLED_DIRECTORY [GENRE...] [--encoder NAME]

Only conversations that the packaged model was not trained on are scored. shifts_0.1.0.csv holds
the output of `score_model` for release 0.1.0's default on the same conversations.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import sits
from sits.evaluation.attribution import ATTRIBUTION_MEASURES, score_attribution
from sits.evaluation.segmentation import Reference, score_turns
from sits.evaluation.shift_corpora import LabelledTurns, load_genre

GENRES = [
    "debates",
    "segments2008",
    "debates2008",
    "icsi",
    "lex",
    "committees",
    "ami",
    "optech",
    "tiage",
    "vcsum",
]
UNTRAINED_GENRES = ("icsi", "lex")  # Fitted whole; their validation halves helped set constants
SEED_COUNTS = {"segments2008": 5, "debates2008": 5, "icsi": 5}  # Scores are means over seeds
MEASURES = [*ATTRIBUTION_MEASURES, "pk"]
RELEASED_PATH = Path(__file__).with_name("shifts_0.1.0.csv")


def load_scored_part(name: str, data_directory: Path, labelled_directory: Path) -> LabelledTurns:
    genre = load_genre(name, data_directory, labelled_directory)
    return genre if name in UNTRAINED_GENRES else genre.select("test")


def score_model(turns: pd.DataFrame, genre: LabelledTurns) -> pd.DataFrame:
    """Return MEASURES for the model and the baselines of `score_turns`."""
    return score_turns(turns, genre.boundaries).set_index("method")[MEASURES]


def score_questioner(genre: LabelledTurns) -> dict[str, float]:
    """Score the rule that every question of a conversation's commonest questioner is a shift."""
    turns, reference = genre.turns, Reference(genre.turns, genre.boundaries)
    asks = turns["text"].str.contains("[?？]")
    questions = asks.groupby([turns["conversation"], turns["speaker"]]).transform("sum")
    predicted = asks & (questions == questions.groupby(turns["conversation"]).transform("max"))
    scored = np.flatnonzero(turns["turn"] > 1)
    scores = score_attribution(turns.iloc[scored], reference.scores[scored] == 1, predicted[scored])
    return scores | {"pk": reference.score(predicted.to_numpy())["pk"].mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("labelled_directory", type=Path)
    parser.add_argument("genres", nargs="*", default=GENRES)
    parser.add_argument("--encoder", help="A multilingual sentence encoder, for vcsum")
    arguments = parser.parse_args()
    released = pd.read_csv(RELEASED_PATH, index_col="genre")
    for name in arguments.genres:
        genre = load_scored_part(name, arguments.data_directory, arguments.labelled_directory)
        settings = {"language": "zh", "encoder": arguments.encoder} if name == "vcsum" else {}
        corpus = sits.prepare(genre.turns, **settings)
        fits = [
            sits.fit(corpus, seed=1 + index, progress=False, agreement=None).turns
            for index in range(SEED_COUNTS.get(name, 1))
        ]
        parts = {name: genre}
        if name in UNTRAINED_GENRES:
            parts[f"{name} test half"] = genre.select("test")
        for label, part in parts.items():
            keys = part.turns[["conversation", "turn"]]
            scores = pd.concat([score_model(turns.merge(keys), part) for turns in fits])
            table = scores.groupby("method", sort=False).mean()
            table.loc["release 0.1.0"] = released.loc[label]
            table.loc["commonest questioner"] = score_questioner(part)
            count = part.turns["conversation"].nunique()
            print(f"\n{label}: {count} conversations\n{table.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
