"""The data model that every format parser returns."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from pathlib import Path

Line = tuple[int, str]  # line number from 1, text
WordTimes = list[list[float]]  # [start, end] of each word, in seconds


class NotATranscriptError(Exception):
    """The file is not a transcript and is skipped. The message gives the reason."""


class UnreadableFileError(NotATranscriptError):
    """The file may be a transcript but cannot be parsed. It is skipped with a warning."""


class Reason(StrEnum):
    """Why text is left out."""

    PREAMBLE = "before the speech"
    APPENDIX = "after the speech"
    INSERTION = "inserted document"
    NO_SPEAKER = "no speaker"
    PAGE_LAYOUT = "page layout"
    HEADING = "heading"
    ANNOTATION = "annotation"
    HIDDEN = "deleted or hidden"
    NOTE = "note or text box"
    NOTICE = "notice or reaction"
    QUOTATION = "quoted message"
    DIRECT_MESSAGE = "direct message"
    SHEET = "leave_out"


Omission = tuple[int, str, Reason]  # line number, text, reason


@dataclass(slots=True)
class Utterance:
    speaker: str
    text: str
    line: int | None = None
    start: float | None = None  # seconds
    end: float | None = None
    conversation: str = ""  # empty: the file is the conversation
    id: str | None = None  # set for posts only
    reply_to: str | None = None
    word_times: WordTimes | None = None
    metadata: dict[str, str] | None = None  # a table's columns that have no role


@dataclass
class Document:
    """Text extracted from a container format, with the structure that plain text lacks."""

    text: str
    left_out: list[Omission] = field(default_factory=list)
    headings: set[int] = field(default_factory=set)  # line numbers of headings and menu links
    warnings: list[str] = field(default_factory=list)


@dataclass
class Transcript:
    format: str
    utterances: list[Utterance] = field(default_factory=list)
    left_out: list[Omission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how the file was read
    warnings: list[str] = field(default_factory=list)  # what the user should check
    page_starts: list[int] = field(default_factory=list)  # first line of each page after the first
    spans_directory: bool = False  # all such files of a directory are one conversation
    speaker_names: dict[str, str] = field(default_factory=dict)  # by user id, for other files too

    def omit(self, lines: Iterable[Line], reason: Reason) -> None:
        """Record the non-blank `lines` as left out for `reason`."""
        self.left_out += [(number, text.strip(), reason) for number, text in lines if text.strip()]

    def format_location(self, line_number: int) -> str:
        """Return `line 12`, or `line 12 (page 2)` if the file has pages."""
        page = bisect_right(self.page_starts, line_number) + 1
        return f"line {line_number}" + (f" (page {page})" if self.page_starts else "")


def number_lines(text: str) -> list[Line]:
    """Split `text` at LF, CR and CRLF into (line number from 1, text) pairs."""
    return list(enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1))


def format_examples(items: Iterable[object], max_count: int = 5) -> str:
    """Join the first `max_count` of `items`, each truncated, for a message."""
    first = [str(item)[:70] for item in islice(items, max_count + 1)]
    return ", ".join(first[:max_count]) + (", ..." if first[max_count:] else "")


def describe_problem(path: Path, error: Exception) -> str:
    """Return the message of `error` without `path`, which must not appear in shared outputs."""
    return str(error).removeprefix(str(path)).lstrip(":, ").replace(str(path.parent) + "/", "")
