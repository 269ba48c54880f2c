"""Sides in speech: team debates, presidential debates, and meetings without sides.

python benchmarks/subgroups_speech.py DATA_DIRECTORY [TEAMS_CSV]

DATA_DIRECTORY is as for sits.datasets.catalogue.load. TEAMS_CSV has a row per turn: conversation,
speaker, text, and team (empty for the moderator and the audience). In order of their names, the
debates at even indices were used for tuning, and those at odd indices are held out.
"""

import sys
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd

from sits.datasets.catalogue import load
from sits.evaluation.bootstrap import select_held_out
from sits.evaluation.subgroups import compute_cluster_metrics
from sits.subgroups.detect import detect_subgroups

CONFIDENT = 0.9


def iterate_halves(table):
    """Yield the tuning and the held-out rows of `table`, which is indexed by conversation."""
    names = sorted(table.index.unique())
    yield "tuning", table.loc[names[::2]]
    yield "held out", table.loc[names[1::2]]


def cut_turn_order(turns):
    """The baseline: a maximum cut of who follows whom, without the moderator and minor speakers."""
    words = turns["text"].str.split().str.len().groupby(turns["speaker"]).sum()
    names = words.index[words >= 0.04 * words.sum()].difference([turns["speaker"].mode()[0]])
    counts = np.zeros((len(names), len(names)))
    for first, second in pairwise(
        names.get_indexer(turns["speaker"][turns["speaker"].isin(names)])
    ):
        counts[first, second] += first != second
    counts += counts.T
    residuals = counts - np.outer(counts.sum(axis=0), counts.sum(axis=0)) / counts.sum()
    cuts = product((1, 2), repeat=len(names))
    return pd.Series(
        max(cuts, key=lambda cut: residuals[np.not_equal.outer(cut, cut)].sum()), names
    )


def score_team_debate(rows, turns):
    debaters = rows[rows["team"] != ""]
    baseline = cut_turn_order(turns).reindex(debaters["speaker"], fill_value=0)
    return {
        "adjusted_rand": compute_cluster_metrics(debaters["team"], debaters["group"])[
            "adjusted_rand"
        ],
        "with_others": compute_cluster_metrics(rows["team"], rows["group"])["adjusted_rand"],
        "max_cut": compute_cluster_metrics(debaters["team"], baseline)["adjusted_rand"],
        "confidence": rows["confidence"][rows["group"] > 0].mean(),
    }


def select_free_discussion(turns):
    """Return the middle third of each debate's turns, which has no statements in a fixed order."""
    grouped = turns.groupby("conversation")
    return turns[(grouped.cumcount() / grouped["text"].transform("size")).between(1 / 3, 2 / 3)]


def report_teams(title, turns):
    predicted = detect_subgroups(turns.drop(columns="team"))
    predicted = predicted.merge(turns[["conversation", "speaker", "team"]].drop_duplicates())
    scores = {
        name: score_team_debate(rows, turns[turns["conversation"] == name])
        for name, rows in predicted.groupby("conversation")
    }
    for half, table in iterate_halves(pd.DataFrame(scores).T):
        is_exact, is_confident = table["adjusted_rand"] == 1, table["confidence"] >= CONFIDENT
        print(
            f"{title}, {half}: {is_exact.sum()} of {len(table)} exact; "
            f"{(is_confident & ~is_exact).sum()} of {is_confident.sum()} confident ones wrong; "
            f"means {table.mean().round(3).to_dict()}"
        )


def report_presidential_debates(data_directory):
    debates = load("debates", data_directory)
    predicted = detect_subgroups(debates.utterances).merge(debates.speakers[["speaker", "party"]])
    candidates = predicted[predicted["party"].isin(["Democratic", "Republican"])]
    groups = candidates.pivot_table("group", "conversation", "party", aggfunc="first").dropna()
    for half, table in iterate_halves(groups):
        is_assigned, is_same = (table > 0).all(axis=1), table.nunique(axis=1) == 1
        print(
            f"Presidential debates, {half}: apart in {(is_assigned & ~is_same).sum()} and on one "
            f"side in {(is_assigned & is_same).sum()} of {len(table)}"
        )


def report_meetings(data_directory):
    ami = load("ami", data_directory)
    held_out = select_held_out(ami.influencers)["conversation"]
    predicted = detect_subgroups(ami.utterances[ami.utterances["conversation"].isin(held_out)])
    is_split = predicted.groupby("conversation")["sides"].first() > 1
    print(f"AMI, held out: {is_split.sum()} of {len(is_split)} meetings are split")


if __name__ == "__main__":
    if sys.argv[2:]:
        team_turns = pd.read_csv(sys.argv[2], keep_default_na=False)
        report_teams("Teams", team_turns)
        report_teams("Teams, free discussion only", select_free_discussion(team_turns))
    report_presidential_debates(Path(sys.argv[1]))
    report_meetings(Path(sys.argv[1]))
