"""`sits example`: something to try the tool on."""

from pathlib import Path
from typing import Annotated

import typer

from sits.core.errors import InputError
from sits.core.paths import ROOT, get_resource_path


def write_example(
    directory: Annotated[Path, typer.Argument(help="A new or empty directory.")],
) -> None:
    """Write out the example's transcripts and a starter config."""
    import shlex
    import shutil

    if directory.exists() and any(directory.iterdir()):
        raise InputError(f"{directory}: is not empty. Name a new directory.")
    shutil.copytree(
        get_resource_path("example"), directory, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    shutil.copyfile(ROOT / "config" / "starter.yaml", directory / "config.yaml")
    print(f"Wrote the example. To analyse it:\n  cd {shlex.quote(str(directory))}")
    print("  sits analyze transcripts --out results --config config.yaml")
