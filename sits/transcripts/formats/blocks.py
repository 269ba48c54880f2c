"""Segmentation of lines into blocks: a label and the speech up to the next label."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from sits.transcripts.annotations import COMMERCIAL_BREAK, is_annotation
from sits.transcripts.formats import sections
from sits.transcripts.formats.layouts import (
    DASHED,
    INLINE,
    NAME_TIME,
    PERIOD,
    QUESTION_OR_ANSWER,
    STANDALONE,
    TABBED,
    TIME_NAME,
    TIMESTAMP_LINE,
    LabelMatch,
    find_inline_labels,
    match_label,
)
from sits.transcripts.labels import LabelSet, classify_label, is_heading
from sits.transcripts.prose import ends_sentence, is_hard_wrapped
from sits.transcripts.speakers.names import parse_name
from sits.transcripts.transcript import Line, Reason, Transcript, format_examples

MAX_HEADER_BLOCKS = 25  # labelled blocks searched for the header
_CENTERED_INDENT = 10  # columns beyond the body's indentation
_NOT_SPEECH = re.compile(
    r"[\W_]+|END|(?:THE )?END OF \w+(?: \w+)?\.?|©.*|Copyright (?:©|\d).*|Transcribed by .{1,60}"
    r"|(?:Transcription|Meeting) ended after .{1,20}|This editable transcript was computer .*"
)
_EXAMINER = re.compile(
    r"(?:[A-Z -]{0,30}(?:EXAMINATION|QUESTIONS) )?B[Yy] (?:M[RSrs]{1,2}|D[Rr])\. .{1,40}:"
)


@dataclass(slots=True)
class Block:
    """A label and the lines up to the next one."""

    label: str
    line: int
    timestamp: str | None = None
    lines: list[Line] = field(default_factory=list)


class BlockBuilder:
    """Decides for each line whether it starts a turn, continues one, or is not speech.

    Parameters
    ----------
    lines : list of (int, str)
        Normalized non-blank lines.
    matches : list of LabelMatch or None
        Each line's match in `layout`.
    layout : str
    labels : LabelSet
    indents : mapping of int to int
        Indentation by line number.
    headings : collection of int
        Line numbers that the container format marks as headings.
    """

    def __init__(
        self,
        lines: list[Line],
        matches: list[LabelMatch | None],
        layout: str,
        labels: LabelSet,
        indents: Mapping[int, int],
        headings: Collection[int],
    ) -> None:
        self._lines, self._matches, self._layout, self._labels = lines, matches, layout, labels
        self._indents, self._headings = indents, headings
        self._texts = [text for _, text in lines]
        self._is_wrapped = is_hard_wrapped(self._texts)
        self._width = sorted(map(len, self._texts))[int(0.9 * len(lines))] if lines else 0
        # The file's conventions, as shown by its recurring labels.
        recurring = {
            index: match
            for index, match in enumerate(matches)
            if match and match.label in labels.accepted and labels.counts[match.label] > 1
        }
        body = Counter(
            indents[number] for (number, _), m in zip(lines, matches, strict=True) if not m
        )
        continuations = Counter(indents[number] for number, text in lines if text[0].islower())
        self._body_indent = max(
            continuations or body, key=(continuations or body).__getitem__, default=0
        )
        threshold = 0.8 * len(recurring)
        self._labels_are_indented = sum(map(self._is_indented, recurring)) > threshold
        self._labels_stand_alone = sum(not m.text for m in recurring.values()) > max(threshold, 3)
        self._labels_are_headings = sum(lines[i][0] in headings for i in recurring) > threshold
        self._labels_follow_sentences = sum(map(self._follows_sentence, recurring)) > threshold
        self._turns_are_capitalized = (
            sum(m.text[:1].isupper() for m in recurring.values()) > threshold
        )
        self._colon_labels = Counter(
            match.label
            for text in (self._texts if layout != INLINE else ())
            if (match := match_label(text, INLINE))
        )

    def _is_indented(self, index: int) -> bool:
        return self._indents[self._lines[index][0]] > self._body_indent

    def _follows_sentence(self, index: int) -> bool:
        above = self._texts[index - 1] if index else "."
        return ends_sentence(above) or above.isupper() or above[-1] == ":" or above[-1].isdigit()

    def _get_text(self, index: int) -> str:
        return self._texts[index] if 0 <= index < len(self._texts) else ""

    def _is_continuation(self, index: int, is_first: bool) -> bool:
        """Return whether a period label at `index` is only a name within speech."""
        match = self._matches[index]
        if match and not match.text:
            below = index + 1
            while (
                below < index + 6 and not match.label.isupper() and self._get_text(below).isupper()
            ):
                below += 1  # a heading
            following = self._matches[below] if below < len(self._lines) else match
            if following and (following is match or following.label in self._labels.accepted):
                return True  # the chair calls on the next speaker
        if is_first or (match and classify_label(match.label) == "capitals"):
            return False
        if self._labels_are_indented:
            return not self._is_indented(index) and (
                self._body_indent == 0 or not self._follows_sentence(index)
            )
        above = self._get_text(index - 1)
        is_open = above.endswith(",") or (self._is_wrapped and above.split()[-1].islower())
        is_full = len(above) + len(self._texts[index].split()[0]) >= 0.9 * self._width
        return is_open and (is_full or above[-1] == ",") and not self._follows_sentence(index)

    def _is_speech(self, index: int, match: LabelMatch, is_first: bool) -> bool:
        """Return whether an accepted label is speech here, judging by the adjacent lines."""
        if self._layout == PERIOD:
            return self._is_continuation(index, is_first)
        name = parse_name(match.label)
        is_single = self._labels.counts[match.label] <= 1
        is_bare = not (name.has_title or name.kind != "person" or match.timestamp or is_first)
        is_capitals = classify_label(match.label) == "capitals"
        is_wrapped = self._is_wrapped or (
            match.text[:1].islower()
            and self._get_text(index - 1)[-1:].islower()
            and self._matches[index - 1] is None
        )
        if self._layout == INLINE and is_wrapped and not match.timestamp:
            is_rare = self._labels.counts[match.label] <= max(1, len(self._lines) / 500)
            is_unlike_labels = bool(match.text) or (is_bare and " " not in match.label)
            if self._labels_stand_alone and is_rare and is_unlike_labels and not is_capitals:
                return True
            is_mid_sentence = self._labels_follow_sentences and not self._follows_sentence(index)
            is_lowercase = self._turns_are_capitalized and match.text[:1].islower()
            if is_single and is_bare and (is_mid_sentence or is_lowercase):
                return True
        if not is_single or is_capitals:
            return False
        above = self._get_text(index - 1)
        if self._layout in (NAME_TIME, TIME_NAME):  # `Monday 10:30`, next to a true label
            others = self._matches[max(index - 1, 0) : index + 2]
            return any(other and self._labels.counts[other.label] > 1 for other in others)
        return above.endswith(",") and not match.timestamp  # `let me say this,` then `Tom: ...`

    def _match_variant_label(self, text: str) -> LabelMatch | None:
        """Match a label that is written unlike the rest: without a time, or with `;` for `:`."""
        if self._layout == INLINE:
            typo = match_label(text.replace(";", ":", 1), INLINE) if ";" in text[:60] else None
            others = [typo if typo and typo.text and "(" not in typo.label else None]
            dashed = match_label(text, DASHED) if " - " in text[:30] else None
            others.append(dashed if dashed and parse_name(dashed.label).kind != "person" else None)
            others.append(match_label(text, NAME_TIME) if ":" in text else None)
            others.append(match_label(text, TABBED) if "\t" in text else None)
        else:
            others = [match_label(text, INLINE)]
            if self._layout != PERIOD:
                others += [match_label(text, NAME_TIME), match_label(text, STANDALONE)]
            colon = others[0]
            if colon and self._layout in (NAME_TIME, TIME_NAME) and colon.text:
                del others[0]  # speech starts on its own line in these layouts, so this is speech
            elif colon and classify_label(colon.label) == "capitals":
                name = parse_name(colon.label)
                is_named = name.has_title or name.kind != "person" or colon.label.startswith("THE ")
                is_recurring = self._colon_labels[colon.label] > 1
                if self._layout != PERIOD and not is_heading(colon.label):
                    return colon if is_named or is_recurring or colon.text else None
                if is_named and colon.text and not is_heading(colon.label):
                    return colon
        return next(
            (match for match in others if match and self._labels.is_known(match.label)), None
        )

    def _find_labels(self) -> dict[int, LabelMatch]:
        """Return the label of each line that has one, by index."""
        label_matches: dict[int, LabelMatch] = {}
        last_index, last_marker = 0, ""
        for index, (number, text) in enumerate(self._lines):
            match = self._matches[index]
            if TIMESTAMP_LINE.fullmatch(text[:60]) or _EXAMINER.fullmatch(text):
                continue
            if match and is_heading(match.label) and match.label not in self._labels.accepted:
                is_past_header = label_matches and index - last_index > 30
                if (
                    len(label_matches) > MAX_HEADER_BLOCKS
                    or is_past_header
                    or self._layout == PERIOD
                ):
                    match = None
            elif not match or not self._labels.is_known(match.label):
                match = self._match_variant_label(text)
            elif (
                self._layout == PERIOD and match.label not in self._labels.accepted
            ) or self._is_speech(index, match, is_first=not label_matches):
                match = None
            if match and number in self._headings and not self._labels_are_headings:
                match = match if self._labels.counts[match.label] > 1 else None
            # Briefings and depositions give `Q` and `A` no colon, unlike the other speakers.
            if not match and (marker := QUESTION_OR_ANSWER.match(text)):
                is_certain = marker[0][1:2] in (".", "\t")
                is_answer = last_marker == "Q" or (last_marker == "A" and is_certain)
                starts_sentence = (
                    is_certain or not self._is_wrapped or self._follows_sentence(index)
                )
                if (text[0] == "Q" or is_answer) and starts_sentence:
                    match, last_marker = LabelMatch(text[0], text[marker.end() :]), text[0]
            if match:
                label_matches[index], last_index = match, index
        return label_matches

    def _is_note(self, index: int) -> bool:
        text = self._texts[index]
        if len(text) < 3 and not self._follows_sentence(index):
            return False  # wrapped punctuation
        if not sections.is_bracketed(text):
            return bool(_NOT_SPEECH.fullmatch(text) or _EXAMINER.fullmatch(text))
        is_parenthesis = (
            self._is_wrapped and text[1].islower() and not self._follows_sentence(index)
        )
        return not is_parenthesis or is_annotation(text)

    def _is_running_name(self, index: int, page_starts: list[int]) -> bool:
        """Parliamentary records repeat the current speaker's name at the top of each page."""
        number, text = self._lines[index]
        page = bisect_right(page_starts, number)
        is_at_top = page > 0 and number - page_starts[page - 1] < 6
        return is_at_top and " " in text and text[-1].isalpha() and self._labels.is_known(text)

    def build_blocks(self, transcript: Transcript) -> list[Block]:
        """Return the blocks, and record all other lines in `transcript.left_out`."""
        label_matches = self._find_labels()
        counts = Counter(match.label for match in label_matches.values())
        centered = {
            n
            for n, indent in self._indents.items()
            if indent >= self._body_indent + _CENTERED_INDENT
        }
        headings = sections.find_headings(self._lines, label_matches, centered)
        blocks: list[Block] = []
        speakers: set[str] = set()
        timestamp = None
        gap: Reason | None = Reason.PREAMBLE  # set while no turn is open
        for index, line in enumerate(self._lines):
            number, text = line
            match = label_matches.get(index)
            if TIMESTAMP_LINE.fullmatch(text[:60]):
                timestamp = text
                continue
            if match and gap == Reason.APPENDIX and match.label not in speakers:
                is_written = match.label.casefold() in ("q", "a", "question", "answer")
                match = None if is_written or counts[match.label] < 2 else match
            if match:
                if match.before and blocks:
                    blocks[-1].lines.append((number, match.before))
                blocks.append(Block(match.label, number, match.timestamp or timestamp))
                blocks[-1].lines += [(number, match.text)] if match.text else []
                speakers.add(match.label)
                gap = None
            elif gap:
                transcript.omit([line], gap)
                gap = Reason.PREAMBLE if sections.is_resumption(text) else gap
            elif COMMERCIAL_BREAK.search(text) or (
                not blocks[-1].lines and number not in self._headings
            ):
                blocks[-1].lines.append(line)
            elif sections.is_adjournment(text):
                transcript.omit([line], Reason.ANNOTATION)
                gap = Reason.APPENDIX
            elif self._follows_sentence(index) and (
                sections.is_insertion(text)
                or (
                    sections.is_appendix_heading(text)
                    and not self._get_text(index + 1)[:1].islower()
                )
            ):
                transcript.omit([line], gap := Reason.INSERTION)
            elif index in headings or number in self._headings:
                transcript.omit([line], Reason.HEADING)
            elif self._is_running_name(index, transcript.page_starts):
                transcript.omit([line], Reason.PAGE_LAYOUT)
            elif self._is_note(index):
                transcript.omit([line], Reason.ANNOTATION)
            else:
                blocks[-1].lines.append(line)
            timestamp = None
        return blocks


