"""The files of one run's result, sharded or not: tables, figures, report and provenance."""

from pathlib import Path
from typing import Any

import pandas as pd

from sits.analysis.provenance import describe_provenance, write_provenance
from sits.analysis.result import Result
from sits.evaluation.scoring import score_against_labels
from sits.pipeline.artifacts import load_source, load_tables
from sits.report.study import write_report
from sits.tables import read_csv


def write_results(
    output_directory: Path,
    result: Result,
    metadata: Path,
    subgroups: pd.DataFrame | None,
    sensitivity: Path | None,
    title: str,
    versions: dict[str, str],
    shard_count: int | None = None,
    **report_options: Any,
) -> None:
    """`metadata` is the reading job's directory; `report_options` go to `write_report`."""
    tables, source = load_tables(metadata), load_source(metadata)
    provenance = describe_provenance(result, title, source, versions)
    provenance |= {"shards": shard_count} if shard_count else {}
    write_report(
        output_directory,
        result,
        sheet=tables.get("speakers"),
        files=tables.get("files"),
        provenance=provenance,
        subgroups=subgroups,
        notes=source.get("notes", []),
        scores=score_against_labels(tables, result, lambda: result.influence, subgroups),
        sensitivity=read_csv(sensitivity) if sensitivity else None,
        **report_options,
    )
    write_provenance(
        output_directory, result, provenance, source.get("warnings", []), tables.get("turn_index")
    )
