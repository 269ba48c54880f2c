"""Pool one run's chains, and write its tables, figures and report."""

from pathlib import Path

from sits.analysis import stages
from sits.issues.settings import IssueSettings
from sits.pipeline.artifacts import load_optional_table, load_participants
from sits.pipeline.fits import load_fit
from sits.pipeline.reporting import write_results
from sits.regression.settings import RegressionSettings


def run(
    output_directory: Path,
    corpus: Path,
    chains: list[Path],
    metadata: Path,
    agreement: Path | None,
    subgroups: Path | None,
    sensitivity: Path | None,
    threads: int,
    title: str,
    issues: IssueSettings,
    regressions: dict[str, RegressionSettings],
    versions: dict[str, str],
) -> None:
    result = stages.pool_chains(
        *load_fit(corpus, chains),
        load_optional_table(agreement),
        participants=load_participants(metadata),
        issues=issues,
        regressions=regressions,
    )
    sides = load_optional_table(subgroups)
    write_results(
        output_directory, result, metadata, sides, sensitivity, title, versions, core_count=threads
    )
