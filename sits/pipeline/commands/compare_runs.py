"""Concatenate the speaker and score tables of a data set's runs."""

from pathlib import Path

import pandas as pd

from sits.tables import read_csv, write_csv


def run(output_directory: Path, speakers: list[Path]) -> None:
    directories = {path.parents[1].name: path.parent for path in speakers}  # RUN/FINGERPRINT/
    for name in ["speakers.csv", *(path.name for path in speakers[0].parent.glob("scores_*.csv"))]:
        tables = {run: read_csv(directory / name) for run, directory in directories.items()}
        write_csv(pd.concat(tables, names=["run"]).reset_index("run"), output_directory / name)
