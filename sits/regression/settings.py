"""Settings of one regression."""

from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from sits.core.settings import Settings


class RegressionSettings(Settings):
    """A formula and the turns to which it applies. No setting affects the chains."""

    formula: str = Field(max_length=2000)
    subset: dict[str, list[str]] = Field(default_factory=dict)  # By column, the values to keep
    issue: str | None = None  # The name or number of the issue that the outcome refers to
    coding: Path | None = None  # A filled coding sheet, which corrects the model's errors

    @field_validator("subset", mode="before")
    @classmethod
    def _normalize_subset(cls, subset: Any) -> Any:
        if not isinstance(subset, dict):
            return {} if subset is None else subset
        return {
            column: list(map(str, values if isinstance(values, list | tuple) else [values]))
            for column, values in subset.items()
        }

    @field_validator("issue", mode="before")
    @classmethod
    def _normalize_issue(cls, issue: Any) -> Any:
        return str(issue) if isinstance(issue, int) else issue
