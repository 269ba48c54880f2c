"""Accuracy of the agreement tagger on debates and on forum corpora left out of training.

python benchmarks/agreement_transfer.py CORPORA [--labelled DIRECTORY] [--posts FILE] [--sides FILE]

CORPORA is the directory of the public corpora; `debates` and `primaries` are fetched if absent.
DIRECTORY holds the files in TABLE_FILES and teams_iq2.csv.gz. With --posts and --sides, the tags
of forum replies are also compared with their authors' sides.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sits.agreement.batches import iterate_batches
from sits.agreement.features.encoding import hash_text
from sits.agreement.labelled import (
    FORUM_CORPORA,
    match_turn_labels,
    read_reply_pairs,
    read_turn_labels,
)
from sits.agreement.models.networks import load_packaged_networks
from sits.agreement.models.stance import load_packaged_stance_model
from sits.agreement.predict import predict_tags
from sits.agreement.tagging import tag_agreement
from sits.agreement.tags import AGREE, DISAGREE, OTHER
from sits.agreement.train import fit_reply_model
from sits.datasets.catalogue import download, load
from sits.evaluation.bootstrap import bootstrap_mean, bootstrap_statistic
from sits.tables.grid import read_table
from sits.transcripts.reading import read_transcripts

TABLE_FILES = {
    "ami": "agreement_ami.csv.gz",
    "iac": "agreement_iac.csv.gz",
    "reddit": "agreement_reddit.csv.gz",
    "delidata": "deliberation_delidata.csv.gz",
}


def join_labels(file_name: str, tags: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the model-labelled turns of `file_name` with their predictions."""
    labels, joined = read_turn_labels(file_name), []
    for corpus, table in tags.items():
        matched = match_turn_labels(labels[labels["corpus"] == corpus], table)
        joined.append(matched.join(table.drop(columns=["conversation", "turn"]), on="row"))
    turns = pd.concat(joined, ignore_index=True)
    print(f"\n{file_name}: {len(turns)} of {len(labels)} turns")
    return turns


def format_rate(is_hit: pd.Series, turns: pd.DataFrame) -> str:
    return f"{bootstrap_mean(is_hit, turns['conversation'][is_hit.index]):.2f} (n={len(is_hit)})"


def evaluate_stances(tags: dict[str, pd.DataFrame]) -> None:
    turns = join_labels("debates_agreement.csv", tags)
    # These labels count an answer of yes or no as agreement or disagreement.
    folded = turns["answer"].map({"yes": "agree", "no": "disagree"}).fillna(turns["label"])
    is_unseen = ~turns["conversation"].isin(
        read_turn_labels("moderated_stances.csv")["conversation"]
    )
    for name, labels in {
        "answers included": folded,
        "answers included, debates without training turns": folded[is_unseen],
        "answers counted as misses": turns["label"],
    }.items():
        for label in ("agree", "disagree"):
            expected, predicted = turns["stance"][labels.index] == label, labels == label
            f1 = 2 * (expected & predicted).sum() / (expected.sum() + predicted.sum())
            print(
                f"{name}, {label}: precision {format_rate(expected[predicted], turns)},"
                f" recall {format_rate(predicted[expected], turns)}, F1 {f1:.2f}"
            )


def evaluate_targets(tags: dict[str, pd.DataFrame]) -> None:
    turns = join_labels("debates_targets.csv", tags)
    for label, rows in [("all", turns), *turns.groupby("label")]:
        print(
            f"{label}: target {format_rate(rows['addressee'] == rows['target'], turns)},"
            f" label {format_rate(rows['label'] == rows['stance'], turns)}"
        )


def compute_calibration_error(probabilities: np.ndarray, outcomes: np.ndarray) -> float:
    """Return the expected calibration error over ten bins of equal width."""
    residuals = np.bincount((probabilities * 10).astype(int), outcomes - probabilities)
    return np.abs(residuals).sum() / len(outcomes)


