"""`sits regress` and `sits sample`, which work on a result directory and run no chain."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sits.cli.paths import ResultDirectory, validate_output_directory, validate_output_file
from sits.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ConversationSheet = Annotated[
    Path | None, typer.Option(help="A table with conversation and any other columns.")
]
ParticipantSheet = Annotated[
    Path | None, typer.Option(help="A table with conversation, speaker and any other columns.")
]


def regress(
    directory: ResultDirectory,
    formula: Annotated[str, typer.Argument(help="Such as 'shift ~ party * treatment'.")],
    conversations: ConversationSheet = None,
    participants: ParticipantSheet = None,
    subset: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Keep only these turns. May be repeated."),
    ] = None,
    issue: Annotated[str | None, typer.Option(help="Restrict the outcome to this issue.")] = None,
    coding: Annotated[
        Path | None, typer.Option(help="A filled coding sheet, to correct the model's errors.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new directory for the table and the figure.")
    ] = None,
) -> None:
    """Regress topic shifts on the attributes of speakers and conversations."""
    from sits.core.validation import validate_settings
    from sits.evaluation.validation import read_result_table
    from sits.regression.model import needs_issues, regress_turns
    from sits.regression.settings import RegressionSettings
    from sits.regression.turn_draws import TurnDraws

    validate_output_directory(out)
    values: dict[str, list[str]] = {}
    for condition in subset or ():
        column, separator, value = condition.partition("=")
        if not separator:
            raise InputError(f"--subset {condition}: write COLUMN=VALUE, as in role=candidate.")
        values.setdefault(column.strip(), []).append(value.strip())
    settings = validate_settings(
        RegressionSettings, {"formula": formula, "subset": values, "issue": issue, "coding": coding}
    )
    turns, participant_table = _read_study(directory, conversations, participants)
    table = read_result_table(
        directory, "turn_draws.csv", ["conversation", "turn", "draw", "shift"]
    )
    turn_issues = None
    if needs_issues(settings):
        turn_issues = read_result_table(
            directory, "turn_issues.csv", ["issue", "name", "kind"], ["name"]
        )
    draws = TurnDraws.from_table(turns, table)
    regression = regress_turns(draws, participant_table, settings, turn_issues)
    typer.echo(regression)
    if out:
        from sits.report.coefficients import plot_coefficients
        from sits.report.formats import write_table
        from sits.report.style import apply_style, save_figure

        caption = " ".join([f"{formula}, with 90% intervals.", *regression.notes])
        write_table(regression.coefficients, out / "coefficients", caption)
        with apply_style():
            save_figure(plot_coefficients(regression.coefficients), out / "coefficients")


def sample(
    directory: ResultDirectory,
    out: Annotated[Path, typer.Option(help="The CSV file to write. It must not exist yet.")],
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Stratify by this column, such as role. May be repeated."
        ),
    ] = None,
    turns: Annotated[int, typer.Option(min=1, help="The number of turns to code.")] = 300,
    seed: Annotated[int, typer.Option(min=0, help="The random seed of the sample.")] = 1,
    conversations: ConversationSheet = None,
    participants: ParticipantSheet = None,
) -> None:
    """Export a blind coding sheet with equally many turns from each group, for `sits regress`."""
    from sits.regression.sampling import build_stratified_sheet
    from sits.tables import write_csv

    validate_output_file(out, ".csv")
    study = _read_study(directory, conversations, participants)
    sheet = build_stratified_sheet(*study, by or [], turns, seed)
    write_csv(sheet, out, bom=True)
    typer.echo(
        f"Wrote {len(sheet):,} turns to {out}. In new_topic, write 1 where text opens a new topic "
        "after its context and 0 where it does not. Then give it to `sits regress` as --coding."
    )


def _read_study(
    directory: Path, conversations: Path | None, participants: Path | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the turns, and the stored participant table updated by the given sheets."""
    from sits.evaluation.validation import read_result_table, read_turns
    from sits.regression.covariates import KEYS, build_participant_table

    turns = read_turns(directory)
    stored = read_result_table(directory, "participants.csv", KEYS)
    # Read again as text, so that a code such as 007 stays what the sheet said.
    stored = read_result_table(directory, "participants.csv", KEYS, list(stored.columns))
    return turns, build_participant_table(
        turns, metadata=stored, conversations=conversations, participants=participants
    )
