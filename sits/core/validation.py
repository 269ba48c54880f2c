"""Validation of settings, with messages that name the key and the remedy."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sits.core.errors import InputError
from sits.core.settings import Settings


def format_validation_error(details: ErrorDetails, known_keys: Collection[str]) -> str:
    """Describe `details` without its key path. A misspelt key is matched against `known_keys`."""
    if details["type"] == "extra_forbidden":
        matches = get_close_matches(str(details["loc"][-1]), sorted(known_keys), 1)
        return "unknown key. " + (
            f"Write '{matches[0]}' if you meant that" if matches else "Remove it"
        )
    message = details["msg"].removeprefix("Value error, ")
    if details["type"] == "value_error" or isinstance(details["input"], dict | list):
        return message
    return f"{message}, not {details['input']!r}"


def validate_settings[S: Settings](settings_class: type[S], values: Mapping[str, Any]) -> S:
    """Return `values` as a `settings_class`, or raise `InputError` with a line per error."""
    try:
        return settings_class.model_validate(dict(values))
    except ValidationError as error:
        lines = [
            ": ".join(
                [
                    *map(str, details["loc"][:1]),
                    format_validation_error(details, settings_class.model_fields),
                ]
            )
            + "."
            for details in error.errors()
        ]
        raise InputError("\n".join(lines)) from None