def format_auc(outcomes: np.ndarray, scores: np.ndarray) -> str:
    def compute_auc(rows: np.ndarray) -> float:
        positive, negative = scores[rows][outcomes[rows]], scores[rows][~outcomes[rows]]
        ranks = rankdata(np.r_[positive, negative])[: len(positive)]
        return (ranks.mean() - (len(positive) + 1) / 2) / len(negative)

    return f"{bootstrap_statistic(compute_auc, len(scores)):.3f}"


def evaluate_forums(tables: dict[str, Path]) -> None:
    pairs = read_reply_pairs(tables)
    for corpus in FORUM_CORPORA:
        reply_model = fit_reply_model(pairs[pairs["corpus"] != corpus])
        model = replace(load_packaged_stance_model(), reply=reply_model)
        # Features and hyperparameters were chosen on the pairs whose parent has an even hash.
        test = pairs[(pairs["corpus"] == corpus) & (pairs["parent"].map(hash_text) % 2 == 1)]
        posts = pd.DataFrame(
            {
                "conversation": np.repeat(np.arange(len(test)), 2),
                "speaker": ["A", "B"] * len(test),
                "text": test[["parent", "reply"]].to_numpy().ravel(),
                "id": ["a", "b"] * len(test),
                "reply_to": ["", "a"] * len(test),
            }
        )
        tags = test["tag"].to_numpy()
        is_polar = tags != OTHER
        print(f"\n{corpus}, left out: {len(test)} pairs, {is_polar.sum()} not neutral")
        for name, table in {"with": posts, "without": posts.drop(columns="reply_to")}.items():
            (batch,) = iterate_batches(table)
            predictions = predict_tags(batch, load_packaged_networks(False), model)
            probabilities = predictions.probabilities * (
                1 - predictions.answer_probabilities[:, None]
            )
            p_agree, p_disagree = probabilities[1::2, [AGREE, DISAGREE]].T
            auc = format_auc(tags[is_polar] == AGREE, (p_agree - p_disagree)[is_polar])
            print(
                f"{name} reply_to: AUC of p_agree - p_disagree {auc}; calibration error"
                f" {compute_calibration_error(p_agree, tags == AGREE):.2f} (agree),"
                f" {compute_calibration_error(p_disagree, tags == DISAGREE):.2f} (disagree)"
            )


def evaluate_sides(posts: Path, sides: Path) -> None:
    """Print how often a reply's author and addressee are on the same side, by the reply's label."""
    side = read_table(sides).set_index(["conversation", "speaker"])["side"]
    replies = tag_agreement(read_transcripts([posts]).utterances)
    own, other = (
        side.reindex(pd.MultiIndex.from_frame(replies[["conversation", person]])).to_numpy()
        for person in ("speaker", "addressee")
    )
    replies = replies.assign(is_same_side=own == other)[pd.notna(own) & pd.notna(other)]
    for label, rows in replies.groupby("label"):
        share = bootstrap_mean(rows["is_same_side"], rows["conversation"])
        print(f"{label}: {len(rows):,} replies, same side {share:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--labelled", type=Path, help="directory of the labelled tables")
    parser.add_argument("--posts", type=Path, help="forum posts with id and reply_to")
    parser.add_argument("--sides", type=Path, help="table whose IAC threads training omits")
    arguments = parser.parse_args()
    tags = {}
    for name in ("debates", "primaries"):
        download(name, arguments.corpora)
        tags[name] = tag_agreement(load(name, arguments.corpora).utterances)
    evaluate_stances(tags)
    if arguments.labelled:
        tags["iq2"] = tag_agreement(pd.read_csv(arguments.labelled / "teams_iq2.csv.gz"))
    evaluate_targets(tags)
    if arguments.posts and arguments.sides:
        evaluate_sides(arguments.posts, arguments.sides)
    if arguments.labelled:
        tables = {name: arguments.labelled / file for name, file in TABLE_FILES.items()}
        evaluate_forums(tables | ({"excluded_threads": arguments.sides} if arguments.sides else {}))


if __name__ == "__main__":
    main()
