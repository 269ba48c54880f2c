"""The path arguments that several commands share, and the checks that protect existing files."""

from pathlib import Path
from typing import Annotated

import typer

from sits.core.errors import InputError

ResultDirectory = Annotated[
    Path, typer.Argument(metavar="DIR", help="The directory that `sits analyze --out` wrote.")
]


def validate_output_directory(path: Path | None) -> None:
    if path and path.exists() and (path.is_file() or any(path.iterdir())):
        raise InputError(f"{path}: exists already. Give --out a new or empty directory.")


def validate_output_file(path: Path, suffix: str) -> None:
    if path.exists() or path.suffix.lower() != suffix:
        raise InputError(f"{path}: give --out a name that ends in {suffix} and is not taken yet.")
