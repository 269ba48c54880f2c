"""Score the issues against topic codes and headings, and time the study tables.

Usage: python benchmarks/issue_agreement.py DOWNLOAD_DIRECTORY

Each corpus is fitted whole, without labels, and scored on the series at odd indices. The constants
of sits.issues were chosen on the others.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import sits
from sits.core.paths import get_resource_path
from sits.datasets import catalogue
from sits.datasets.debates import read_line_codes
from sits.evaluation.bootstrap import select_held_out
from sits.evaluation.shift_corpora import load_genre, read_debate_segments
from sits.issues.agenda import Agenda
from sits.issues.settings import IssueSettings
from sits.regression.covariates import build_participant_table
from sits.regression.model import fit_regression
from sits.regression.settings import RegressionSettings
from sits.regression.tendencies import ConversationTendencies
from sits.regression.turn_draws import TURN_KEYS
from sits.tables import read_csv

CODEBOOK = get_resource_path("codebooks", "policy_agendas.csv")
SEEDS = range(1, 6)  # Scores are means over these


def read_main_codes(utterances):
    """Return each turn's most frequent topic code."""
    by_turn = read_line_codes(utterances).groupby(TURN_KEYS)["codes"].agg(" ".join).str.split()
    return by_turn.map(lambda turn_codes: int(max(turn_codes, key=turn_codes.count)))


def read_headings(utterances, directory):
    """Return the text of the QMSum heading that covers each turn."""
    paths = {path.stem: path for path in Path(directory).glob("*/QMSum/*/data/*/*/*.json")}
    headings = pd.Series(None, utterances.index, dtype=object)
    for conversation, rows in utterances.groupby("conversation").indices.items():
        for topic in json.loads(paths[conversation].read_bytes())["topic_list"]:
            for first, last in topic["relevant_text_span"]:
                headings.iloc[rows[int(first) : int(last) + 1]] = topic["topic"].lower().strip()
    return headings.groupby([utterances[key] for key in TURN_KEYS]).first()


def read_segment_codes(turns):
    """Return each turn's code: that of the labelled segments with most of its characters."""
    codes = []
    for name, rows in turns.groupby("conversation", sort=False):
        segments = read_debate_segments().query("conversation == @name", local_dict={"name": name})
        edges = np.r_[0, rows["text"].str.len().clip(lower=1).cumsum()]
        starts = edges[segments["turn"] - 1] + segments["shift_offset"]
        by_character = np.repeat(segments["code"].to_numpy(), np.diff(starts, append=edges[-1]))
        codes += [np.bincount(part).argmax() for part in np.split(by_character, edges[1:-1])]
    return codes


def score_test_debates(directory):
    """Print the scores of the issues and the pivots in the debates that tuned nothing."""
    corpus = sits.prepare(load_genre("debates", Path(directory), Path()).select("test").turns)
    pivots = read_debate_segments().query("kind == 'pivot'").set_index(TURN_KEYS).index
    codes, rows = read_segment_codes(corpus.turns), []
    for seed in SEEDS:
        turns = Agenda(fit_model(corpus, seed, 4)).turn_issues
        replies = turns[turns["kind"].isin(["answer", "pivot"])].set_index(TURN_KEYS)
        is_labelled, is_pivot = replies.index.isin(pivots), replies["kind"] == "pivot"
        rows.append(
            {
                "AMI of issue": adjusted_mutual_info_score(codes, turns["issue"]),
                "replies": len(replies),
                "labelled pivots": is_labelled.sum(),
                "pivot turns": is_pivot.sum(),
                "both": (is_pivot & is_labelled).sum(),
            }
        )
    means = pd.DataFrame(rows).mean().round(3).to_string()
    print("test debates", f"({len(codes):,} turns)", means, sep="\n", flush=True)


def fit_model(corpus, seed, chain_count):
    return sits.fit(corpus, seed=seed, chains=chain_count, restarts=1, progress=False)


def score_corpus(name, directory):
    """Print the held-out scores of one corpus."""
    dataset = catalogue.load(name, directory)
    corpus = sits.prepare(dataset.utterances)
    results = [fit_model(corpus, seed, 4) for seed in SEEDS]
    agendas = [Agenda(result) for result in results]
    result, (agenda, other_agenda) = results[0], agendas[:2]
    is_coded = name == "debates2008"
    labels = (
        read_main_codes(dataset.utterances)
        if is_coded
        else read_headings(dataset.utterances, directory)
    )
    turns = result.turns.assign(issue=agenda.turn_issues["issue"], kind=agenda.turn_issues["kind"])
    turns = turns.join(labels.rename("label"), on=TURN_KEYS).dropna(subset="label")
    is_held_out = turns["conversation"].isin(select_held_out(dataset.boundaries)["conversation"])
    scores = {
        f"AMI of issue, {half}": np.mean(
            [
                adjusted_mutual_info_score(rows["label"], each.turn_issues["issue"][rows.index])
                for each in agendas
            ]
        )
        for half, rows in (("held out", turns[is_held_out]), ("tuning", turns[~is_held_out]))
    }
    turns = turns[is_held_out]
    scores["issues"] = len(agenda.issues)
    scores["ARI between seeds"] = adjusted_rand_score(
        agenda.turn_issues["issue"], other_agenda.turn_issues["issue"]
    )
    if is_coded:
        issue = Agenda(result, IssueSettings(codebook=CODEBOOK)).turn_issues["issue"][turns.index]
        predicted = read_csv(CODEBOOK)["code"].to_numpy()[issue - 1]
        scores["codebook accuracy"] = (predicted == turns["label"]).mean()
        scores["commonest code"] = turns["label"].value_counts(normalize=True).max()
    print(
        name,
        f"({len(turns):,} turns)",
        pd.Series(scores).round(3).to_string(),
        sep="\n",
        flush=True,
    )


def time_debates(directory):
    """Print the CPU time of each table on the 40 presidential debates."""
    dataset = catalogue.load("debates", directory)
    result = fit_model(sits.prepare(dataset.utterances), 1, 4)
    participants = build_participant_table(result.turns, speakers=dataset.speakers)
    settings = RegressionSettings(formula="shift ~ role * position")
    for name, compute in {
        "regression": lambda: fit_regression(result, participants, settings),
        "issues": lambda: Agenda(result).tables,
        "tendencies by conversation": lambda: ConversationTendencies(result).table,
    }.items():
        start = time.process_time()
        compute()
        print(f"{name}: {time.process_time() - start:.1f} CPU seconds")


if __name__ == "__main__":
    for corpus_name in ("debates2008", "committees", "ami"):
        score_corpus(corpus_name, sys.argv[1])
    score_test_debates(sys.argv[1])
    time_debates(sys.argv[1])
