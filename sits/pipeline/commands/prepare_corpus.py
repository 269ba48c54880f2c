"""Tokenise the utterances, and compute the evidence for shifts."""

from pathlib import Path

import pandas as pd

from sits.analysis import stages
from sits.corpus.settings import PrepareSettings
from sits.pipeline.artifacts import load_source


def run(
    output_directory: Path,
    utterances: Path,
    metadata: Path,
    model: Path | None,
    settings: PrepareSettings,
) -> None:
    settings = settings.model_copy(update={"shift_model": model or settings.shift_model})
    former_names = load_source(metadata).get("former_names")
    stages.prepare_corpus(pd.read_parquet(utterances), settings, former_names).save(
        output_directory
    )
