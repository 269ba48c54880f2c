"""Tag agreement and disagreement."""

from pathlib import Path

import pandas as pd

from sits.analysis import stages
from sits.pipeline.artifacts import load_participants, save_tables


def run(output_directory: Path, utterances: Path, metadata: Path) -> None:
    tags = stages.tag_agreement(pd.read_parquet(utterances), load_participants(metadata))
    save_tables(output_directory, {"agreement": tags})
