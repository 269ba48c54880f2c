"""A row per utterance or post: CSV, TSV, workbooks, and JSON once it is flattened."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.tables.grid import Grid, normalize_column_name
from sits.transcripts.formats.columns import find_columns, get_expected_names
from sits.transcripts.formats.ordering import sort_rows
from sits.transcripts.formats.time_columns import (
    MIN_UNIX_TIME,
    Times,
    parse_dates,
    parse_time_columns,
)
from sits.transcripts.settings import ReadSettings
from sits.transcripts.speakers.names import NO_AUTHOR
from sits.transcripts.transcript import (
    NotATranscriptError,
    Reason,
    Transcript,
    Utterance,
    WordTimes,
    describe_problem,
    format_examples,
)

DELETED = "[deleted]"
_NO_PARENT = {"", "none", "null", "nan", "na", "n/a", "-1"}
_DATE_COLUMN = re.compile(
    r"(?:(?:meta|debate|meeting|session|interview|hearing|recording|episode)_)?date|datum|fecha"
)
_COUNTERS = ("turn", "turn_id", "turn_number", "line", "order", "seq", "sequence", "index")
_GROUPINGS = re.compile(r"title|group|team|dyad|case|topic|video|location|year|day|source|url")
_FORUM_COLUMN = re.compile(
    r"score|permalink|subreddit|votes?|flair|gilded|page_(?:id|title)|section_header"
)
_FORUM_TEXT = re.compile(r"https?://|^\s?(?:>|&gt;)|\[quote|\[\[", re.MULTILINE | re.IGNORECASE)
_SECONDS_PER_DAY = 86_400


def _count_runs(column: pd.Series) -> int:
    return int((column != column.shift()).sum())


def _fill_forward(column: pd.Series) -> pd.Series:
    return column.mask(column == "").ffill().fillna("")


def _find_date_column(frame: pd.DataFrame) -> str | None:
    """Return the column that holds a date without a time of day, if there is one."""
    for name in frame.columns:
        if _DATE_COLUMN.fullmatch(normalize_column_name(name)):
            dates = frame[name]
            if not (dates.str.contains(r"\d:\d") & ~dates.str.contains(r"(?:^|[ T])00?:00")).any():
                return str(name)
    return None


def _split_reused_ids(
    conversations: list[str], dates: list[str], starts: Times, transcript: Transcript
) -> list[str]:
    """Append the date to each conversation id that occurs on several dates."""
    rows_by_id = defaultdict(list)
    for index, conversation in enumerate(conversations):
        rows_by_id[conversation].append(index)
    renamed, reused = list(conversations), []
    for conversation, indices in rows_by_id.items():
        changes = [(a, b) for a, b in pairwise(indices) if dates[a] != dates[b]]
        passes_midnight = all(
            (starts[a] or 0) - (starts[b] or 0) > _SECONDS_PER_DAY - 3600 for a, b in changes
        )
        is_interrupted = any(b - a > 1 for a, b in changes)
        date_count = len({dates[index] for index in indices})
        if not passes_midnight and (date_count <= len(indices) / 2 or is_interrupted):
            reused.append(conversation)
            for index in indices:
                renamed[index] = f"{conversation} {dates[index].removesuffix(' 00:00:00')}"
    if reused:
        transcript.notes.append(
            f"ids that recur on another date start another conversation: {format_examples(reused)}"
        )
    return renamed


def _normalize_post_id(value: str) -> str:
    """Remove Reddit's type prefix, and a spreadsheet's formatting of 1400 as 1400.0 or 1,400."""
    if re.fullmatch(r"\d{1,3}(?:[\s,.]\d{3})+", value):
        return re.sub(r"\D", "", value)
    return re.sub(r"^t[13]_|(?<=\d)\.0$", "", value)


def _is_convokit_speech(frame: pd.DataFrame, rows: list[Utterance]) -> bool:
    """ConvoKit links each spoken utterance to the one before; a forum's replies form a tree."""
    keys = list(map(normalize_column_name, frame.columns))
    if not {"conversation_id", "root"} & set(keys) or any(map(_FORUM_COLUMN.search, keys)):
        return False
    previous_ids: dict[str, str | None] = {}
    link_count = 0
    for row in rows:
        link_count += not row.reply_to or row.reply_to == previous_ids.get(row.conversation)
        previous_ids[row.conversation] = row.id
    forum_count = sum(
        row.speaker.casefold() in NO_AUTHOR or bool(_FORUM_TEXT.search(row.text)) for row in rows
    )
    return link_count >= 0.95 * len(rows) and forum_count <= 0.01 * len(rows)


