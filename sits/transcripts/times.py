"""Timestamp patterns and parsing."""

import re
import unicodedata

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2}){0,2}(?:[.,]\d{1,7})?(?:\s?[AaPp][Mm]\b)?"
_DAY = r"(?:\d{1,4}[/-]\d\d?[/-]\d{1,4},?|(?:To|Yester)day at)\s"
_POINT = rf"(?:(?:{_DAY})?{CLOCK}|\d{{1,6}}\.\d{{1,3}}s?)"
# `0:03`, `(01:23)`, `[00:01.5 --> 00:04.0]`, `#00:01:02-3#`, `[1.5s - 4.0s]`
TIMESTAMP = (
    rf"(?:[\[(]\s?{_POINT}(?:\s{{0,3}}(?:-{{0,2}}>|[-–])\s{{0,3}}{_POINT})?\s?[\])]"
    rf"|{_POINT}\t{_POINT}|#{CLOCK}(?:-\d)?#"
    rf"|(?:{_DAY})?{CLOCK}(?:\s{{0,3}}(?:-{{0,2}}>|[-–])\s{{0,3}}{CLOCK})?)"
)
_CLOCK = re.compile(
    r"(?:(\d+):)?(\d+):(\d+)(?:[.,](\d+)|[:;]\d+)?\s?(?:([ap])m)?", flags=re.IGNORECASE
)
_UNITS = re.compile(
    r"(?:PT)?(?:(\d+)\s?h\s?)?(?:(\d+)\s?m(?:in)?\s?)?(?:(\d+(?:[.,]\d+)?)\s?(?:s|sec)?)?",
    flags=re.IGNORECASE,
)


def parse_seconds(value: str) -> float | None:
    """Convert `1:21`, `0:01:21.5`, `1M 21S` or `81` to seconds; return None for other values."""
    value = unicodedata.normalize("NFKC", value).strip("[]() ")
    if not value or len(value) > 30:
        return None
    if re.fullmatch(r"\d+(?:\.\d+)?(?:[eE][+-]?\d\d?)?", value):
        return float(value)
    if grouped := re.fullmatch(r"(\d{1,3}([ ,.'])\d{3}(?:\2\d{3})*)(?!\2)[.,](\d+)", value):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}")  # 1.234,5
    if match := _CLOCK.fullmatch(value):
        first, second, third, fraction, meridiem = match.groups()
        parts = [int(first or 0), int(second), int(third)]
        if meridiem:
            parts = parts if first else [*parts[1:], 0]
            parts[0] = parts[0] % 12 + 12 * (meridiem.lower() == "p")
        return 3600 * parts[0] + 60 * parts[1] + parts[2] + float(f"0.{fraction or 0}")
    if (match := _UNITS.fullmatch(value)) and match.lastindex:
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    return None


def parse_time_range(timestamp: str | None) -> tuple[float | None, float | None]:
    """Return the start and end of a `TIMESTAMP` match in seconds, None where absent."""
    times = [*map(parse_seconds, re.findall(_POINT, re.sub(_DAY, "", timestamp or ""))), None, None]
    return times[0], times[1]
