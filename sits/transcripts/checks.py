"""Warnings about a parsed file that hold for every format."""

import re
from collections import Counter
from itertools import groupby

from sits.transcripts.annotations import strip_annotations
from sits.transcripts.transcript import Reason, Transcript, format_examples

_MIN_LONG_TURN_WORDS = 300
_MAX_UNASSIGNED_SHARE = 0.25
_MIN_UNASSIGNED_WORDS = 150
_UNASSIGNED = (Reason.PREAMBLE, Reason.APPENDIX, Reason.INSERTION, Reason.NO_SPEAKER)


def _count_words(text: str) -> int:
    """Approximate the word count by length, which also holds for scripts without spaces."""
    return text.count(" ") + 1 if " " in text[:200] or len(text) < 200 else len(text) // 2


def _warn_of_long_turns(transcript: Transcript) -> None:
    """A missed label or an appendix shows as a turn far longer than the rest."""
    speech = (row for row in transcript.utterances if row.id is None)
    runs = (list(run) for _, run in groupby(speech, lambda row: (row.conversation, row.speaker)))
    turns = sorted(
        ((sum(_count_words(r.text) for r in run), run[0].line or 0) for run in runs), reverse=True
    )
    if len(turns) < 2:
        return
    ninetieth_percentile = turns[1 + len(turns) // 10][0]
    threshold = max(_MIN_LONG_TURN_WORDS, min(10 * ninetieth_percentile, 5 * turns[1][0]))
    if long_turns := [turn for turn in turns if turn[0] > threshold]:
        locations = (
            f"{transcript.format_location(line)} with {count:,} words" for count, line in long_turns
        )
        transcript.warnings.append(
            f"a turn is far longer than the rest, at {format_examples(locations, 3)}: check it "
            "for a missed label or a written document"
        )


def _warn_of_unassigned_text(transcript: Transcript) -> None:
    counts: Counter[Reason] = Counter()
    first_lines: dict[Reason, int] = {}
    for line, text, reason in transcript.left_out:
        if reason in _UNASSIGNED:
            counts[reason] += _count_words(text)
            first_lines.setdefault(reason, line)
    total = counts.total() + sum(_count_words(row.text) for row in transcript.utterances)
    if counts.total() > max(_MIN_UNASSIGNED_WORDS, _MAX_UNASSIGNED_SHARE * total):
        parts = (
            f"{count:,} words from {transcript.format_location(first_lines[reason])} ({reason})"
            for reason, count in counts.most_common()
        )
        transcript.warnings.append(
            f"{counts.total() / total:.0%} of the text has no speaker and is left out: "
            f"{', '.join(parts)}; --left-out lists it"
        )


def check_transcript(transcript: Transcript) -> None:
    """Add warnings of overlong turns and unassigned text, and a count of direct messages."""
    _warn_of_long_turns(transcript)
    _warn_of_unassigned_text(transcript)
    if count := sum(reason == Reason.DIRECT_MESSAGE for *_, reason in transcript.left_out):
        transcript.notes.append(f"direct messages left out: {count}")


def compute_opening_key(transcript: Transcript) -> str:
    """Return the first letters of the speech, which copies share; empty if it is too short."""
    text = " ".join(row.text[:500] for row in transcript.utterances[:500])
    key = re.sub(r"\W+", "", strip_annotations(text[:5000], [])).casefold()[:2000]
    return key if len(key) > 80 else ""
