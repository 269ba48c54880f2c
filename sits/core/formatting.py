"""Formatting of values in messages."""

from collections.abc import Iterable


def format_truncated_list(names: Iterable[object], max_count: int = 3) -> str:
    """Return the first `max_count` of `names` in quotes, followed by a count of the others."""
    quoted = [f"'{name}'" for name in names]
    suffix = f" and {len(quoted) - max_count:,} more" if len(quoted) > max_count else ""
    return ", ".join(quoted[:max_count]) + suffix


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, with a plural "s" unless it is 1."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
