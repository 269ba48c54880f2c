"""The working directory: its paths, its lock, and the records and statuses that jobs write."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sits.core.errors import InputError

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT_VERSION = 1
WORK = Path("results/work")
DOWNLOADS = WORK / "downloads"
LOGS = WORK / "logs"
SCRATCH = WORK / ".scratch"  # JOB/ATTEMPT/ holds partial output; JOB/ holds the checkpoint
STATUS = WORK / ".status"  # A file per job of the current run, for the progress display
RECORD = ".job.json"  # In each output directory: the job's description and output checksums
SHEET = "speaker_sheet.csv"  # The one published file that users are meant to edit


def read_checksums(output_directory: Path) -> dict[str, str]:
    """Return the SHA-256 of each file that a finished job wrote, by relative path."""
    try:
        return json.loads((output_directory / RECORD).read_bytes())["checksums"]
    except (OSError, ValueError, KeyError) as error:
        raise create_corruption_error(output_directory) from error


def find_output_directory(path: Path) -> Path:
    """Return the output directory of the job that wrote `path`."""
    return next((parent for parent in path.parents if (parent / RECORD).exists()), path.parent)


def create_corruption_error(directory: Path) -> InputError:
    return InputError(
        f"{directory.resolve()}: changed or damaged since sits wrote it. "
        "Delete this directory and run again."
    )


def read_statuses(workdir: Path = Path()) -> list[dict[str, Any]]:
    """Return each job's `command`, `dataset` and `progress` (0 to 1).

    A finished job adds `cpu_seconds` and `peak_mb`, and a failed one `error`.
    """
    statuses = []
    for path in sorted((workdir / STATUS).glob("*.json")):
        with suppress(OSError, ValueError):  # The job is rewriting the file
            statuses.append(json.loads(path.read_bytes()))
    return statuses


def acquire_lock(path: Path, *, wait: bool) -> BaseFileLock:
    """Lock `path` until it is released or the process ends, so a crash needs no unlocking."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        message = f"Another run is in progress in {path.parent.resolve()}."
        if not wait:
            raise InputError(f"{message} Wait for it to end, then run again.") from None
        print(f"{message} Waiting for it to end.", file=sys.stderr, flush=True)
        lock.acquire()
    return lock


def begin_run(workdir: Path = Path(), *, wait: bool = False) -> BaseFileLock:
    """Lock `workdir`, and remove the statuses and partial outputs of earlier runs."""
    lock = acquire_lock(workdir / WORK / "lock", wait=wait)
    for leftover in [workdir / STATUS, *(workdir / SCRATCH).glob("*/*/")]:
        shutil.rmtree(leftover, ignore_errors=True)
    return lock
