"""`sits analyze`: from transcripts to a report."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sits.cli import read, study


def analyze_transcripts(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or directories.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")],
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings, as YAML.")] = None,
    model: Annotated[str | None, Option(help="ensemble (default), p-sits, np-sits, ...")] = None,
    granularity: Annotated[
        str | None, Option(help="finest, finer, auto (default), coarser or coarsest.")
    ] = None,
    segments: Annotated[
        float | None, Option(help="Topical segments per conversation, if you know.")
    ] = None,
    topics: Annotated[int | None, Option(help="Number of topics (default 25).")] = None,
    iterations: Annotated[int | None, Option(help="Sweeps per chain or restart.")] = None,
    chains: Annotated[int | None, Option(help="Number of chains (default 10).")] = None,
    seed: Annotated[int | None, Option(help="Fixes every number (default 1).")] = None,
    language: Annotated[str | None, Option(help="Of the transcripts (default en).")] = None,
    shift_model: Annotated[Path | None, Option(help="A model from `sits train`.")] = None,
    encoder: Annotated[
        str | None, Option(help="For word vectors: a hub name or directory.")
    ] = None,
    speakers: read.Speakers = None,
    conversations: study.ConversationSheet = None,
    participants: study.ParticipantSheet = None,
    issues: Annotated[int | None, Option(help="Number of issues (default: by size).")] = None,
    codebook: Annotated[Path | None, Option(help="Your own issues: name, description.")] = None,
    issue_sheet: Annotated[Path | None, Option(help="An edited copy of issue_sheet.csv.")] = None,
    column: read.Columns = None,
    exclude: read.Exclude = None,
    encoding: read.Encoding = None,
    split_at_breaks: read.SplitAtBreaks = False,
    label: read.Labels = None,
    not_label: read.NotLabels = None,
    sensitivity: Annotated[
        bool, Option("--sensitivity", help="Also show how the ranking moves with the settings.")
    ] = False,
    cores: Annotated[int | None, Option(min=1, help="Cores to use here (default all).")] = None,
    slurm: Annotated[bool, Option("--slurm", help="Submit the chains to SLURM.")] = False,
    account: Annotated[str | None, Option(help="The SLURM account.")] = None,
    partition: Annotated[str | None, Option(help="The SLURM partition.")] = None,
) -> None:
    """Analyse transcripts, and write tables, figures and report.html.

    Run it again after an edit or a crash: only what is missing or has changed is redone.
    """
    from sits.cli.display import ProgressDisplay, format_summary
    from sits.cli.options import Analysis
    from sits.pipeline.launch import ExecutionOptions, run_workflow

    changes = {
        "transcripts": paths,
        "out": out.resolve(),
        "chains": chains,
        "seed": seed,
        "sensitivity": sensitivity or None,
        "conversations": conversations,
        "participants": participants,
        "issues": {"count": issues, "codebook": codebook, "sheet": issue_sheet},
        "prepare": {"language": language, "shift_model": shift_model, "encoder": encoder},
        "read": read.parse_read_options(
            speakers, column, exclude, encoding, split_at_breaks, label, not_label
        ),
    }
    run = {
        "model": model,
        "granularity": granularity,
        "segments": segments,
        "topics": topics,
        "iterations": iterations,
    }
    options = ExecutionOptions(cores, slurm, account, partition)
    analysis = Analysis(config, changes, run)
    with ProgressDisplay(analysis.chain_count) as display:
        run_workflow(analysis.dataset, analysis.config, options, display.update)
    print(format_summary(out, analysis.dataset))
