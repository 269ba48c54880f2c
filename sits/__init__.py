"""Find who steers a conversation: `sits.fit(sits.prepare(sits.read(paths)))`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sits.core.errors import InputError

if TYPE_CHECKING:
    from sits.api import Result, find_sides, fit, prepare, read, tag_agreement, train

__all__ = ["InputError", "Result", "find_sides", "fit", "prepare", "read", "tag_agreement", "train"]


def __getattr__(name: str) -> Any:
    """Load the API on first use, because every command and chain job imports this package."""
    if name in __all__:
        return getattr(import_module("sits.api"), name)
    raise AttributeError(f"module 'sits' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
