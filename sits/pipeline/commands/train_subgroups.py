"""Train the shipped exchange weights on the tuning half of the labelled threads."""

from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.evaluation.subgroups import split_tuning_and_test
from sits.pipeline.artifacts import load_tables
from sits.subgroups.train import train_exchange_weights


def run(output_directory: Path, utterances: Path | None, metadata: Path | None) -> None:
    if not (utterances and metadata):
        raise InputError("Training needs labelled threads. Set `forums` in config/paper.yaml.")
    table, sides = pd.read_parquet(utterances), load_tables(metadata)["sides"]
    is_tuning = table["conversation"].isin(split_tuning_and_test(sides["conversation"])[0])
    train_exchange_weights(table[is_tuning], sides, output_directory / "exchange_weights.json")
