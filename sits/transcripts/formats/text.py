"""Text with speaker labels: `NAME: text`, Otter, Rev, Teams, hearings, depositions and others."""

import re
from collections import Counter
from collections.abc import Collection

from sits.transcripts.formats import sections
from sits.transcripts.formats.blocks import Block, BlockBuilder, split_inline_labels
from sits.transcripts.formats.headers import remove_cover, remove_footer, remove_header
from sits.transcripts.formats.layouts import (
    INLINE,
    NAME_TIME,
    PERIOD,
    STANDALONE,
    TIME_NAME,
    TIMESTAMP_LINE,
    LabelMatch,
    choose_layout,
    match_label,
    normalize_line,
)
from sits.transcripts.formats.pagination import remove_page_layout
from sits.transcripts.formats.period_labels import select_period_labels, split_run_on_lines
from sits.transcripts.labels import LabelSet, classify_label, collect_words
from sits.transcripts.prose import LineJoiner, ends_sentence
from sits.transcripts.settings import ReadSettings
from sits.transcripts.speakers.names import parse_name
from sits.transcripts.times import parse_time_range
from sits.transcripts.transcript import (
    Line,
    NotATranscriptError,
    Reason,
    Transcript,
    Utterance,
    format_examples,
)

_NOTICE = re.compile(r".{1,60}\s(?:started|stopped) transcription")
_WIDE_GAP = re.compile(" {3,}")
_HYPHENS = "\xad\u2010"  # typographic hyphens that end a line


def _normalize_lines(raw_lines: list[Line], transcript: Transcript) -> list[Line]:
    """Convert wide gaps to tabs, and remove Teams' notices."""
    lines: list[Line] = []
    for number, line in raw_lines:
        text = normalize_line(
            _WIDE_GAP.sub("\t", line[:-1] + "-" if line[-1] in _HYPHENS else line)
        )
        if text.endswith("transcription") and _NOTICE.fullmatch(text):
            transcript.omit([(number, text)], Reason.NOTICE)
        elif text:
            lines.append((number, text))
    return lines


def _join_wrapped_labels(lines: list[Line]) -> list[Line]:
    """Join a label that wraps onto a second line: `Jane Doe, Minister for` / `Transport:`."""
    joined: list[Line] = []
    for number, text in lines:
        above = joined[-1][1] if joined else ""
        is_open = above.count("(") > above.count(")")
        if (
            0 <= text.find(":") < 80
            and len(above) < 100
            and (is_open or (text[-1] == ":" and ", " in above and above[-1] != ","))
            and ":" not in above
            and not ends_sentence(above)
            and (len(joined) == 1 or ends_sentence(joined[-2][1]))
        ):
            candidate = f"{above[:-1]}{text}" if above[-1] == "-" else f"{above} {text}"
            label = candidate.partition(":")[0]
            is_capitals = classify_label(above) == "capitals"
            if (
                classify_label(label) == "name"
                and not is_capitals
                and len(parse_name(label).words) > 1
            ):
                joined[-1] = (joined[-1][0], candidate)
                continue
        joined.append((number, text))
    return joined


def _join_timestamps(lines: list[Line]) -> list[Line]:
    """Where each name has its time on the line below, put the two on one line."""
    below = {
        index
        for index in range(1, len(lines))
        if TIMESTAMP_LINE.fullmatch(lines[index][1][:60])
        and (label_match := match_label(lines[index - 1][1], STANDALONE))
        and classify_label(label_match.label) in ("capitals", "name")
    }
    if len(below) < max(2, len(lines) / 20):
        return lines
    return [
        (line_number, f"{text} {lines[index + 1][1]}" if index + 1 in below else text)
        for index, (line_number, text) in enumerate(lines)
        if index not in below
    ]


def add_label_warnings(
    labels: LabelSet, transcript: Transcript, omitted: Collection[str] = ()
) -> None:
    """Warn of rejected candidates other than `omitted`, and of speakers who speak only once."""
    if ambiguous := [label for label in labels.get_ambiguous_labels() if label not in omitted]:
        transcript.warnings.append(
            f"kept as speech: {format_examples(ambiguous)} (--label makes a speaker)"
        )
    counts = Counter(utterance.speaker for utterance in transcript.utterances)
    single_use = [
        name
        for name, count in counts.items()
        if count == 1 and classify_label(name) != "capitals" and not parse_name(name).has_title
    ]
    if single_use and len(single_use) < len(counts):
        untimed = all(utterance.start is None for utterance in transcript.utterances)
        is_ambiguous = untimed and any(" " not in name for name in single_use)
        (transcript.warnings if is_ambiguous else transcript.notes).append(
            f"taken as speakers, who speak once: {format_examples(single_use)} (--not-label makes "
            "one speech)"
        )


