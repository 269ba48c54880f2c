"""Timed cues: WebVTT (Zoom, Teams, Webex), SRT, SBV, and Teams' cues in a Word file.

Subtitle libraries refuse Teams' unpadded times (`0:0:3.0`) and cues with no blank line between.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from sits.core.errors import InputError
from sits.transcripts.formats.layouts import (
    INLINE,
    STANDALONE,
    LabelMatch,
    choose_layout,
    find_inline_labels,
    match_label,
    normalize_line,
)
from sits.transcripts.formats.text import add_label_warnings
from sits.transcripts.labels import LabelSet, classify_label, collect_words
from sits.transcripts.settings import ReadSettings
from sits.transcripts.times import CLOCK, parse_seconds
from sits.transcripts.transcript import Line, Reason, Transcript, Utterance

_TIMING = re.compile(rf"({CLOCK})\s?(?:-->|[,–-])\s?({CLOCK})(?:\s\w+:\S+)*")
_VOICE = re.compile(r"<v(?:\.[^\s>]{1,60})?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[vcibu]|font|lang|ruby|rt)\b[^<>]{0,200}>|<[\d:.]{5,15}>|\{\\an\d\}")
_HIGHLIGHT = re.compile(r"</?(?:[ubc]|font)\b[^<>]{0,200}>")
_WEBEX_ID = re.compile(r'\d+ "(.{1,100})" \(\d+\)')
_CUE_ID = re.compile(r"\d+|[\da-f-]{20,}\S*")


@dataclass(slots=True)
class _Cue:
    line: int
    start: float | None
    end: float | None
    voice: str = ""
    title: str = ""  # the line above the time: a number, an id, or in some exports the speaker
    lines: list[Line] = field(default_factory=list)


def _match_timing(line: str) -> re.Match[str] | None:
    return (
        _TIMING.fullmatch(normalize_line(line)) if len(line) < 200 and line.count(":") > 1 else None
    )


def has_cues(lines: list[Line]) -> bool:
    """Return whether `lines` start like a subtitle file."""
    first_lines = [text for _, text in lines[:300] if text.strip()]
    return bool(first_lines) and (
        first_lines[0].startswith("WEBVTT")
        or sum(map(bool, map(_match_timing, first_lines))) > len(first_lines) / 12
    )


def _is_broken_timing(text: str, starts_cue: bool, is_last: bool) -> bool:
    """A cue's own first line may be a time of day, such as `10:30.`; that is speech."""
    if re.match(r"\d+:\d+[\d:.,]*\s?(?:--?>|--?$)", text[:60]):
        return True
    return is_last and starts_cue and bool(re.fullmatch(r"\d\d:(?!\d\d\.$)[\d:.,]*", text[:60]))


def _parse_cues(path: Path, lines: list[Line], transcript: Transcript) -> list[_Cue]:
    cues: list[_Cue] = []
    texts = ["", *(normalize_line(text) for _, text in lines), ""]
    timings = [_match_timing(text) for text in texts]
    nonempty_indices = [index for index, text in enumerate(texts) if text]
    in_comment, voice, title = False, "", ""
    for index, next_index in zip(nonempty_indices, [*nonempty_indices[1:], 0], strict=True):
        line_number, text, timing = lines[index - 1][0], texts[index], timings[index]
        after_blank = not texts[index - 1]
        in_comment = in_comment and not after_blank and not timing
        if timing:
            cues.append(
                _Cue(line_number, parse_seconds(timing[1]), parse_seconds(timing[2]), voice, title)
            )
            voice = title = ""
        elif _is_broken_timing(
            text, starts_cue=not cues or bool(cues[-1].lines), is_last=not next_index
        ):
            raise InputError(
                f"{path}, line {line_number}: an invalid timestamp ('{text[:40]}'); the file may "
                "be truncated. Fix the line or download the file again."
            )
        elif timings[next_index] and (webex := _WEBEX_ID.fullmatch(text)):
            voice = webex[1]
        elif timings[next_index] and (
            (_CUE_ID.fullmatch(text) and (not cues or cues[-1].lines or after_blank))
            or (after_blank and timings[index + 1] and (not cues or cues[-1].lines))
        ):
            title = text
        elif not cues or in_comment or (after_blank and re.match(r"(?:NOTE|STYLE|REGION)\b", text)):
            in_comment = True
            transcript.omit([] if text.startswith("WEBVTT") else [(line_number, text)], Reason.NOTE)
        else:
            cues[-1].lines.append((line_number, text))
    if cues and cues[-1].line == lines[-1][0]:
        raise InputError(
            f"{path}, line {cues[-1].line}: a time with no text; the file may be truncated. "
            "Delete the line or download the file again."
        )
    return cues


