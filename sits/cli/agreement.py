"""`sits agreement`: who agrees and disagrees with whom."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sits.cli import read


def tag_agreement(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or directories.")],
    speakers: read.Speakers = None,
    column: read.Columns = None,
    exclude: read.Exclude = None,
    encoding: read.Encoding = None,
    split_at_breaks: read.SplitAtBreaks = False,
    label: read.Labels = None,
    not_label: read.NotLabels = None,
) -> None:
    """Write whom each spurt of English speech answers, and whether it agrees, as CSV."""
    from sits.analysis import stages
    from sits.tables import write_csv

    options = read.parse_read_options(
        speakers, column, exclude, encoding, split_at_breaks, label, not_label
    )
    reading = read.read_and_summarise(paths, options)
    write_csv(
        stages.tag_agreement(reading.utterances, stages.list_participants(reading)), sys.stdout
    )