def split_inline_labels(
    blocks: list[Block], labels: LabelSet, transcript: Transcript
) -> list[Block]:
    """Start a new block at each label in the middle of a line."""
    matches = [
        [list(find_inline_labels(text, labels)) for _, text in block.lines] for block in blocks
    ]
    counts = Counter(label for block in matches for line in block for *_, label in line)
    if not counts:
        return blocks
    frequent = [label for label, _ in labels.counts.most_common(10)]
    is_run_on = counts.total() > len(blocks)

    def is_speaker(label: str) -> bool:
        if labels.is_known(label) or labels.is_blocked(label):
            return labels.is_known(label)
        if not labels.is_uppercase:
            return is_run_on and counts[label] > 1
        name = parse_name(label)
        return (
            (is_run_on and counts[label] > 1)
            or name.has_title
            or name.kind == "anonymous"
            or (len(label) > 3 and name.words[-1].title() in labels.words)  # introduced by name
            or (len(label) > 4 and any(OSA.distance(label, other) == 1 for other in frequent))
        )

    speakers = set(filter(is_speaker, counts))
    split: list[Block] = []
    locations = []
    for block, inside in zip(blocks, matches, strict=True):
        split.append(Block(block.label, block.line, block.timestamp))
        for (line_number, text), label_matches in zip(block.lines, inside, strict=True):
            offset = 0
            for start, end, label in label_matches:
                if label in speakers:
                    split[-1].lines.append((line_number, text[offset:start]))
                    split.append(Block(label, line_number))
                    locations.append(f"{label} (line {line_number})")
                    offset = end
            split[-1].lines.append((line_number, text[offset:]))
    if locations:
        transcript.notes.append(f"labels in mid-line: {format_examples(locations)}")
    if labels.is_uppercase and (rest := [label for label in counts if label not in speakers]):
        transcript.warnings.append(
            f"kept as speech in mid-line: {format_examples(rest)} (--label makes a speaker)"
        )
    return split
