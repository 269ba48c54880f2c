"""Settings of subgroup detection."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sits.core.settings import Settings

# The nine conditions of Dasigi et al. (2012), in the order of their Table 4.
Condition = Literal["rand", "swd", "sd", "se", "sd+se", "ia", "sd+ia", "se+ia", "sd+se+ia"]


class SubgroupSettings(Settings):
    """The `subgroups` section of the config; see docs/subgroups.md."""

    method: Literal["signed", Condition] = "signed"
    seed: int = Field(1, ge=0)
    # For `signed`:
    max_sides: int = Field(6, ge=2, le=12)
    link_people: bool = True  # A name refers to the same speaker in every conversation
    # For the paper's conditions with implicit attitudes:
    topics: int = Field(50, ge=1, le=1000)
    iterations: int = Field(200, ge=1, le=100_000)
    background: Path | None = None  # Plain text that is added to the LDA training corpus
