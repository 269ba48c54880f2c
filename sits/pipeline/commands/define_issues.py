"""Define the issues of a sharded corpus on a sample of its conversations."""

from pathlib import Path

import pandas as pd

from sits.analysis import stages
from sits.corpus.settings import PrepareSettings
from sits.issues.definition import IssueDefinition
from sits.issues.settings import IssueSettings
from sits.pipeline.artifacts import load_source, save_tables


def run(
    output_directory: Path,
    utterances: Path,
    metadata: Path,
    prepare: PrepareSettings,
    issues: IssueSettings,
) -> None:
    former_names = load_source(metadata).get("former_names")
    table = pd.read_parquet(utterances)
    corpus = stages.prepare_corpus(table, prepare, former_names, with_evidence=False)
    save_tables(output_directory, vars(IssueDefinition.from_corpus(corpus, issues)))
