"""Parsing of JSON and JSON Lines, and conversion of their values to text."""

import json
from pathlib import Path
from typing import Any

from sits.core.errors import InputError
from sits.io.text import normalize_text
from sits.transcripts.transcript import number_lines


def parse_json_values(path: Path, text: str) -> list[tuple[int, Any]]:
    """Return each top-level value of `text` with its line: one for JSON, many for JSON Lines."""
    decoder = json.JSONDecoder(strict=False)
    values, index, line = [], 0, 1
    text = "\n".join(line for _, line in number_lines(text))
    try:
        while (start := json.decoder.WHITESPACE.match(text, index).end()) < len(text):  # type: ignore[attr-defined]
            line += text.count("\n", index, start)
            value, index = decoder.raw_decode(text, start)
            values.append((line, value))
            line += text.count("\n", start, index)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}, line {getattr(error, 'lineno', line)}: not valid JSON; the file may be "
            "truncated. Fix it or export it again."
        ) from error
    return values


def format_value(value: Any) -> str:
    """Return a JSON `value` as normalized text: an object's name, or a list's joined text."""
    if isinstance(value, dict):  # "speaker": {"name": ...}
        value = next((value[key] for key in ("name", "username", "id") if key in value), None)
    if isinstance(value, list):  # Telegram's text is a list of pieces
        fragments = (
            fragment.get("text") if isinstance(fragment, dict) else fragment for fragment in value
        )
        return " ".join(fragment for fragment in fragments if isinstance(fragment, str))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if value is None or value != value:
        return ""
    # A lone surrogate is legal in JSON but cannot be written to a file.
    return normalize_text(str(value).encode(errors="replace").decode()).strip()
