"""JSON and JSON Lines: WhisperX and other recognisers, ConvoKit, and any list of records."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from sits.tables.grid import check_cell_count, normalize_column_name
from sits.transcripts.formats import slack
from sits.transcripts.formats.columns import DEFAULT_COLUMN_NAMES, get_expected_names
from sits.transcripts.formats.json_values import format_value, parse_json_values
from sits.transcripts.formats.speech_services import (
    WORD_TIMES_KEY,
    Record,
    group_words,
    inline_fragments,
    split_segment,
)
from sits.transcripts.formats.table import read_frame
from sits.transcripts.settings import ReadSettings
from sits.transcripts.transcript import NotATranscriptError, Reason, Transcript

# Record types of Telegram, Discord and Teams exports that nobody typed.
_NOTICE_TYPE = re.compile(
    r"service|system(?:_\w+)?|notice|reaction|\w+_(?:join|leave|change|created)|recipient_(?:add|remove)"
    r"|channel_pinned_message"
)
_MAX_DEPTH = 6
_LISTS = ("utterances", "segments", "audio_segments", "turns", "messages", "posts", "comments")
_REPLIES = ("replies", "children", "comments")
_SUBDIVISIONS = ("sections", "chapters", "pages")  # of one conversation
_BODIES = ("body", "selftext")
_TITLES = (*DEFAULT_COLUMN_NAMES["conversation"], "id", "title", "name")


class _RecordFinder:
    """Finds the records, however deep, that have a text and if possible a speaker."""

    def __init__(self, settings: ReadSettings) -> None:
        self.texts = get_expected_names(settings, "text") - {"words"}
        self.speakers = get_expected_names(settings, "speaker")
        self.reply_list_count = 0

    def _has_field(self, record: Record, names: set[str], types: Any) -> bool:
        return any(
            normalize_column_name(k) in names and isinstance(v, types) for k, v in record.items()
        )

    def _contains_records(self, value: Any, needs_speaker: bool) -> bool:
        return isinstance(value, list) and any(
            isinstance(item, dict)
            and self._has_field(item, self.texts, str)
            and (not needs_speaker or self._has_field(item, self.speakers, object))
            for item in value
        )

    def _is_conversation(self, item: Any) -> bool:
        """An object that holds turns, even if it has a name and a summary of its own."""
        return isinstance(item, dict) and any(
            self._contains_records(value, needs_speaker=True)
            for key, value in item.items()
            if key not in (*_REPLIES, "words", "attachments")
        )

    def _flatten_replies(self, records: list[Any]) -> Iterator[Record]:
        stack = [record for record in reversed(records) if isinstance(record, dict)]
        while stack:
            record = stack.pop()
            for key in _REPLIES:
                if self._contains_records(record.get(key), needs_speaker=True):
                    self.reply_list_count += 1
                    parent = record.setdefault("id", f"post {self.reply_list_count}")
                    for number, reply in reversed(list(enumerate(record.pop(key), 1))):
                        if isinstance(reply, dict):
                            stack.append({"id": f"{parent}.{number}", "reply_to": parent} | reply)
            yield record

    def find(
        self, value: Any, needs_speaker: bool, title: str = "", depth: int = 0
    ) -> Iterator[Record]:
        """Each list of records is a conversation, called after the object that holds it."""
        if self._contains_records(value, needs_speaker) and not all(
            map(self._is_conversation, value[:5])
        ):
            for record in self._flatten_replies(value):
                yield record | {"": title}
        elif isinstance(value, list) and depth < _MAX_DEPTH:
            for number, item in enumerate(value, 1):
                if isinstance(item, dict | list):
                    yield from self.find(
                        item, needs_speaker, f"{title} {number}".strip(), depth + 1
                    )
        elif isinstance(value, dict) and depth < _MAX_DEPTH:
            own_title = next(
                (value[k] for k in _TITLES if isinstance(value.get(k), str | int)), None
            )
            title = title if own_title is None else format_value(own_title)
            if any(
                self._contains_records(value.get(key), needs_speaker=True) for key in _REPLIES
            ) and (self._contains_records([value], needs_speaker=True)):  # a thread's opening post
                yield from self.find([value], needs_speaker, title, depth + 1)
                return
            # A recogniser gives the same speech several times: by segment, by word, by channel.
            for key in _LISTS:
                if records := list(self.find(value.get(key), needs_speaker, title, depth + 1)):
                    yield from records
                    return
            for key, item in value.items():
                if isinstance(item, dict | list) and key not in (*_LISTS, "words", "word_segments"):
                    for record in self.find(item, needs_speaker, title or key, depth + 1):
                        yield record | {"": title} if key in _SUBDIVISIONS else record


def _transpose_columns(value: Any) -> Any:
    """Records from a column per key, as pandas and R write a table."""
    if not (
        isinstance(value, dict) and {"speaker", "text"} <= set(map(normalize_column_name, value))
    ):
        return value
    columns = [list(c.values()) if isinstance(c, dict) else c for c in value.values()]
    if all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return [value]


def _normalize_keys(record: Record) -> Record:
    """One file may mix `reply-to` with `reply_to`, and a post's `text` with a comment's `body`."""
    normalized = {normalize_column_name(key): value for key, value in record.items()}
    if isinstance(meta := normalized.get("meta"), dict):  # ConvoKit
        scalars = {k: v for k, v in meta.items() if not isinstance(v, dict | list)}
        normalized |= {
            f"meta_{normalize_column_name(key)}": value for key, value in scalars.items()
        }
    if "text" not in normalized and (key := next(filter(normalized.__contains__, _BODIES), None)):
        normalized["text"] = normalized[key]
    return normalized


def _is_notice(record: Record) -> bool:
    kinds = (record.get(key) for key in ("type", "subtype", "message_type"))
    return any(
        isinstance(kind, str) and _NOTICE_TYPE.fullmatch(normalize_column_name(kind[:60]))
        for kind in kinds
    )


def _find_records(root: Any, settings: ReadSettings) -> list[Record]:
    """Return a record per utterance, with its conversation's title under the key ""."""
    is_service = isinstance(root, dict) and "results" in root
    if is_service and not settings.columns and (records := group_words(root)):
        return records
    inline_fragments(root)
    finder = _RecordFinder(settings)
    records = list(finder.find(root, needs_speaker=True))
    is_word_level = len(records) > 5 and not any(
        " " in str(r.get("text", " ")).strip() for r in records
    )
    if (not records or is_word_level) and (
        grouped := group_words({"items": root} if is_word_level else root)
    ):
        return grouped
    return [
        part
        for record in records or finder.find(root, needs_speaker=False)
        for part in split_segment(record)
    ]


