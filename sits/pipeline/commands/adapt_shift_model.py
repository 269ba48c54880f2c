"""Adapt the shift model to a data set's own labels."""

from pathlib import Path

import pandas as pd

from sits.corpus.settings import PrepareSettings
from sits.evaluation.adaptation import train_shift_model
from sits.evaluation.validation import read_training_labels
from sits.pipeline.artifacts import load_tables
from sits.pipeline.config import TrainingLabels
from sits.tables import write_csv
from sits.transcripts.turns import merge_into_turns


def run(
    output_directory: Path,
    utterances: Path,
    metadata: Path,
    labels: TrainingLabels,
    settings: PrepareSettings,
) -> None:
    turns = merge_into_turns(pd.read_parquet(utterances))
    turn_index = load_tables(metadata).get("turn_index")
    table, notes = read_training_labels(
        turns, labels.sheets, labels.boundaries, labels.marks, turn_index
    )
    result = train_shift_model(turns, table, settings)
    result.save(output_directory / "shift_model.npz")
    write_csv(result.scores, output_directory / "scores.csv")
    (output_directory / "summary.txt").write_text("\n".join([*notes, result.message, ""]), "utf-8")
