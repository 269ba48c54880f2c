"""Copying finished outputs to the user's output directory, never overwriting a user's file."""

import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from sits.core.errors import InputError
from sits.io.atomic import write_atomically, write_text
from sits.pipeline.fingerprints import hash_file
from sits.pipeline.workdir import FORMAT_VERSION, SHEET

MANIFEST = ".sits-files.json"
DEFAULT_TABLES = "turns speakers influence topics segments diagnostics draws agreement subgroups"


class OutputDirectory:
    """A directory of results. Its manifest has the checksums of the files that sits wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, KeyError):  # Then every file counts as the user's
            self.manifest = json.loads((path / MANIFEST).read_bytes())["files"]

    def _get_checksum(self, name: str) -> str | None:
        path = self.path / name
        return "directory" if path.is_dir() else hash_file(path) if path.exists() else None

    def is_user_modified(self, name: str) -> bool:
        return self._get_checksum(name) not in [None, *self.manifest.get(name, [])]

    def write_receipt(self, path: Path) -> None:
        write_text(path, json.dumps(self.manifest))

    def matches_receipt(self, path: Path) -> bool:
        """Return whether the files that were published when `path` was written are still intact."""
        is_listed = path.exists() and json.loads(path.read_bytes()) == self.manifest
        return is_listed and all([self._get_checksum(n)] == v for n, v in self.manifest.items())

    def find_receipt(self, directory: Path) -> Path:
        """Return the receipt under `directory` that matches the published files, else a new path.

        Requesting a new receipt makes Snakemake publish again, and planning deletes nothing.
        """
        receipts = (directory / str(attempt) / "receipt.json" for attempt in count())
        return next(path for path in receipts if not path.exists() or self.matches_receipt(path))

    def validate(self, transcripts: Sequence[Path], input_files: Iterable[Path]) -> None:
        """Raise `InputError` if publishing would mix with, or overwrite, the user's files."""
        directory = self.path.resolve()
        if directory in [path.resolve() for path in transcripts]:
            raise InputError(
                f"{directory}: holds the transcripts, so the results would be read as input. "
                "Choose another output directory; a subdirectory is allowed."
            )
        published = {directory / name for name in self.manifest if name != SHEET}
        if overwritten := [path for path in input_files if path.resolve() in published]:
            raise InputError(
                f"{overwritten[0]}: is an input, but this run would replace it. "
                "Copy it elsewhere, or choose another output directory."
            )
        tables = (f"{stem}.csv" for stem in DEFAULT_TABLES.split())
        self._raise_for_user_files({*self.manifest, "report.html", *tables})

    def _raise_for_user_files(self, names: Iterable[str]) -> None:
        if conflicts := sorted(filter(self.is_user_modified, set(names) - {SHEET})):
            raise InputError(
                f"{self.path.resolve()}: sits did not write {', '.join(conflicts)}, or it has been "
                "edited since, and will not overwrite it. Rename, move or delete it, and run again."
            )

    def sync_files(self, sources: dict[str, Path]) -> None:
        """Publish `sources` by relative name, and remove older results."""
        checksums = {name: hash_file(path) for name, path in sources.items()}
        if self.is_user_modified(SHEET):
            checksums.pop(SHEET, None)
        changed = [name for name in checksums if self._get_checksum(name) != checksums[name]]
        self._raise_for_user_files(changed)
        outdated = [n for n in self.manifest if n not in checksums and not self.is_user_modified(n)]
        # List both versions first, so that after a crash either one is recognised as ours.
        both = {name: [value, *self.manifest.get(name, [])] for name, value in checksums.items()}
        self._write_manifest(self.manifest | both)
        for name in outdated:
            (self.path / name).unlink(missing_ok=True)
            with suppress(OSError):  # A directory that is not empty stays
                for parent in Path(name).parents[:-1]:
                    (self.path / parent).rmdir()
        for name in changed:
            with write_atomically(self.path / name) as scratch:
                shutil.copyfile(sources[name], scratch)
        self._write_manifest({name: [checksum] for name, checksum in checksums.items()})

    def _write_manifest(self, files: dict[str, list[str]]) -> None:
        manifest = {"format_version": FORMAT_VERSION, "files": files}
        write_text(self.path / MANIFEST, json.dumps(manifest, indent=1, sort_keys=True))
        self.manifest = files