def _strip_tags(text: str) -> str:
    return html.unescape(_TAG.sub("", text)).strip()


def _merge_highlighted_cues(cues: list[_Cue]) -> list[_Cue]:
    """Merge the cues that repeat a text while a highlight moves from word to word."""
    merged: list[_Cue] = []
    previous_key, previous_offset, is_highlighted = None, -1, False
    texts = [" ".join(text for _, text in cue.lines) for cue in cues]
    has_highlights = sum(bool(_HIGHLIGHT.search(text)) for text in texts) > len(cues) / 3
    for cue, text in zip(cues, texts, strict=True) if has_highlights else ():
        highlights = list(_HIGHLIGHT.finditer(text))
        # Either the opening or the closing tag advances, depending on the tool.
        offset = sum(len(_TAG.sub("", text[: m.start()])) for m in highlights[:1] + highlights[-1:])
        key = (cue.voice, _VOICE.findall(text), _strip_tags(text).split())
        advances = offset > previous_offset if highlights else is_highlighted
        if key == previous_key and advances:
            merged[-1].end = cue.end
        else:
            merged.append(cue)
            previous_offset, is_highlighted = -1, False
        previous_key = key
        if highlights:
            previous_offset, is_highlighted = offset, True
    return merged or cues


def _remove_rolling_text(cues: list[_Cue]) -> list[_Cue]:
    """Remove what live captions repeat: the previous cue's last line, or all of its text."""
    texts = [[_strip_tags(text) for _, text in cue.lines] for cue in cues]
    pairs = list(pairwise(texts))
    rolls = [bool(above) and below[:1] == above[-1:] for above, below in pairs]
    if sum(r and len(below) > 1 for r, (_, below) in zip(rolls, pairs, strict=True)) > max(
        1, len(cues) / 4
    ):
        for cue, is_rolling in zip(cues[1:], rolls, strict=True):
            del cue.lines[: int(is_rolling)]
        return [cue for cue in cues if cue.lines]
    grows = [
        bool(above) and " ".join(below).startswith(" ".join(above) + " ") for above, below in pairs
    ]
    if sum(grows) <= max(1, len(cues) / 3):
        return cues
    for (above, below), is_growing in zip(pairwise(cues), grows, strict=True):
        below.start = above.start if is_growing else below.start
    return [cue for cue, is_partial in zip(cues, [*grows, False], strict=True) if not is_partial]


def _split_voices(cue: _Cue) -> list[LabelMatch]:
    first, *rest = _VOICE.split(" ".join(text for _, text in cue.lines))
    label_matches = [LabelMatch(cue.voice, _strip_tags(first))] if _strip_tags(first) else []
    return label_matches + [
        LabelMatch(_strip_tags(name), _strip_tags(text))
        for name, text in zip(rest[::2], rest[1::2], strict=True)
    ]


def _has_names_on_first_lines(cues: list[_Cue]) -> bool:
    """Teams' Word files: the time, the name and the text, a line each."""
    first_lines = [cue.lines[0][1] for cue in cues if len(cue.lines) > 1]
    names = [
        line
        for line in first_lines
        if match_label(line, STANDALONE) and classify_label(line) != "speech"
    ]
    recurring = len(set(names)) < len(names) or all(
        classify_label(name) != "loose" for name in names
    )
    return len(names) > 0.7 * len(cues) and recurring


