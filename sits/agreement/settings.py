"""Settings of the reproduction of Galley et al. The packaged models have none."""

from pydantic import Field

from sits.core.settings import Settings


class GalleySettings(Settings):
    window: int = Field(10, ge=1, le=1000)  # Maximum lag of a context tag, in spurts
    beam: int = Field(100, ge=1, le=10_000)  # Beam width
    iterations: int = Field(80, ge=1, le=10_000)  # Maximum L-BFGS iterations
    meetings: int | None = Field(None, ge=2)  # Meetings used per split; None uses all
