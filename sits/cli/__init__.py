"""The command line: a module per command, each of which imports its work only when called."""

import sys

from sits.core.errors import InputError


def main() -> None:
    from sits.cli.app import app

    try:
        app(prog_name="sits")
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        prefix = f"{error.filename}: " if error.filename else ""
        sys.exit(
            f"{prefix}{error.strerror or error}. Check the path, its permissions and the disk."
        )
