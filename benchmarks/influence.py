"""The paired gain in AUC of the influence score over the share of words.

python benchmarks/influence.py DATA_DIRECTORY [DELIDATA_CSV] [--tuning]

DATA_DIRECTORY is as for sits.datasets.catalogue.load. DELIDATA_CSV has a row per message:
conversation, speaker, reply, and the speaker's initial and final answers. Without --tuning, the
held-out halves and all of GAP are scored.
"""

import argparse
from pathlib import Path

import pandas as pd

import sits
from sits.datasets.catalogue import load
from sits.evaluation.bootstrap import select_held_out
from sits.evaluation.influencers import Rankings

RANKINGS = ["influence", "influence_without_floor", "influence_beyond_talk", "turn_share"]


def read_delidata(path):
    """Return the messages, and the speakers whose initial answer another member changed to."""
    messages = pd.read_csv(path, keep_default_na=False).rename(columns={"reply": "text"})
    members = messages.drop_duplicates(["conversation", "speaker"])
    pairs = members.merge(members, on="conversation", suffixes=("", "_other"))
    is_adopted = (pairs["initial_other"] != pairs["initial"]) & (
        pairs["final_other"] == pairs["initial"]
    )
    influencers = pairs.loc[is_adopted, ["conversation", "speaker"]].drop_duplicates()
    held_out = sorted(messages["conversation"].unique())[1::2]
    is_held_out = influencers["conversation"].isin(held_out)
    return messages[["conversation", "speaker", "text"]], influencers, is_held_out


def iterate_datasets(arguments):
    """Yield the name, the utterances and the influencers of each part to score."""
    ami = load("ami", arguments.data_directory)
    is_held_out = ami.influencers.index.isin(select_held_out(ami.influencers).index)
    yield "AMI", ami.utterances, ami.influencers[is_held_out != arguments.tuning]
    if arguments.delidata:
        messages, influencers, is_held_out = read_delidata(arguments.delidata)
        yield "DeliData", messages, influencers[is_held_out != arguments.tuning]
    if not arguments.tuning:
        gap = load("gap", arguments.data_directory)
        yield "GAP", gap.utterances, gap.influencers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("delidata", type=Path, nargs="?")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--chains", type=int, default=10)
    arguments = parser.parse_args()
    print(f"| Data | Conversations | word_share | {' | '.join(RANKINGS)} |")
    for name, utterances, influencers in iterate_datasets(arguments):
        corpus = sits.prepare(
            utterances[utterances["conversation"].isin(influencers["conversation"])]
        )
        result = sits.fit(corpus, chains=arguments.chains, progress=False)
        rankings = Rankings(result.influence, influencers)
        gains = [rankings.estimate_lead([column], ["word_share"])["auc_roc"] for column in RANKINGS]
        baseline, count = rankings.score("word_share")[1], influencers["conversation"].nunique()
        cells = " | ".join(f"{gain:+.3f}" for gain in gains)
        print(f"| {name} | {count} | {baseline:.3f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