def _check_coverage(blocks: list[Block], transcript: Transcript) -> None:
    """Reject notes and forms, whose colons mark no speakers; warn where labels may be missed."""
    speaker_count = len({parse_name(block.label).words[-1] for block in blocks})
    speech_length = sum(len(utterance.text) for utterance in transcript.utterances)
    left_out_length = sum(len(text) for _, text, _ in transcript.left_out)
    line_count = sum(len(block.lines) for block in blocks)
    if speaker_count == len(blocks):
        is_brief = 0 < len(blocks) <= 8 and line_count <= 4 * len(blocks)
        if (
            not is_brief
            or left_out_length >= speech_length
            or (left_out_length and len(blocks) == 1)
        ):
            raise NotATranscriptError(
                "no recurring speakers' labels, such as `NAME: text`, were found"
            )
        transcript.warnings.append(
            "nobody speaks twice: if it is no transcript, leave it out (--exclude)"
        )
    elif len({block.label for block in blocks}) == 1:
        transcript.warnings.append("only one speaker was found: check the labels")


def _build_label_set(
    texts: list[str], matches: list[LabelMatch | None], layout: str, settings: ReadSettings
) -> LabelSet:
    indices = [index for index, match in enumerate(matches) if match] or [0]
    # Density is measured between the first and the last label, so that a cover does not dilute it.
    slots = texts[indices[0] : indices[-1] + 1] if len(indices) > 4 else texts
    slot_count = sum(not TIMESTAMP_LINE.fullmatch(text[:60]) for text in slots)
    candidates = [match.label for match in matches if match]
    return LabelSet(
        candidates,
        slot_count // 2 if layout in (NAME_TIME, TIME_NAME) else slot_count,
        collect_words(texts),
        settings,
        selected=select_period_labels(Counter(candidates)) if layout == PERIOD else None,
    )


def read_lines(
    raw_lines: list[Line], settings: ReadSettings, headings: Collection[int] = ()
) -> Transcript:
    """Find the speech in a text, and split it into an utterance per label.

    Parameters
    ----------
    raw_lines : list of (int, str)
        From `number_lines`. A form feed starts a page.
    settings : ReadSettings
    headings : collection of int
        Line numbers that the container format marks as headings.

    Returns
    -------
    Transcript

    Raises
    ------
    NotATranscriptError
        If the text has no recurring labels.
    """
    transcript = Transcript("")
    lines = remove_page_layout(raw_lines, transcript)
    indents = {n: len(text[: len(text) - len(text.lstrip())].expandtabs(4)) for n, text in lines}
    lines = sections.join_bracketed_lines(_normalize_lines(lines, transcript))
    lines = sections.remove_appendices(lines, transcript)
    lines = _join_timestamps(_join_wrapped_labels(split_run_on_lines(lines)))
    texts = [text for _, text in lines]
    layout = transcript.format = choose_layout(texts)
    matches = [match_label(text, layout) for text in texts]
    labels = _build_label_set(texts, matches, layout, settings)
    builder = BlockBuilder(lines, matches, layout, labels, indents, headings)
    blocks = remove_cover(builder.build_blocks(transcript), lines, transcript)
    blocks = remove_header(blocks, labels, transcript)
    remove_footer(blocks, transcript)
    if layout == INLINE:
        blocks = split_inline_labels(blocks, labels, transcript)
    if {"Q1", "A1"} <= labels.accepted:  # numbered questions and answers
        for block in blocks:
            block.label = re.sub(r"^([QA])\d+$", r"\1", block.label)
    joiner = LineJoiner(texts, labels.words)
    for block in blocks:
        text = joiner.join_lines([text for _, text in block.lines])
        start, end = parse_time_range(block.timestamp) if block.timestamp else (None, None)
        transcript.utterances.append(Utterance(block.label, text, block.line, start, end))
    _check_coverage(blocks, transcript)
    spoken_lines = {number for block in blocks for number, _ in block.lines}
    spoken_labels = {
        m.label
        for (number, _), m in zip(lines, matches, strict=True)
        if m and number in spoken_lines
    }
    add_label_warnings(labels, transcript, labels.counts.keys() - spoken_labels)
    return transcript
