"""The base of every group of settings, in the config and in the API alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, and a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def map_paths(value: Any, function: Callable[[Path], Path]) -> Any:
    """Apply `function` to every Path in `value`, through settings, dicts, lists and tuples."""
    match value:
        case Path():
            return function(value)
        case BaseModel():
            fields = {
                name: map_paths(getattr(value, name), function) for name in value.model_fields_set
            }
            return value.model_copy(update=fields)
        case dict():
            return {key: map_paths(item, function) for key, item in value.items()}
        case list() | tuple():
            return type(value)(map_paths(item, function) for item in value)
    return value


def list_paths(value: Any) -> list[Path]:
    """Return every Path in `value`, sorted."""
    paths: set[Path] = set()

    def collect(path: Path) -> Path:
        paths.add(path)
        return path

    map_paths(value, collect)
    return sorted(paths)
