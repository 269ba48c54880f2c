"""`sits sheet` and `sits validate`: checking an analysis against people's judgement."""

from pathlib import Path
from typing import Annotated

import typer

from sits.cli.paths import ResultDirectory, validate_output_directory, validate_output_file
from sits.core.errors import InputError

SheetsOption = Annotated[
    list[Path] | None, typer.Option(help="A filled-in coding sheet. Repeat it for each coder.")
]
BoundariesOption = Annotated[
    Path | None, typer.Option(help="A table of the turns that open topics: conversation, turn.")
]
MarksOption = Annotated[Path | None, typer.Option(help="The marks.csv that a report downloads.")]


def export_sheet(
    directory: ResultDirectory,
    out: Annotated[Path, typer.Option(help="The CSV file to write. It must not exist yet.")],
    turns: Annotated[int, typer.Option(min=2, help="At least this many turns to code.")] = 300,
    stretch: Annotated[int, typer.Option(min=4, help="The most turns in one stretch.")] = 60,
    seed: Annotated[int, typer.Option(min=0, help="Decides which stretches are drawn.")] = 1,
    names: Annotated[bool, typer.Option("--names", help="Show the speakers' names.")] = False,
) -> None:
    """Export a blind coding sheet: random stretches of turns, without what the model found."""
    from sits.evaluation.coding import build_coding_sheet
    from sits.evaluation.validation import read_turns
    from sits.tables import write_csv

    validate_output_file(out, ".csv")
    table = build_coding_sheet(read_turns(directory), turns, stretch, seed, names=names)
    write_csv(table, out, bom=True)
    typer.echo(
        f"Wrote {len(table):,} turns to {out}. In new_topic, write 1 where a turn opens a new topic"
        " and 0 where it does not. Then give the file to `sits validate` as --sheet."
    )


def validate_results(
    directory: ResultDirectory,
    sheet: SheetsOption = None,
    boundaries: BoundariesOption = None,
    marks: MarksOption = None,
    influencers: Annotated[
        Path | None, typer.Option(help="A table of the influencers: conversation, speaker.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new directory for the tables as CSV, Markdown and LaTeX.")
    ] = None,
) -> None:
    """Score an analysis against coding sheets, reference boundaries or influencer labels."""
    from sits.evaluation.captions import CAPTIONS
    from sits.evaluation.validation import validate_result_directory
    from sits.report.formats import format_for_print, format_markdown_table, write_table

    if not (sheet or boundaries or marks or influencers):
        raise InputError(
            "Nothing to score against. Give --sheet, --boundaries, --marks or --influencers."
        )
    validate_output_directory(out)
    tables, notes = validate_result_directory(
        directory, sheet or (), boundaries, influencers, marks
    )
    for note in notes:
        typer.echo(note, err=True)
    for name, table in tables.items():
        markdown = format_markdown_table(format_for_print(table))
        typer.echo(f"## {name.capitalize()}\n\n{markdown}\n{CAPTIONS[name]}\n")
        if out:
            write_table(table, out / name, CAPTIONS[name], printed=format_for_print(table))
