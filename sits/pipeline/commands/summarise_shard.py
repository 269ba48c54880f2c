"""Pool one shard's chains, and compute the tables that need its text."""

from pathlib import Path

from sits.analysis import stages
from sits.issues.definition import IssueDefinition
from sits.pipeline.artifacts import load_optional_table, load_participants, load_tables, save_tables
from sits.pipeline.fits import load_fit
from sits.shards.summaries import summarise_shard


def run(
    output_directory: Path,
    corpus: Path,
    chains: list[Path],
    metadata: Path,
    agreement: Path | None,
    subgroups: Path | None,
    definition: Path,
) -> None:
    result = stages.pool_chains(
        *load_fit(corpus, chains),
        load_optional_table(agreement),
        participants=load_participants(metadata),
    )
    issues = IssueDefinition(**load_tables(definition.parent))
    save_tables(output_directory, summarise_shard(result, issues, load_optional_table(subgroups)))
