"""Expansion of input paths to files. Imports no pandas, so the Snakefile starts quickly."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from sits.core.errors import InputError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
MAX_FILES = 100_000
JAVA_SUFFIXES = (".words", ".authors", ".shows", ".voc", ".whois", ".text")


def normalize_paths(paths: Paths) -> list[Path]:
    """Return one path or an iterable of paths as a list, with `~` expanded."""
    input_paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(path).expanduser() for path in input_paths]


def get_natural_sort_key(name: str) -> tuple[list[str], str]:
    """Return a key that sorts the file name `meeting 2` before `meeting 10`."""
    parts = re.split(r"(\d+)", name.casefold())
    return [part.zfill(20) if part.isdigit() else part for part in parts], name


def is_hidden(name: str) -> bool:
    """Return whether the file `name` is hidden, a lock file of Word, or macOS metadata."""
    return name.startswith((".", "~$", "__MACOSX"))


def is_excluded(name: str, patterns: Iterable[str]) -> bool:
    """Return whether one of `patterns` matches the relative path `name` or a component of it."""
    return any(fnmatch(part, pattern) for pattern in patterns for part in (name, *name.split("/")))


def _is_result_directory(directory: Path) -> bool:
    """Recognize an output of sits, also after its `.sits/` cache has been deleted."""
    has_results = all((directory / name).is_file() for name in ("provenance.json", "report.html"))
    return has_results or any((directory / name).exists() for name in (".sits", ".sits-files.json"))


def _walk_directory(directory: Path, visited: set[Path]) -> Iterator[Path]:
    if directory.resolve() in visited:
        return
    visited.add(directory.resolve())
    try:
        entries = sorted(directory.iterdir(), key=lambda entry: get_natural_sort_key(entry.name))
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}. Check its permissions.") from error
    for entry in entries:
        if is_hidden(entry.name):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not _is_result_directory(entry):
            yield from _walk_directory(entry, visited)
        elif not entry.exists():
            raise InputError(f"{entry}: a broken symbolic link. Fix or remove the link.")


def list_files(paths: Paths) -> list[Path]:
    """List every file at or under `paths` once, in a platform-independent order.

    Parameters
    ----------
    paths : path or iterable of paths

    Returns
    -------
    list of Path

    Raises
    ------
    InputError
        If a path is missing, or there are no files or more than `MAX_FILES`.
    """
    files: dict[Path, Path] = {}
    visited: set[Path] = set()
    input_paths = normalize_paths(paths)
    for path in input_paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or directory. Check the path.")
        if path.is_dir():
            candidates: Iterable[Path] = _walk_directory(path, visited)
        elif path.suffix in JAVA_SUFFIXES:
            candidates = [path, *filter(Path.exists, map(path.with_suffix, JAVA_SUFFIXES))]
        else:
            candidates = [path]
        for file in candidates:
            files.setdefault(file.resolve(), file)
            if len(files) > MAX_FILES:
                raise InputError(f"{path}: more than {MAX_FILES:,} files. Name a subdirectory.")
    if not files:
        raise InputError(
            f"{', '.join(map(str, input_paths)) or 'No path was given'}: no files here. "
            "Name a directory that contains transcripts."
        )
    return list(files.values())


def format_file_name(name: str) -> str:
    """Return `name` as valid Unicode; the file system may contain other bytes."""
    return os.fsencode(name).decode(errors="replace")


def name_files(paths: Paths) -> dict[str, Path]:
    """Return `list_files(paths)` by display name: the path below the files' common directory."""
    files = list_files(paths)
    absolute = [Path(os.path.normpath(path.absolute())) for path in files]
    root = os.path.commonpath([path.parent for path in absolute])
    named: dict[str, Path] = {}
    for path, absolute_path in zip(files, absolute, strict=True):
        name = format_file_name(absolute_path.relative_to(root).as_posix())
        named[f"{name} ({len(named)})" if name in named else name] = path
    return named
