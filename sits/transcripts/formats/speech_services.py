"""JSON of speech recognition services, in which words and speakers are separate records.

Covers Amazon Transcribe, Deepgram, Google, IBM Watson, Speechmatics, ElevenLabs and WhisperX by
their common structure: timed words, each with a speaker or inside a speaker's time interval.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import isfinite
from typing import Any

import regex

from sits.transcripts.formats.json_values import format_value
from sits.transcripts.prose import ends_sentence
from sits.transcripts.times import parse_seconds

Record = dict[str, Any]
WORD_TIMES_KEY = "\0word_times"  # cannot collide with a field of the file
_MAX_DEPTH = 6
_MAX_PAUSE = 1.0  # seconds within an utterance
_MIN_RUN_WORDS = 3  # a shorter change of speaker within a sentence is diarization noise
_WORD_LISTS = ("words", "word_segments", "items", "results", "timestamps")
_TEXT_KEYS = ("punctuated_word", "word", "content", "text", "value")
_SPEAKER_KEYS = (
    "speaker",
    "speaker_label",
    "speaker_id",
    "speakerLabel",
    "speakerTag",
    "speaker_tag",
)
_START_KEYS = ("start", "start_time", "startTime", "startOffset", "from", "ts")
_END_KEYS = ("end", "end_time", "endTime", "endOffset", "to", "end_ts", "stop")
_FRAGMENT_LISTS = ("text_blocks", "sentences", "elements", "words")
_NO_SPACE_BEFORE = regex.compile(r"[.,?!;:%。、，？！]+$|[\p{Han}\p{Hiragana}\p{Katakana}]")


@dataclass(slots=True)
class _Word:
    text: str
    speaker: str | None
    start: float | None
    end: float | None


def _get_scalar(record: Record, keys: tuple[str, ...]) -> Any:
    return next(
        (record[key] for key in keys if isinstance(record.get(key), str | int | float)), None
    )


def _get_time(record: Record, keys: tuple[str, ...]) -> float | None:
    value = _get_scalar(record, keys)
    if isinstance(value, float):
        return value if isfinite(value) else None
    return None if value is None else parse_seconds(str(value))


def _get_speaker(record: Record) -> str | None:
    speaker = _get_scalar(record, _SPEAKER_KEYS)
    return None if speaker in (None, "") else format_value(speaker)


def _get_first_alternative(record: Record) -> Record:
    alternatives = record.get("alternatives") or record.get("nBest")
    has_one = isinstance(alternatives, list) and alternatives and isinstance(alternatives[0], dict)
    return alternatives[0] if has_one else {}  # type: ignore[index]


def _parse_words(items: Any) -> list[_Word]:
    words = []
    for item in items if isinstance(items, list) else ():
        if isinstance(item, list) and len(item) == 3:  # Watson: [word, start, end]
            item = dict(zip(("word", "start", "end"), item, strict=True))
        if isinstance(item, dict):
            record = _get_first_alternative(item) | item
            text = _get_scalar(record, _TEXT_KEYS)
            if isinstance(text, str) and text.strip():
                times = _get_time(record, _START_KEYS), _get_time(record, _END_KEYS)
                words.append(_Word(text.strip(), _get_speaker(record), *times))
    return words


def _join_words(words: list[_Word]) -> str:
    return "".join(("" if _NO_SPACE_BEFORE.match(w.text) else " ") + w.text for w in words).strip()


def _get_word_times(words: list[_Word]) -> list[list[float]]:
    return [[w.start, w.end] for w in words if w.start is not None and w.end is not None]


def _build_record(words: list[_Word]) -> Record:
    times = _get_word_times(words)
    return {
        "speaker": words[0].speaker,
        "text": _join_words(words),
        "start": times[0][0] if times else None,
        "end": times[-1][1] if times else None,
        WORD_TIMES_KEY: times,
    }


def _fill_speakers(words: list[_Word], default: str | None) -> None:
    """Give each word without a speaker, such as punctuation, that of the word before it."""
    speaker = next((word.speaker for word in words if word.speaker), default)
    for word in words:
        speaker = word.speaker = word.speaker or speaker


def _find_word_lists(
    value: Any, channel: str | None, depth: int = 0
) -> Iterator[tuple[str | None, list[_Word]]]:
    """Yield (channel, words) for each list of words, using only the first alternative."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for item in value:
            yield from _find_word_lists(item, channel, depth + 1)
    elif isinstance(value, dict):
        value = _get_first_alternative(value) | value
        labels = value.get("channel_labels")
        channels = (labels if isinstance(labels, dict) else value).get("channels")
        if isinstance(channels, list) and len(channels) > 1 and "speaker_labels" not in value:
            for index, item in enumerate(channels):
                yield from _find_word_lists(item, f"Channel {index}", depth + 1)
            return
        for key in _WORD_LISTS:
            words = _parse_words(value.get(key))
            is_timed = any(word.start is not None for word in words)
            if is_timed and sum(" " in word.text for word in words) <= len(words) / 10:
                yield channel, words
                return
        for key, item in value.items():
            if key not in ("alternatives", "nBest", "utterances"):
                yield from _find_word_lists(item, channel, depth + 1)


