"""`sits read`, and the options of every command that reads transcripts."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sits.core.errors import InputError

if TYPE_CHECKING:
    from sits.transcripts.reading import Reading


def _create_option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Speakers = Annotated[Path | None, _create_option("A speaker sheet to honour.", "FILE")]
Columns = Annotated[
    list[str] | None,
    _create_option("Which column is which, as in text=Words or conversation=Date.", "ROLE=NAME"),
]
Exclude = Annotated[
    list[str] | None, _create_option("Skip files or directories like this.", "PATTERN")
]
Encoding = Annotated[
    str | None, _create_option("Of text that is not Unicode or Windows-1252.", "NAME")
]
SplitAtBreaks = Annotated[
    bool,
    _create_option("A new conversation after each (COMMERCIAL BREAK).", None, "--split-at-breaks"),
]
Labels = Annotated[list[str] | None, _create_option("Take this as a speaker's label.", "TEXT")]
NotLabels = Annotated[list[str] | None, _create_option("Take this as speech, not a label.", "TEXT")]


def parse_read_options(
    speakers: Path | None,
    column: list[str] | None,
    exclude: list[str] | None,
    encoding: str | None,
    split_at_breaks: bool,
    label: list[str] | None,
    not_label: list[str] | None,
) -> dict[str, Any]:
    """Return the fields of `ReadSettings` that the options set, validated."""
    from sits.core.validation import validate_settings
    from sits.transcripts.settings import ReadSettings

    if malformed := [pair for pair in column or [] if "=" not in pair]:
        raise InputError(
            f"--column {malformed[0]}: write ROLE=NAME, as in --column text={malformed[0]}"
        )
    options: dict[str, Any] = {
        "speakers": speakers,
        "columns": dict(pair.split("=", 1) for pair in column or []),
        "exclude": exclude,
        "encoding": encoding,
        "split_at_breaks": split_at_breaks,
        "labels": label,
        "not_labels": not_label,
    }
    options = {name: value for name, value in options.items() if value}
    validate_settings(ReadSettings, options)
    return options


def read_and_summarise(paths: list[Path], options: dict[str, Any]) -> Reading:
    """Read the files, and print a summary to stderr."""
    from sits.transcripts.reading import read_transcripts
    from sits.transcripts.settings import ReadSettings
    from sits.transcripts.summary import format_reading_summary

    reading = read_transcripts(paths, ReadSettings(**options))
    print(format_reading_summary(reading, show_examples=True), file=sys.stderr)
    return reading


def show_utterances(
    paths: Annotated[list[Path], typer.Argument(help="Files or directories.", metavar="PATH...")],
    speakers: Speakers = None,
    write_speakers: Annotated[
        Path | None, _create_option("Write a new speaker sheet, for you to edit.", "FILE")
    ] = None,
    column: Columns = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    split_at_breaks: SplitAtBreaks = False,
    label: Labels = None,
    not_label: NotLabels = None,
    left_out: Annotated[
        bool,
        _create_option("Print the lines left out in place of the utterances.", None, "--left-out"),
    ] = False,
    output: Annotated[
        Path | None,
        _create_option(
            "Write to a new .parquet (text unaltered) or .csv file, not stdout.", "FILE"
        ),
    ] = None,
) -> None:
    """Show what is understood: the utterances as CSV on stdout, a summary on stderr."""
    from sits.tables import write_csv, write_parquet
    from sits.transcripts.sheet import write_sheet

    options = parse_read_options(
        speakers, column, exclude, encoding, split_at_breaks, label, not_label
    )
    if output and output.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--output {output}: name a file that ends in .parquet or .csv.")
    if output and output.exists():
        raise InputError(f"--output {output}: exists, and is never overwritten. Name a new file.")
    reading = read_and_summarise(paths, options)
    if write_speakers:
        write_sheet(reading.speakers, write_speakers)
    table = reading.left_out if left_out else reading.utterances
    if output and output.suffix.lower() == ".parquet":
        write_parquet(table, output)
    else:
        write_csv(table.drop(columns="word_times", errors="ignore"), output or sys.stdout)
