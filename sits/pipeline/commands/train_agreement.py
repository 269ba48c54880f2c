"""Train the shipped agreement models."""

from pathlib import Path

import pandas as pd

from sits.agreement.models.networks import get_model_file_name
from sits.agreement.models.stance import STANCE_FILE_NAME
from sits.agreement.train import train_networks, train_stance_model


def run(output_directory: Path, mrda: Path, moderated: list[Path], tables: dict[str, Path]) -> None:
    """Without labelled reply `tables`, only the two networks are trained."""
    meetings = pd.read_parquet(mrda)
    for is_timed in (True, False):
        train_networks(meetings, is_timed).save(output_directory / get_model_file_name(is_timed))
    if tables:
        corpora = dict(zip(["debates", "primaries", "committees"], moderated, strict=True))
        utterances = {name: pd.read_parquet(path) for name, path in corpora.items()}
        model = train_stance_model(meetings, utterances, tables, output_directory)
        model.save(output_directory / STANCE_FILE_NAME)