def _check_replies(transcript: Transcript) -> None:
    rows = transcript.utterances
    ids = {(row.conversation, row.id) for row in rows if row.id}
    replies = [(row.conversation, row.reply_to) for row in rows if row.reply_to]
    if orphan_count := sum(reply not in ids for reply in replies):
        remarks = transcript.warnings if orphan_count > len(replies) / 2 else transcript.notes
        remarks.append(f"{orphan_count} of {len(replies)} replies answer a post that is not there")
    if repeated := sum(bool(row.id) for row in rows) - len(ids):
        transcript.warnings.append(f"posts whose id is used twice in a conversation: {repeated}")


def _count_counter_resets(frame: pd.DataFrame) -> dict[str, int]:
    """Return how often each column of turn numbers decreases."""
    numbers = {
        name: pd.to_numeric(frame[name], errors="coerce")
        for name in frame.columns
        if normalize_column_name(name) in _COUNTERS
    }
    return {name: int((n.diff() < 0).sum()) for name, n in numbers.items() if n.notna().any()}


def _check_order(frame: pd.DataFrame, transcript: Transcript) -> None:
    """Warn of signs that the rows are not one conversation each, in spoken order."""
    rows = transcript.utterances
    speakers = pd.Series([row.speaker for row in rows], dtype=object)
    if len(rows) > 20 and 1 < speakers.nunique() == _count_runs(speakers) < len(rows) / 5:
        transcript.warnings.append(
            "each speaker's rows stand together: sort them into spoken order"
        )
    if missing := set(speakers) & {"NA", "N/A", "NaN", "None", "null", "NULL"}:
        transcript.warnings.append(
            f"{format_examples(sorted(missing))} is taken as a speaker's name"
        )
    ordered = frame.loc[[row.line for row in rows]] if frame.index.is_unique else frame
    for name, reset_count in _count_counter_resets(ordered).items():
        if reset_count >= len({row.conversation for row in rows}):
            transcript.warnings.append(
                f"'{name}' does not count upwards: sort the rows into spoken order, or name "
                "the column that tells conversations apart (--column conversation=NAME)"
            )
    if not any(row.conversation for row in rows):
        for name in frame.columns:
            key = normalize_column_name(name)
            is_grouping = _GROUPINGS.search(key) or key.endswith("id")
            if (
                is_grouping
                and 1 < frame[name].nunique() == _count_runs(frame[name]) <= len(frame) / 3
            ):
                transcript.warnings.append(
                    f"read as one conversation; --column 'conversation={name}' would split it"
                )


