"""`sits train`: adapting the shift model to a user's labels."""

from pathlib import Path
from typing import Annotated

import typer

from sits.cli.paths import ResultDirectory, validate_output_file
from sits.cli.validate import BoundariesOption, MarksOption, SheetsOption
from sits.core.errors import InputError


def train_model(
    directory: ResultDirectory,
    out: Annotated[Path, typer.Option(help="The .npz file to write. It must not exist yet.")],
    sheet: SheetsOption = None,
    boundaries: BoundariesOption = None,
    marks: MarksOption = None,
) -> None:
    """Adapt the shift model to labelled turns, for use as `sits analyze --shift-model`."""
    from sits.evaluation.adaptation import train_shift_model
    from sits.evaluation.captions import CAPTIONS
    from sits.evaluation.validation import (
        read_prepare_settings,
        read_training_labels,
        read_turn_index,
        read_turns,
    )
    from sits.report.formats import format_for_print, format_markdown_table

    if not (sheet or boundaries or marks):
        raise InputError("Nothing to train on. Give --sheet, --boundaries or --marks.")
    validate_output_file(out, ".npz")
    turns = read_turns(directory)
    labels, notes = read_training_labels(
        turns, sheet or (), boundaries, marks, read_turn_index(directory)
    )
    for note in notes:
        typer.echo(note, err=True)
    result = train_shift_model(turns, labels, read_prepare_settings(directory))
    typer.echo(result.message)
    if result.is_adapted:
        result.save(out)
        typer.echo(f"\n{format_markdown_table(format_for_print(result.scores))}")
        typer.echo(
            f"{CAPTIONS['training']}\n\nWrote {out}. Analyse again with --shift-model {out}."
        )
