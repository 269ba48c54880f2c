"""Settings of the issue analysis."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from sits.core.settings import Settings

MAX_ISSUE_COUNT = 200


class IssueSettings(Settings):
    """How the issues are defined. No setting affects the chains."""

    count: int | None = Field(None, ge=1, le=MAX_ISSUE_COUNT)  # None: by the size of the corpus
    codebook: Path | None = None  # The user's own issues: name and description
    sheet: Path | None = None  # An edited issue sheet, which renames and merges issues

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        if self.codebook is not None and (self.count is not None or self.sheet is not None):
            raise ValueError("a codebook defines the issues and their names: omit count and sheet")
        return self
