"""`sits subgroups`: who sides with whom."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sits.cli import read


def detect_subgroups(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or directories.")],
    method: Annotated[
        str | None,
        typer.Option(help="signed (default), or a condition of Dasigi et al.: sd+se+ia."),
    ] = None,
    max_sides: Annotated[int | None, typer.Option(help="Maximum sides per conversation.")] = None,
    link_people: Annotated[
        bool | None, typer.Option(help="Treat a name as one person in all conversations (default).")
    ] = None,
    background: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More text for the LDA of the ia methods.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same table.")] = None,
    speakers: read.Speakers = None,
    column: read.Columns = None,
    exclude: read.Exclude = None,
    encoding: read.Encoding = None,
    split_at_breaks: read.SplitAtBreaks = False,
    label: read.Labels = None,
    not_label: read.NotLabels = None,
) -> None:
    """Write each speaker's side in each English conversation or thread as CSV."""
    from sits.analysis import stages
    from sits.core.validation import validate_settings
    from sits.subgroups.settings import SubgroupSettings
    from sits.tables import write_csv

    options = read.parse_read_options(
        speakers, column, exclude, encoding, split_at_breaks, label, not_label
    )
    reading = read.read_and_summarise(paths, options)
    settings: dict[str, Any] = {
        "method": method,
        "max_sides": max_sides,
        "link_people": link_people,
        "background": background,
        "seed": seed,
    }
    settings = {name: value for name, value in settings.items() if value is not None}
    validated, participants = (
        validate_settings(SubgroupSettings, settings),
        stages.list_participants(reading),
    )
    write_csv(
        stages.detect_subgroups(reading.utterances, participants, "auto", validated), sys.stdout
    )
