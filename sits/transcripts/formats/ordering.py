"""Sorting of a table's rows into spoken order, by their times and reply links."""

from collections import defaultdict
from itertools import pairwise

from sits.transcripts.formats.time_columns import MIN_UNIX_TIME
from sits.transcripts.transcript import Transcript, Utterance, format_examples

_MAX_OVERLAP = 10  # seconds; a shorter step back is overlapping speech, and needs no warning


def _sort_parents_first(rows: list[Utterance]) -> list[Utterance]:
    """Delay each reply until its parent has been emitted; keep the order otherwise."""
    pending_ids = {row.id for row in rows}
    waiting = defaultdict(list)
    ordered = []
    for row in rows:
        if row.reply_to and row.reply_to != row.id and row.reply_to in pending_ids:
            waiting[row.reply_to].append(row)
            continue
        stack = [row]
        while stack:
            ordered.append(current := stack.pop())
            pending_ids.discard(current.id)
            stack += reversed(waiting.pop(current.id or "", []))
    return ordered + [row for cycle in waiting.values() for row in cycle]


def _is_reversed(rows: list[Utterance]) -> bool:
    starts = [row.start for row in rows if row.start is not None]
    balance = sum((b < a) - (b > a) for a, b in pairwise(starts))
    if balance:
        return balance > 0
    indices = {row.id: index for index, row in enumerate(rows) if row.id}
    links = [indices[r.reply_to] > i for i, r in enumerate(rows) if r.reply_to in indices]
    return sum(links) > len(links) / 2


def _has_clock_restarts(rows: list[Utterance], descents: list[int]) -> bool:
    """Return whether each descent returns to the start of a stretch with several speakers."""
    runs = [rows[a:b] for a, b in pairwise([0, *descents, len(rows)])]
    if any(row.id or (row.start or 0) > MIN_UNIX_TIME for row in rows):
        return False
    for run, following in pairwise(runs):
        first, last = run[0].start or 0, run[-1].start or 0
        is_restart = (following[0].start or 0) <= first + 0.1 * (last - first)
        if not is_restart or len({row.speaker for row in run}) < 2:
            return False
    return len(descents) <= max(1, len(rows) / 10)


def sort_rows(transcript: Transcript, is_numbered: bool) -> None:
    """Sort each conversation of `transcript.utterances` in place, and report what moved.

    Parameters
    ----------
    transcript : Transcript
    is_numbered : bool
        The table has a turn counter that increases. Its order is then kept, unless the times
        show that the whole table is newest first.
    """
    conversations = defaultdict(list)
    for row in transcript.utterances:
        conversations[row.conversation].append(row)
    sorted_lines, kept_lines, moved_count = [], [], 0
    for name, original in conversations.items():
        rows = original[::-1] if _is_reversed(original) else original
        timed = [row for row in rows if row.start is not None]
        steps = [(b.start or 0) - (a.start or 0) for a, b in pairwise(timed)]
        descents = [index for index, step in enumerate(steps, 1) if step < -_MAX_OVERLAP]
        is_speech = not any(row.id for row in rows)
        if descents and (_has_clock_restarts(timed, descents) or (is_numbered and is_speech)):
            kept_lines.append(timed[descents[0]].line)
        elif min(steps, default=0) < 0 and not (is_numbered and is_speech):
            sorted_lines += [timed[descents[0]].line] if descents and is_speech else []
            keys, start = [], timed[0].start
            for row in rows:  # a row without a time stays behind its predecessor
                keys.append(start := start if row.start is None else row.start)
            rows = [rows[i] for i in sorted(range(len(rows)), key=lambda i: keys[i] or 0)]
        conversations[name] = rows = rows if is_speech else _sort_parents_first(rows)
        moved_count += sum(a is not b for a, b in zip(rows, original, strict=True))
    if moved_count:
        transcript.utterances = [row for rows in conversations.values() for row in rows]
        transcript.notes.append(f"rows moved into spoken order: {moved_count}")
    if sorted_lines:
        transcript.warnings.append(
            f"the times run backwards at line {format_examples(sorted_lines)}, so the rows were "
            "sorted by time: to keep the file's order, pass --column start="
        )
    if kept_lines:
        transcript.warnings.append(
            f"the times run backwards at line {format_examples(kept_lines)}; the file's order is "
            "kept: if a new conversation starts there, add a conversation column"
        )
