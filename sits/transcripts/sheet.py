"""The speaker sheet: user-defined names, aliases and attributes, which override the reader."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.tables import write_csv
from sits.tables.grid import normalize_column_name, read_table
from sits.transcripts.speakers.names import make_word_set, parse_name

FORMAT_VERSION = 1
OWN_COLUMNS = ("speaker", "aliases", "conversation", "leave_out", "format_version")
_TRUE_VALUES = make_word_set("yes y true 1 x ja oui sí si wahr vrai")
_FALSE_VALUES = make_word_set("no n false 0 nein non falsch faux") | {""}
_COLUMN_ALIASES = {"alias": "aliases", "conversations": "conversation", "exclude": "leave_out"}


def _split_cell(cell: str) -> list[str]:
    items = next(csv.reader([cell.replace("\n", ";")], delimiter=";", skipinitialspace=True), [])
    return [item.strip() for item in items if item.strip()]


def _join_cell(items: list[str]) -> str:
    escaped = (item.replace('"', '""') for item in items)
    return "; ".join(f'"{item}"' if ";" in item or '"' in item else item for item in escaped)


@dataclass(frozen=True, slots=True)
class SheetEntry:
    line: int
    speaker: str
    aliases: tuple[str, ...]
    leave_out: bool
    is_global: bool  # applies to every conversation


class SpeakerSheet:
    def __init__(self, path: Path) -> None:
        self.path = path
        known_columns = {*OWN_COLUMNS, "role", "party", *_COLUMN_ALIASES}
        frame = read_table(path, ["speaker"]).rename(
            columns=lambda name: (
                _COLUMN_ALIASES.get(key, key)
                if (key := normalize_column_name(name)) in known_columns
                else name
            )
        )
        if frame.columns.has_duplicates:
            raise InputError(f"{path}: two columns have one meaning. Remove or rename one.")
        self.attributes: dict[str, dict[str, str]] = defaultdict(dict)
        self.columns = [name for name in frame.columns if name and name not in OWN_COLUMNS]
        self.entries: list[SheetEntry] = []
        # By field, name and conversation. "" is any conversation, and "*" holds the patterns.
        self._index: dict[tuple[str, str, str], list[tuple[str, SheetEntry]]] = defaultdict(list)
        for line, row in zip(frame.index, frame.to_dict("records"), strict=True):
            self._add_row(line, {str(name): value for name, value in row.items()})

    def _add_row(self, line: int, row: dict[str, str]) -> None:
        location, speaker = f"{self.path}, line {line}", row["speaker"]
        if (version := row.get("format_version", "")) not in ("", str(FORMAT_VERSION)):
            raise InputError(
                f"{location}: format version {version}, but this sits reads version "
                f"{FORMAT_VERSION}. Upgrade sits, or put {FORMAT_VERSION} back."
            )
        if (leave_out := row.get("leave_out", "").casefold()) not in _TRUE_VALUES | _FALSE_VALUES:
            raise InputError(
                f"{location}: leave_out is '{leave_out}'. Write yes, or leave it empty."
            )
        if not speaker:
            raise InputError(f"{location}: the speaker is empty. Give a name or delete the row.")
        entry = SheetEntry(
            line,
            speaker,
            tuple(_split_cell(row.get("aliases", ""))),
            leave_out in _TRUE_VALUES,
            not row.get("conversation"),
        )
        self.entries.append(entry)
        names = [("alias", alias) for alias in entry.aliases]
        for field, name in [*names, ("speaker", speaker)]:
            for pattern in _split_cell(row.get("conversation", "")) or [""]:
                for key in {pattern, "*"} if "*" in pattern else {pattern}:
                    self._index[field, name, key].append((pattern, entry))
                    self._index[f"{field} in any case", name.casefold(), key].append(
                        (pattern, entry)
                    )
        for column in self.columns:
            if row[column] and (
                (first := self.attributes[speaker].setdefault(column, row[column])) != row[column]
            ):
                raise InputError(
                    f"{location}: {speaker} has {column} '{row[column]}' here and '{first}' above. "
                    "Keep one, or give two people two names. For an attribute that varies by "
                    "conversation, use a participant sheet (--participants)."
                )

    def find_entry(
        self,
        conversation: str,
        label: str,
        speaker: str,
        episode: str,
        ignored: SheetEntry | None = None,
    ) -> SheetEntry | None:
        """Return the row for `label`, or else for the `speaker` that it was merged into.

        A row for `conversation` takes precedence over a global row, and an alias over a speaker
        name. `episode` is the conversation's name before it was split at commercial breaks.
        The row `ignored` is not considered.
        """
        for name, ignore_case in ((label, False), (speaker, False), (label, True), (speaker, True)):
            for key in (conversation, episode, "*", ""):
                for field in ("alias", "speaker"):
                    index = (
                        (f"{field} in any case", name.casefold()) if ignore_case else (field, name)
                    )
                    entries = [
                        entry
                        for pattern, entry in self._index.get((*index, key), ())
                        if entry is not ignored
                        and (key != "*" or fnmatchcase(conversation, pattern.replace("[", "[[]")))
                    ]
                    if len({entry.speaker for entry in entries}) > 1 and not ignore_case:
                        raise InputError(
                            f"{self.path}, lines {entries[0].line} and {entries[-1].line}: "
                            f"'{name}' belongs to two speakers. Keep it in one row, or fill in "
                            "each row's conversation."
                        )
                    if entries:
                        return max(entries, key=lambda entry: entry.leave_out)
        return None


def build_sheet(speakers: dict[tuple[str, str], str], sheet: SpeakerSheet | None) -> pd.DataFrame:
    """Build a sheet that reproduces `speakers` when it is read again.

    Parameters
    ----------
    speakers : dict
        The speaker for each (conversation, label).
    sheet : SpeakerSheet or None
        The user's sheet, whose attributes are copied.

    Returns
    -------
    DataFrame
        A row per speaker.
    """
    aliases: dict[str, dict[str, None]] = defaultdict(dict)
    conversations: dict[str, dict[str, None]] = defaultdict(dict)
    speakers_by_label = defaultdict(set)
    for (conversation, label), speaker in speakers.items():
        aliases[speaker][label] = conversations[speaker][conversation] = None
        speakers_by_label[label].add(speaker)
    rows = []
    for speaker, labels in aliases.items():
        # An alias that is someone else's in one of this speaker's conversations cannot be listed.
        shared = [label for label in labels if len(speakers_by_label[label]) > 1]
        conflicting = {
            label
            for label in shared
            if any(speakers.get((c, label), speaker) != speaker for c in conversations[speaker])
        }
        is_local = shared or any(
            parse_name(label).kind in ("conversation", "file") for label in labels
        )
        rows.append(
            {
                "speaker": speaker,
                "aliases": _join_cell([label for label in labels if label not in conflicting]),
                "conversation": _join_cell(list(conversations[speaker])) if is_local else "",
                **dict.fromkeys(["role", "party", *(sheet.columns if sheet else [])], ""),
                **(sheet.attributes.get(speaker, {}) if sheet else {}),
                "leave_out": "",
                "format_version": FORMAT_VERSION,
            }
        )
    return pd.DataFrame(rows)


def write_sheet(speakers: pd.DataFrame, path: Path) -> None:
    """Write the sheet `speakers` to `path`; raise `InputError` if `path` exists."""
    if path.exists():
        raise InputError(
            f"{path}: exists, and a speaker sheet is never overwritten. "
            "Use it with --speakers, or name a new file."
        )
    write_csv(speakers, path, bom=True)
