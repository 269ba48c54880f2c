"""The settings of a model run, excluding the seed and the number of chains."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sits.core.settings import Settings
from sits.samplers.registry import DEFAULT_MODEL, MODELS, ModelName, ModelSpec

Granularity = Literal["finest", "finer", "auto", "coarser", "coarsest"]
MAX_CHAINS = 1000
ChainCount = Annotated[int, Field(ge=1, le=MAX_CHAINS)]
Seed = Annotated[int, Field(ge=0)]
Concentration = Annotated[float, Field(ge=1e-4, le=1e4)]

# With only alpha set, `ensemble` is plain P-SITS, whose two initialisations converge slowly.
_PLAIN_DEFAULTS = {"iterations": 2000, "evidence": False}
_UNTRAINED_DEFAULTS = {"iterations": 200}  # With `evidence` false


def _is_plain(values: dict[str, Any]) -> bool:
    has_granularity = values["segments"] is not None or values["granularity"] != "auto"
    return values["alpha"] is not None and not has_granularity


def get_setting_names(model: str) -> set[str]:
    """Return the names of the settings that apply to `model`."""
    names = set(MODELS[model].defaults)
    return names | {"burn_in", "lag"} if names else names


class ModelSettings(Settings):
    """Model settings. After validation, inapplicable ones are None and the rest have defaults."""

    model: ModelName = DEFAULT_MODEL
    topics: int | None = Field(None, ge=1, le=2000)
    iterations: int | None = Field(None, ge=1, le=10_000_000)  # For `ensemble`, per restart
    burn_in: int | None = Field(None, ge=0)
    lag: int | None = Field(None, ge=1)
    start: Literal["none", "all"] | None = None  # The turns that shift initially
    paths: Literal["minimal", "exact"] | None = None
    granularity: Granularity | None = None
    segments: float | None = Field(None, ge=1)  # Mean count per conversation
    restarts: int | None = Field(None, ge=1, le=10_000)  # Per chain; None: set by corpus size
    evidence: bool | None = None
    alpha: Concentration | None = None  # A value fixes it; None: sampled or the model's default
    beta: Concentration | None = None
    gamma: Concentration | None = None

    @model_validator(mode="before")
    @classmethod
    def _add_defaults(cls, provided: Any) -> Any:
        model = provided.get("model", DEFAULT_MODEL) if isinstance(provided, dict) else None
        if not isinstance(model, str) or model not in MODELS:
            return provided
        provided = {key: value for key, value in provided.items() if value is not None}
        values = MODELS[model].defaults | provided
        if MODELS[model].pools_restarts and _is_plain(values):
            values |= _PLAIN_DEFAULTS | provided
        if MODELS[model].pools_restarts and not values["evidence"] and not _is_plain(values):
            values |= _UNTRAINED_DEFAULTS | provided
        iterations = values.get("iterations")
        if isinstance(iterations, int | float) and 1 <= iterations < float("inf"):
            # The paper's 5,000 iterations give its burn-in of 500 and its lag of 25.
            burn_in_divisor, lag_divisor = (2, 20) if MODELS[model].pools_restarts else (10, 200)
            if values.get("evidence"):  # Its draws alternate between two samplers
                lag_divisor *= 2
            values.setdefault("burn_in", int(iterations) // burn_in_divisor)
            values.setdefault("lag", max(1, int(iterations) // lag_divisor))
        return values

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        allowed = get_setting_names(self.model)
        for name, value in self:
            if value is not None and name not in allowed | {"model"}:
                accepted = ", ".join(sorted(allowed)) or "no settings"
                raise ValueError(f"{self.model} has no setting '{name}'. It takes {accepted}")
        if allowed and not self.kept_iterations:
            raise ValueError("no draw would be kept: raise iterations, or lower burn_in or lag")
        if self.segments is not None and self.granularity != "auto":
            raise ValueError("set either segments or granularity, not both")
        return self

    @property
    def spec(self) -> ModelSpec:
        """The model's entry in the registry."""
        return MODELS[self.model]

    def count_chains(self, requested: int) -> int:
        """Return the number of chains to run: `requested`, or 1 for a deterministic model."""
        return 1 if self.spec.is_deterministic else requested

    @property
    def uses_evidence_model(self) -> bool:
        """Whether the trained evidence guides the shifts, so that every turn can shift."""
        return bool(self.evidence)

    @property
    def is_plain(self) -> bool:
        """Whether `ensemble` runs as plain P-SITS, with only alpha controlling the granularity."""
        return _is_plain(dict(self)) and not self.uses_evidence_model

    @property
    def kept_iterations(self) -> range:
        """The iterations, counted from 1, after which a draw is kept."""
        if self.iterations is None or self.burn_in is None or self.lag is None:
            return range(0)
        return range(self.burn_in + self.lag, self.iterations + 1, self.lag)