def _resolve_speaker_ids(root: Any, frame: pd.DataFrame) -> None:
    """Replace speaker ids in `frame` by the names in `root["speakers"]`, if there are any."""
    people = root.get("speakers") if isinstance(root, dict) else None
    names = {
        format_value(
            next((person[key] for key in ("id", "speaker_id", "spkid") if key in person), None)
        ): name
        for person in (people if isinstance(people, list) else ())
        if isinstance(person, dict) and (name := format_value(person.get("name")))
    }
    names.pop("", None)
    if len(set(names.values())) == len(names):
        for column in frame.columns.intersection(["speaker", "speaker_id"]) if names else ():
            frame[column] = [names.get(value, value) for value in frame[column]]


def read_json(path: Path, text: str, settings: ReadSettings) -> Transcript:
    """Parse JSON or JSON Lines.

    Parameters
    ----------
    path : Path
        Used in error messages, and for the name of a Slack channel.
    text : str
    settings : ReadSettings

    Returns
    -------
    Transcript
        `line` is the line in JSON Lines, and otherwise the record's index from 1.
    """
    values = parse_json_values(path, text)
    is_json_lines = len(values) != 1
    root = [value for _, value in values] if is_json_lines else _transpose_columns(values[0][1])
    if slack.is_slack(root):
        return slack.read_slack(path, root, settings)
    if slack.is_user_list(root):
        return slack.read_users(root)
    records = _find_records(root, settings)
    if not records:
        raise NotATranscriptError(
            "no records with a speaker and a text. Name the fields with --column text=NAME"
        )
    lines = (
        [line for line, _ in values]
        if len(values) == len(records) > 1
        else range(1, len(records) + 1)
    )
    titles = [record.pop("", "") for record in records]
    word_times = [record.pop(WORD_TIMES_KEY, None) for record in records]
    records = [_normalize_keys(record) for record in records]
    fields = list(dict.fromkeys(key for record in records for key in record))
    check_cell_count(path, len(fields) * len(records))
    frame = pd.DataFrame(
        {
            key: [format_value(record.get(key)) for record in records]
            for key in fields
            if key != "words"
        },
        index=lines,
        dtype=str,
    )
    if len(set(titles)) > 1 and not {"conversation", "conversation_id"} & set(fields):
        frame["conversation"] = list(map(format_value, titles))
    if isinstance(root, dict) and "audio_duration" in root:  # AssemblyAI counts milliseconds
        frame = frame.rename(columns={"start": "start_ms", "end": "end_ms"})
    _resolve_speaker_ids(root, frame)
    is_notice = pd.Series(list(map(_is_notice, records)), index=frame.index)
    word_times = [times for times, skip in zip(word_times, is_notice, strict=True) if not skip]
    transcript = read_frame(
        path, frame[~is_notice], "JSON Lines" if is_json_lines else "JSON", settings, word_times
    )
    notices = frame[is_notice]
    transcript.omit(
        zip(notices.index, map(" ".join, notices.to_numpy()), strict=True), Reason.NOTICE
    )
    return transcript