def _assign_columns(
    path: Path, frame: pd.DataFrame, settings: ReadSettings, transcript: Transcript
) -> dict[str, list[str]]:
    """Return the columns by role; `reply_to` is present only if the rows are posts."""
    columns = find_columns(path, frame, settings)
    if "start" not in {*columns, *settings.columns} and not _find_date_column(frame):
        # A `date` with a time of day is a timestamp.
        names = [
            name for name in frame.columns if _DATE_COLUMN.fullmatch(normalize_column_name(name))
        ]
        columns |= {"start": names[:1]} if names else {}
    if "reply_to" not in columns or not (
        "id" in columns or (frame[columns["reply_to"][0]] != "").any()
    ):
        columns.pop("id", None)
        columns.pop("reply_to", None)
        is_list = len(frame) > 2 and frame[columns["speaker"][0]].is_unique and not settings.columns
        if is_list and normalize_column_name(columns["text"][0]) not in ("text", "utterance"):
            raise NotATranscriptError("nobody speaks twice: it looks like a list of people")
        if "conversation" not in {*columns, *settings.columns} and (
            name := _find_date_column(frame)
        ):
            dates = _fill_forward(frame[name])
            if 1 < dates.nunique() == _count_runs(dates) <= len(frame) / 2:
                columns["conversation"] = [name]
    roles = ", ".join(f"{role}={'+'.join(names)}" for role, names in columns.items())
    transcript.notes.append(f"columns: {roles}")
    for role, name in settings.columns.items():
        used = normalize_column_name("+".join(columns.get(role, [])))
        if name and normalize_column_name(name) != used:
            transcript.warnings.append(
                f"the column '{name}' that you named for {role} is not used here"
            )
    return columns


def _add_dates(times: Times, dates: Times) -> Times:
    return [
        None if time is None else time + (date or 0)
        for time, date in zip(times, dates, strict=True)
    ]


def _make_times_relative(rows: list[Utterance]) -> None:
    """Convert Unix times to seconds since the conversation's first row."""
    origins: dict[str, float] = {}
    for row in rows:
        if row.start is not None and row.start > MIN_UNIX_TIME:
            origin = origins.setdefault(row.conversation, row.start)
            row.start -= origin
            row.end = row.end - origin if row.end is not None and row.end >= origin else None


def read_frame(
    path: Path,
    frame: pd.DataFrame,
    format_name: str,
    settings: ReadSettings,
    word_times: Sequence[WordTimes | None] = (),
) -> Transcript:
    """Convert a table to utterances in spoken order.

    Parameters
    ----------
    path : Path
        Used in error messages only.
    frame : DataFrame
        Strings, indexed by line number.
    format_name : str
    settings : ReadSettings
    word_times : sequence, optional
        For each row, its words' [start, end] in the unit of the start column, or None.

    Returns
    -------
    Transcript
    """
    if frame.empty:
        raise NotATranscriptError("the table has no rows below its headings")
    transcript = Transcript(format_name)
    columns = _assign_columns(path, frame, settings, transcript)
    are_posts = "reply_to" in columns

    def get_values(role: str, fill: bool = False) -> list[str]:
        parts = [_fill_forward(frame[n]) if fill else frame[n] for n in columns.get(role, [])]
        rows = zip(*(part.tolist() for part in parts), strict=True)
        return [" ".join(row).strip() for row in rows] or [""] * len(frame)

    texts, conversations = get_values("text"), get_values("conversation", fill=True)
    times: dict[str, Times] = dict.fromkeys(("start", "end"), [None] * len(frame))
    divisor = 1.0
    if roles := [role for role in times if role in columns]:
        values = {"+".join(columns[role]): get_values(role) for role in roles}
        parsed, divisor = parse_time_columns(values, texts, not are_posts, transcript)
        times |= dict(zip(roles, parsed, strict=False))
    has_dates = any(
        ":" in v or not v.replace(".", "").isdigit() for v in get_values("start")[:50] if v
    )
    if (date_column := _find_date_column(frame)) and frame[date_column].nunique() > 1:
        dates = _fill_forward(frame[date_column]).tolist()
        ids = list(zip(conversations, get_values("id"), strict=True))
        is_inferred = "conversation" in columns and "conversation" not in settings.columns
        if is_inferred and not (are_posts and len(set(ids)) == len(ids)):
            conversations = _split_reused_ids(conversations, dates, times["start"], transcript)
        spans_dates = len(set(zip(conversations, dates, strict=True))) > len(set(conversations))
        if spans_dates and max(filter(None, times["start"]), default=0) < _SECONDS_PER_DAY:
            days = parse_dates(dates)
            times = {role: _add_dates(column, days) for role, column in times.items()}
            has_dates = True
    used = {name for role, names in columns.items() if role != "conversation" for name in names}
    extras = {name: frame[name].tolist() for name in frame.columns if name and name not in used}
    if len(names := columns.get("conversation", [])) == 1 and names[0] != date_column:
        extras.pop(names[0], None)
    speaker, unnamed_count, previous = "", 0, ""
    for index, (line, name, post_id, parent) in enumerate(
        zip(frame.index.tolist(), *map(get_values, ("speaker", "id", "reply_to")), strict=True)
    ):
        name = " ".join(name.split()).rstrip(": ")
        row = Utterance(
            name,
            texts[index],
            line,
            times["start"][index],
            times["end"][index],
            conversations[index],
        )
        row.metadata = {key: values[index] for key, values in extras.items()} or None
        if word_times and (words := word_times[index]):
            row.word_times = [[start / divisor, end / divisor] for start, end in words]
        if are_posts and (post_id or "id" not in columns):
            row.speaker = name or DELETED
            row.id = _normalize_post_id(post_id) or f"line {line}"
            row.reply_to = None if parent.casefold() in _NO_PARENT else _normalize_post_id(parent)
        else:
            speaker = row.speaker = name or (speaker if row.conversation == previous else "")
            unnamed_count += bool(speaker and row.text and not name)
        previous = row.conversation
        if row.speaker and (name or row.text or row.id):
            transcript.utterances.append(row)
        else:
            transcript.omit(
                [(line, row.text or " ".join((row.metadata or {}).values()))], Reason.NO_SPEAKER
            )
    if unnamed_count:
        transcript.warnings.append(
            f"rows with no speaker were given to the speaker above: {unnamed_count}"
        )
    resets = _count_counter_resets(frame).values()
    sort_rows(transcript, is_numbered=any(count < len(set(conversations)) for count in resets))
    if has_dates:
        _make_times_relative(transcript.utterances)
    if (
        are_posts
        and format_name.startswith("JSON")
        and _is_convokit_speech(frame, transcript.utterances)
    ):
        transcript.notes.append("each row answers the one before, so it is read as speech")
        for row in transcript.utterances:
            row.id = row.reply_to = None
    elif are_posts:
        _check_replies(transcript)
    else:
        _check_order(frame, transcript)
    return transcript


