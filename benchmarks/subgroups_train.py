"""Retrain the packaged exchange weights on the tuning half of labelled forum threads.

python benchmarks/subgroups_train.py POSTS SIDES
"""

import sys
from pathlib import Path

from sits.evaluation.subgroups import read_sides, split_tuning_and_test
from sits.subgroups.block_model.exchanges import WEIGHTS_PATH
from sits.subgroups.train import train_exchange_weights
from sits.transcripts.reading import read_transcripts

if __name__ == "__main__":
    utterances = read_transcripts([Path(sys.argv[1])]).utterances
    sides = read_sides(Path(sys.argv[2]), utterances)
    tuning, _ = split_tuning_and_test(sides["conversation"])
    is_tuning = utterances["conversation"].isin(tuning)
    summary = train_exchange_weights(utterances[is_tuning], sides, WEIGHTS_PATH)
    print(f"{summary.pair_count} pairs; cross-validated AUC {summary.auc:.3f}")
