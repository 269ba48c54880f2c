"""Estimate over all shards of one run, and write its tables, figures and report."""

from itertools import starmap
from pathlib import Path

from sits.issues.definition import IssueDefinition
from sits.issues.settings import IssueSettings
from sits.pipeline.artifacts import load_participants, load_tables
from sits.pipeline.fits import load_fit, match_chains
from sits.pipeline.reporting import write_results
from sits.regression.settings import RegressionSettings
from sits.report.excerpt import Excerpt
from sits.shards.draws import join_shards
from sits.shards.result import CombinedResult
from sits.shards.summaries import ShardSummaries

MAX_EMBEDDED_TURNS = 50_000  # Of the first shard, in report.html


def run(
    output_directory: Path,
    corpora: list[Path],
    chains: list[Path],
    summaries: list[Path],
    definition: Path,
    metadata: Path,
    sensitivity: Path | None,
    title: str,
    issues: IssueSettings,
    regressions: dict[str, RegressionSettings],
    versions: dict[str, str],
) -> None:
    shards = ShardSummaries([path.parent for path in summaries])
    result = CombinedResult(
        join_shards(starmap(load_fit, match_chains(corpora, chains))),
        shards,
        IssueDefinition(**load_tables(definition.parent)),
        load_participants(metadata),
        issues,
        regressions,
    )
    write_results(
        output_directory,
        result,
        metadata,
        shards.read_optional_table("subgroups"),
        sensitivity,
        title,
        versions,
        len(summaries),
        excerpt=_build_excerpt(result, ShardSummaries(shards.directories[:1])),
        batches=result.get_batch_readers(),
    )


def _build_excerpt(result: CombinedResult, first_shard: ShardSummaries) -> Excerpt:
    turns = first_shard.read_table("turns").head(MAX_EMBEDDED_TURNS)
    agreement = first_shard.read_optional_table("agreement")
    return Excerpt(turns, result.segments, agreement, result.agenda.segment_issues)
