"""The input files of one run, with zip archives expanded, and the limit on their utterances."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from sits.core.errors import InputError
from sits.io.text import (
    MAX_BYTES,
    check_archive,
    decompress_gzip,
    get_suffix,
    read_bytes,
    translate_parser_errors,
)
from sits.transcripts.listing import MAX_FILES, get_natural_sort_key, is_excluded, is_hidden
from sits.transcripts.transcript import UnreadableFileError, describe_problem

MAX_UTTERANCES = 5_000_000
_MIN_UTTERANCE_BYTES = 4  # `A:a` and a line break
_LINE_BREAK = re.compile(rb"[^\r\n\0]\0?[\r\n]")
_LABELLED_LINE = re.compile(rb"[:\t](?!\d)[^\r\n]*")
_SPEAKER_FIELD = re.compile(rb'"(?:speaker|author|user)\w{0,6}" ?:')
_CHUNK_BYTES = 2**22


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file on disk or a member of a zip archive."""

    name: str  # relative to the inputs' common directory
    path: Path  # for messages; a member's path continues that of its archive
    size: int  # bytes
    load: Callable[[], bytes]
    is_explicit: bool = False  # named by the user rather than found in a directory
    is_member: bool = False


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> bytes:
    with translate_parser_errors(path, "member of a zip archive"):
        data = archive.read(member)
    return decompress_gzip(path, data)


def _raise_unreadable(message: str) -> bytes:
    raise UnreadableFileError(message)


def expand_archive(file: InputFile, exclude: Sequence[str]) -> Iterator[InputFile | None]:
    """Yield `file`, or its members if it is a zip archive, and None for each excluded member.

    Nothing is extracted to disk. The size limit of one file applies to all members together.
    """
    if get_suffix(file.path) != ".zip":
        yield file
        return
    try:
        data = file.load()
        check_archive(file.path, data)
    except InputError as error:
        load = partial(_raise_unreadable, describe_problem(file.path, error))
        yield InputFile(file.name, file.path, 0, load, is_member=True)
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = {
        tuple(
            part
            for part in PurePosixPath(m.filename.replace("\\", "/")).parts
            if part not in ("/", "..")
        ): m
        for m in archive.infolist()
        if not m.filename.endswith("/")
    }
    if len(members) > MAX_FILES:
        raise InputError(f"{file.path}: more than {MAX_FILES:,} files. Unpack a part of it.")
    for parts in sorted(members, key=lambda parts: list(map(get_natural_sort_key, parts))):
        name, path = "/".join([file.name, *parts]), file.path.joinpath(*parts)
        if not parts or any(map(is_hidden, parts)):
            continue
        if is_excluded(name, exclude) or is_excluded("/".join(parts), exclude):
            yield None
        else:
            load = partial(_read_member, archive, members[parts], path)
            yield InputFile(name, path, members[parts].file_size, load, is_member=True)


def _count_matches(pattern: re.Pattern[bytes], data: bytes) -> int:
    """Count in chunks to bound memory; each ends at a line break, so that no match is split."""
    count = start = 0
    while start < len(data):
        line_break = _LINE_BREAK.search(data, start + _CHUNK_BYTES)
        end = line_break.end() if line_break else len(data)
        count += len(pattern.findall(data, start, end))
        start = end
    return count


def _estimate_utterance_count(suffix: str, data: bytes) -> int:
    """Estimate the number of utterances in a text file without parsing it."""
    if suffix == ".json":
        return _count_matches(_SPEAKER_FIELD, data)
    if b"-->" in data[:2000] and suffix not in (".md", ".html", ".htm"):
        return data.count(b"-->")
    if suffix == ".csv" and b'"' in data:  # a quoted cell may span lines
        csv.field_size_limit(MAX_BYTES)
        rows = csv.reader(io.TextIOWrapper(io.BytesIO(data), "latin-1", newline=""))
        return sum(1 for _ in islice(filter(any, rows), MAX_UTTERANCES + 2)) - 1
    if suffix in (".csv", ".tsv", ".tab", ".jsonl", ".ndjson"):
        return _count_matches(_LINE_BREAK, data) - (suffix not in (".jsonl", ".ndjson"))
    label_count = _count_matches(_LABELLED_LINE, data)
    # Without colons, a name has its own line above the text.
    return (
        label_count
        if label_count > data.count(b"\n") / 50
        else _count_matches(_LINE_BREAK, data) // 2
    )


def check_utterance_count(path: Path, count: int) -> None:
    """Raise `InputError` if `count`, the total up to the file `path`, exceeds `MAX_UTTERANCES`."""
    if count > MAX_UTTERANCES:
        raise InputError(
            f"{path}: past {MAX_UTTERANCES:,} utterances in all, the limit for one run. "
            "Read fewer or smaller files."
        )


def check_input_size(files: list[InputFile]) -> None:
    """Refuse text files with more than `MAX_UTTERANCES` in all, before any of them is parsed."""
    suffixes = {
        "",
        ".txt",
        ".md",
        ".csv",
        ".tsv",
        ".tab",
        ".json",
        ".jsonl",
        ".ndjson",
        ".vtt",
        ".srt",
    }
    files = [file for file in files if get_suffix(file.path) in suffixes and file.size <= MAX_BYTES]
    sizes = (MAX_BYTES if file.path.suffix.lower() == ".gz" else file.size for file in files)
    if sum(sizes) < _MIN_UTTERANCE_BYTES * MAX_UTTERANCES:
        return
    count = 0
    for file in files:
        with suppress(InputError, csv.Error):  # reported when the file is parsed
            count += _estimate_utterance_count(get_suffix(file.path), file.load())
        check_utterance_count(file.path, count)


def open_file(name: str, path: Path, is_explicit: bool) -> InputFile:
    """Return the `InputFile` for `path` on disk, without reading it."""
    return InputFile(name, path, path.stat().st_size, partial(read_bytes, path), is_explicit)