def read_grids(
    path: Path, grids: list[Grid], format_name: str, settings: ReadSettings
) -> Transcript:
    """Read every grid that is a transcript. With several, each has its own conversations."""
    expected = get_expected_names(settings)
    sheets: dict[str, Transcript] = {}
    problems: dict[str, InputError | NotATranscriptError] = {}
    for grid in grids:
        if not grid.rows:
            continue
        try:
            sheet = sheets[grid.sheet] = read_frame(
                path, grid.to_frame(expected), format_name, settings
            )
            title_rows = grid.rows[: grid.find_header_index(expected)]
            sheet.omit(((line, " ".join(cells)) for line, cells in title_rows), Reason.PREAMBLE)
            sheet.omit(grid.stray_cells, Reason.NOTE)
        except (InputError, NotATranscriptError) as problem:
            problems[grid.sheet] = problem
    if not sheets:
        errors = [problem for problem in problems.values() if isinstance(problem, InputError)]
        raise next(iter([*errors, *problems.values()]), NotATranscriptError("it is empty"))
    transcript = Transcript(format_name)
    for name, sheet in sheets.items():
        if len(sheets) > 1:
            for row in sheet.utterances:
                row.conversation = f"{name}/{row.conversation}" if row.conversation else name
        transcript.utterances += sheet.utterances
        transcript.left_out += sheet.left_out
        transcript.notes += [note for note in sheet.notes if note not in transcript.notes]
        transcript.warnings += sheet.warnings
    transcript.warnings += [
        f"sheet '{name}' is skipped: {describe_problem(path, problem)}"
        for name, problem in problems.items()
    ]
    return transcript
