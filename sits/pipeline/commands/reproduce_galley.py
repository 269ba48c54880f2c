"""Compute the tables and claims of Galley et al. 2004 on MRDA."""

from pathlib import Path

import pandas as pd

from sits.agreement.settings import GalleySettings
from sits.reproduction.galley.results import build_galley_results


def run(output_directory: Path, utterances: Path, settings: GalleySettings) -> None:
    results = build_galley_results(pd.read_parquet(utterances), settings)
    results.save(output_directory / "results.json")