def _match_cue_labels(
    cues: list[_Cue], settings: ReadSettings
) -> tuple[list[list[LabelMatch]], LabelSet]:
    texts = [[_strip_tags(text) for _, text in cue.lines] for cue in cues]
    layout = choose_layout([lines[0] for lines in texts if lines])
    layout = layout if layout in ("[Name] text", "Name - text") else INLINE
    matches = [[match_label(line, layout) for line in lines] for lines in texts]
    opening = (
        label_match.label
        for lines, label_matches in zip(texts, matches, strict=True)
        for above, label_match in zip([".", *lines], label_matches, strict=False)
        if label_match and above.endswith((".", "?", "!"))
    )
    labels = LabelSet(
        opening, len(cues), collect_words(map(" ".join, texts)), settings, is_cue_file=True
    )
    cue_parts = []
    for lines, label_matches in zip(texts, matches, strict=True):
        parts: list[tuple[str, list[str]]] = []
        for line, label_match in zip(lines, label_matches, strict=True):
            if label_match and (
                labels.is_known(label_match.label)
                or (line[0] in "->" and classify_label(label_match.label) in ("capitals", "name"))
            ):
                parts.append((label_match.label, [label_match.text]))
            elif parts:
                parts[-1][1].append(line)
            else:
                parts.append(("", [line]))
        cue_parts.append(
            [
                part
                for label, words in parts
                for part in _split_inline_labels(label, " ".join(words), labels)
            ]
        )
    return cue_parts, labels


def _split_inline_labels(label: str, text: str, labels: LabelSet) -> Iterator[LabelMatch]:
    """Broadcast captions change speaker within a line."""
    offset = 0
    for start, end, inner in find_inline_labels(text, labels) if labels.is_uppercase else ():
        if labels.is_known(inner):
            yield LabelMatch(label, text[offset:start])
            label, offset = inner, end
    yield LabelMatch(label, text[offset:])


def read_cues(path: Path, lines: list[Line], settings: ReadSettings) -> Transcript:
    """Parse subtitle cues into an utterance per cue and speaker.

    Parameters
    ----------
    path : Path
        Used in error messages only.
    lines : list of (int, str)
        From `number_lines`.
    settings : ReadSettings

    Returns
    -------
    Transcript
    """
    transcript = Transcript("timed cues")
    cues = _parse_cues(path, lines, transcript)
    cue_count = len(cues)
    cues = _remove_rolling_text(_merge_highlighted_cues(cues))
    if len(cues) < cue_count:
        transcript.notes.append(
            f"cues that repeat the one before were merged: {cue_count - len(cues)}"
        )
    labels = None
    titles = [cue.title for cue in cues if classify_label(cue.title) in ("capitals", "name")]
    if len(titles) > max(0.7 * len(cues), len(set(titles))):
        for cue in cues:
            cue.voice = cue.title
    if any(cue.voice or any(_VOICE.search(text) for _, text in cue.lines) for cue in cues):
        cue_parts = list(map(_split_voices, cues))
    elif _has_names_on_first_lines(cues):
        for cue in cues:
            name = cue.lines.pop(0)[1] if len(cue.lines) > 1 else ""
            cue.voice = name.strip("[]()") if name.startswith(("[", "(")) else name
        cue_parts = list(map(_split_voices, cues))
    else:
        cue_parts, labels = _match_cue_labels(cues, settings)
    speaker, unnamed_count, change_count = "", 0, 0
    for cue, label_matches in zip(cues, cue_parts, strict=True):
        for label_match in label_matches:
            speaker = label_match.label or speaker
            if speaker:
                unnamed_count += not label_match.label
                change_count += not label_match.label and label_match.text.startswith(">>")
                transcript.utterances.append(
                    Utterance(speaker, label_match.text, cue.line, cue.start, cue.end)
                )
            else:
                transcript.omit([(cue.line, label_match.text)], Reason.NO_SPEAKER)
    if not transcript.utterances:
        raise InputError(
            f"{path}: no cue names a speaker. Export the transcript with speakers' names, "
            "or leave the file out (--exclude)."
        )
    if unnamed_count:
        transcript.notes.append(f"cues with no name continue the speaker before: {unnamed_count}")
    if change_count:
        transcript.warnings.append(
            f"{change_count} cues mark a new speaker with >> but give no name: add it"
        )
    if labels:
        add_label_warnings(labels, transcript)
    return transcript