def _find_speaker_intervals(value: Any, depth: int = 0) -> list[tuple[float, str]]:
    """Return (start, speaker) of the first list of records that have both."""
    if isinstance(value, list):
        pairs = ((_get_time(r, _START_KEYS), _get_speaker(r)) for r in value if isinstance(r, dict))
        return sorted((start, speaker) for start, speaker in pairs if start is not None and speaker)
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        return next(
            filter(None, (_find_speaker_intervals(v, depth + 1) for v in value.values())), []
        )
    return []


def group_words(root: Any) -> list[Record]:
    """Group the timed words of the JSON value `root` into utterances.

    Returns
    -------
    list of dict
        `speaker`, `text`, `start`, `end` and `WORD_TIMES_KEY`, in order of time. Empty if there
        are no words with speakers.
    """
    word_lists = list(_find_word_lists(root, None))
    # Google repeats all words, with speakers, in its last result.
    if len(word_lists) > 1:
        first_word, repeated_word = word_lists[0][1][0], word_lists[-1][1][0]
        if (
            repeated_word.speaker
            and not first_word.speaker
            and repeated_word.start == first_word.start
        ):
            del word_lists[:-1]
    intervals = _find_speaker_intervals(root) if word_lists else []
    starts = [start for start, _ in intervals]
    records = []
    for channel, words in word_lists:
        for word in words:
            if channel:
                word.speaker = (
                    channel if word.speaker in (None, "0") else f"{channel} {word.speaker}"
                )
            elif not word.speaker and intervals and word.start is not None:
                middle = (word.start + (word.end or word.start)) / 2
                word.speaker = intervals[max(bisect_right(starts, middle) - 1, 0)][1]
        _fill_speakers(words, None)
        first, previous_end = 0, None
        for index, word in enumerate(words):
            pause = 0 if word.start is None or previous_end is None else word.start - previous_end
            if index and (word.speaker != words[first].speaker or pause > _MAX_PAUSE):
                records.append(_build_record(words[first:index]))
                first = index
            previous_end = previous_end if word.end is None else word.end
        records.append(_build_record(words[first:]))
    if any(channel for channel, _ in word_lists):
        records.sort(key=lambda record: record["start"] or 0)
    return records if any(record["speaker"] for record in records) else []


def inline_fragments(value: Any, depth: int = 0) -> None:
    """Give each record that has a speaker but no text the text of its child records, in place.

    Oyez nests `text_blocks` in a turn, Rev `elements`, and Azure `nBest`.
    """
    if isinstance(value, dict) and "speaker" in value and not {"text", "transcript"} & value.keys():
        if isinstance(display := _get_first_alternative(value).get("display"), str):
            offset = _get_time(value, ("offsetInTicks",))
            start = None if offset is None else offset / 1e7
            value |= {"text": display, "start": start, "nBest": None}
        elif key := next((key for key in _FRAGMENT_LISTS if _parse_words(value.get(key))), None):
            record = _build_record(_parse_words(value.pop(key)))
            if key not in ("elements", "words"):
                del record[WORD_TIMES_KEY]
            value |= record | value
            value["speaker"] = "Unknown" if value["speaker"] is None else value["speaker"]
    elif isinstance(value, dict | list) and depth < _MAX_DEPTH + 2:
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, dict | list):
                inline_fragments(item, depth + 1)


def split_segment(segment: Record) -> list[Record]:
    """Attach the times of `segment["words"]`, and split the segment where their speaker changes."""
    words = _parse_words(segment.get("words"))
    if not words:
        return [segment]
    own_speaker = _get_speaker(segment)
    _fill_speakers(words, own_speaker)
    runs: list[list[_Word]] = []
    for speaker, group in groupby(words, lambda word: word.speaker):
        run = list(group)
        is_sentence = ends_sentence(run[-1].text) and (not runs or ends_sentence(runs[-1][-1].text))
        if own_speaker and len(run) < _MIN_RUN_WORDS and not is_sentence:
            speaker = run[0].speaker = runs[-1][0].speaker if runs else own_speaker
        if runs and runs[-1][0].speaker == speaker:
            runs[-1] += run
        else:
            runs.append(run)
    key = next((key for key in _SPEAKER_KEYS if key in segment), "speaker")
    if len(runs) == 1 or "text" not in segment:
        speaker_field = (
            {}
            if segment.get(key) is not None or not runs[0][0].speaker
            else {key: runs[0][0].speaker}
        )
        return [segment | speaker_field | {WORD_TIMES_KEY: _get_word_times(words)}]
    return [segment | _build_record(run) | {key: run[0].speaker} for run in runs]
