"""Where the shipped files are: beside the package in a checkout, inside it in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Holds the Snakefile, workflow/, config/ and resources/.
ROOT = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parent


def get_resource_path(*parts: str) -> Path:
    """Return the path of a shipped file under resources/."""
    return ROOT.joinpath("resources", *parts)
