"""Conversion of a table's time columns to seconds. Units and separators are inferred per table."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise
from statistics import median

from dateutil import parser as date_parser

from sits.tables.grid import normalize_column_name
from sits.transcripts.times import parse_seconds
from sits.transcripts.transcript import Transcript, format_examples

Times = list[float | None]
MIN_UNIX_TIME = 1e8  # smaller values are offsets into a recording
_MILLISECOND_NAME = re.compile(r"(?:^|_)(?:ms|msecs?|millis(?:econds?)?)$")
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'])\d{3}(?:\1\d{3})*")
_DATE = re.compile(r"\d{1,4}([./-])\d\d?\1\d{2,4}|\d{4}-\d\d-\d|[A-Za-z]{3}.{1,25}\b\d{4}\b")
_MIN_MILLISECONDS_PER_WORD = 30  # no word lasts this many seconds
_MAX_DAYS_PER_WORD = 0.01  # no word is this short in seconds
_MIN_SERIAL_DATE = 20_000  # days since 1900
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=4096)
def _parse_date(value: str, is_day_first: bool) -> float | None:
    if len(value) > 50 or not _DATE.search(value):
        return None
    try:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            is_day_first = is_day_first and not value[:4].isdigit()
            default = _EPOCH.replace(tzinfo=None)
            moment = date_parser.parse(value, default=default, dayfirst=is_day_first, ignoretz=True)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError, ArithmeticError:
        return None


def _measure_variation(times: Times) -> float:
    return sum(abs(b - a) for a, b in pairwise(time for time in times if time is not None))


def parse_dates(values: Sequence[str]) -> Times:
    """Return `values` as Unix times, None where a value is not a date.

    `01/02/2024` is read day first or month first, whichever keeps the rows closer in time.
    """
    month_first = [_parse_date(value, False) for value in values]
    if not any(re.match(r"\d\d?[./-]", value) for value in values):
        return month_first
    return min(month_first, [_parse_date(value, True) for value in values], key=_measure_variation)


def _count_descents(times: Times) -> int:
    return sum(b < a for a, b in pairwise(time for time in times if time is not None))


def _parse_numbers(columns: list[list[str]], name: str, transcript: Transcript) -> list[Times]:
    """Read `1,400` as 1400 or 1.4, whichever the other values of the columns support."""
    decimal = [list(map(parse_seconds, values)) for values in columns]
    values = [value for column in columns for value in column if value]
    grouped = [value for value in values if not value.isdecimal()]
    if not grouped or not all(map(_GROUPED.fullmatch, grouped)):
        return decimal
    thousands = [[parse_seconds(re.sub(r"\D", "", value)) for value in c] for c in columns]
    gain = sum(map(_count_descents, decimal)) - sum(map(_count_descents, thousands))
    is_certain = any(len(value) > 7 or " " in value or "'" in value for value in grouped)
    if gain > 0 or is_certain:
        transcript.notes.append(f"'{name}' has thousands separators")
        return thousands
    if gain == 0 and "," in grouped[0]:
        transcript.warnings.append(
            f"'{grouped[0]}' in '{name}' is read with a decimal comma: if the comma separates "
            "thousands, remove it"
        )
    return decimal


def parse_time_columns(
    columns: dict[str, list[str]], texts: list[str], is_speech: bool, transcript: Transcript
) -> tuple[list[Times], float]:
    """Convert the start column, and the end column if there is one.

    Parameters
    ----------
    columns : dict of str to list of str
        Values by column name, the start first.
    texts : list of str
        Each row's text. Its length reveals times in milliseconds.
    is_speech : bool
        False for posts, whose intervals say nothing about the unit.
    transcript : Transcript
        Receives notes and warnings.

    Returns
    -------
    times : list of list of float or None
        Seconds for each column; Unix times where the values are dates.
    divisor : float
        1000 if the values were milliseconds, else 1.
    """
    name = next(iter(columns))
    times = _parse_numbers(list(columns.values()), name, transcript)
    is_numeric = any(time is not None for time in times[0])
    for index, (column_name, values) in enumerate(columns.items()):
        if times[index].count(None) > (len(values) + values.count("")) / 2:
            dates = parse_dates(values)
            if dates.count(None) < times[index].count(None):
                times[index], is_numeric = dates, False
        pairs = zip(values, times[index], strict=True)
        if unparsed := [value for value, time in pairs if time is None and re.search(r"\d", value)]:
            transcript.notes.append(
                f"not read as times in '{column_name}': {format_examples(unparsed, 2)}"
            )
    known = [time for time in times[0] if time is not None]
    if not is_numeric or not known or any(":" in value for value in columns[name]):
        return times, 1
    is_milliseconds = bool(_MILLISECOND_NAME.search(normalize_column_name(name)))
    is_milliseconds |= median(known) > 1000 * MIN_UNIX_TIME
    if not is_milliseconds and is_speech and median(known) < MIN_UNIX_TIME:
        ends = times[1] if len(times) > 1 else [*times[0][1:], None]
        rates = [
            abs(end - start) / (text.count(" ") + 1)
            for start, end, text in zip(times[0], ends, texts, strict=True)
            if start is not None and end is not None and end != start
        ]
        rate = median(rates) if rates else 0
        if 0 < rate < _MAX_DAYS_PER_WORD and min(known) > _MIN_SERIAL_DATE:
            transcript.notes.append(f"'{name}' is read as a spreadsheet's serial dates")
            origin = min(known)
            return [
                [None if t is None else round((t - origin) * 86_400, 3) for t in column]
                for column in times
            ], 1
        if rate > _MIN_MILLISECONDS_PER_WORD and len(times) > 1:
            is_milliseconds = True
            transcript.notes.append(f"'{name}' is read as milliseconds")
        elif rate > 5 * _MIN_MILLISECONDS_PER_WORD:
            transcript.warnings.append(
                f"'{name}' is read as seconds, which gives {rate:,.0f} s a word: if it holds "
                "milliseconds, name it start_ms"
            )
    if not is_milliseconds:
        return times, 1
    return [[None if time is None else time / 1000 for time in column] for column in times], 1000
