"""The config's schema. Everything is checked here, before any job starts."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from sits.agreement.settings import GalleySettings
from sits.core.errors import InputError
from sits.core.settings import Settings, list_paths
from sits.core.validation import format_validation_error
from sits.corpus.settings import PrepareSettings
from sits.datasets.names import NAMES
from sits.issues.settings import IssueSettings
from sits.regression.settings import RegressionSettings
from sits.samplers.registry import DEFAULT_MODEL
from sits.samplers.settings import ChainCount, ModelSettings, Seed, get_setting_names
from sits.subgroups.settings import SubgroupSettings
from sits.transcripts.settings import ReadSettings

RESERVED_NAMES = ("work", "paper", "sensitivity")  # Subdirectories of results/ in use
LABELS = ("boundaries", "influencers", "sides", "topic_codes")
DEFAULT_SHARD_TURNS = 250_000

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=60)]


def _wrap_in_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _validate_public_name(name: str) -> str:
    if name not in NAMES:
        raise ValueError(f"there is no public data set '{name}'. There are {', '.join(NAMES)}")
    return name


class RunEntry(Settings):
    """A model and its settings. A list of `topics` expands to one run per value."""

    name: Name | None = None
    models: list[ModelSettings] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _expand_topics(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        values = {key: value for key, value in raw.items() if key != "name"}
        models = [values | {"topics": topics} for topics in _wrap_in_list(values.get("topics"))]
        return {"name": raw.get("name"), "models": models}

    def get_label(self, settings: ModelSettings) -> str:
        """Return the run's name in paths and tables."""
        if self.name and len(self.models) == 1:
            return self.name
        is_default = settings.model == DEFAULT_MODEL and settings.topics == ModelSettings().topics
        suffix = "" if is_default or settings.topics is None else f"-k{settings.topics}"
        return (self.name or settings.model) + suffix


def _validate_unique_labels(runs: list[RunEntry]) -> list[RunEntry]:
    labels = [run.get_label(settings).lower() for run in runs for settings in run.models]
    if duplicates := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(f"two runs are called '{duplicates[0]}'. Drop one, or give it a `name`")
    return runs


Runs = Annotated[list[RunEntry], Field(min_length=1), AfterValidator(_validate_unique_labels)]


class TrainingLabels(Settings):
    """The labels to adapt the shift model to, as for `sits train`."""

    sheets: Annotated[tuple[Path, ...], BeforeValidator(_wrap_in_list)] = ()
    boundaries: Path | None = None
    marks: Path | None = None


class TrainingData(Settings):
    """The labelled tables behind the shipped weights, which sits cannot download."""

    agreement: dict[str, Path] = Field(default_factory=dict)
    shifts: Path | None = None


class DatasetEntry(Settings):
    public: Annotated[str, AfterValidator(_validate_public_name)] | None = None
    transcripts: Annotated[tuple[Path, ...], BeforeValidator(_wrap_in_list)] = ()
    title: str | None = None
    read: ReadSettings = Field(default_factory=ReadSettings)
    prepare: PrepareSettings = Field(default_factory=PrepareSettings)
    boundaries: Path | None = None
    influencers: Path | None = None
    sides: Path | None = None
    topic_codes: Path | None = None
    agreement: bool | None = None  # None: tag if the language is supported
    subgroups: SubgroupSettings | None = Field(default_factory=SubgroupSettings)
    conversations: Path | None = None
    participants: Path | None = None
    issues: IssueSettings = Field(default_factory=IssueSettings)
    regressions: dict[Name, RegressionSettings] = Field(default_factory=dict)
    train: TrainingLabels | None = None
    sensitivity: bool = False
    shard_turns: int = Field(DEFAULT_SHARD_TURNS, ge=1)  # A larger corpus is split into shards
    out: Path | None = None
    runs: Runs | None = None
    chains: ChainCount | None = None
    seed: Seed | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_subgroups_flag(cls, raw: Any) -> Any:
        if isinstance(raw, dict) and isinstance(is_enabled := raw.get("subgroups"), bool):
            return raw | {"subgroups": {} if is_enabled else None}
        return raw

    @model_validator(mode="after")
    def _validate_source(self) -> Self:
        if bool(self.public) == bool(self.transcripts):
            raise ValueError("give either `transcripts` (your files) or `public` (a name)")
        if self.boundaries and self.topic_codes:
            raise ValueError("give either `boundaries` or `topic_codes`, not both")
        if self.train and not list_paths(self.train):
            raise ValueError("`train` needs `sheets`, `boundaries` or `marks`")
        file_keys = self.model_fields_set & {"read", *LABELS}
        if self.public and file_keys:
            raise ValueError(f"`{min(file_keys)}` goes with `transcripts`, not with `public`")
        return self


class Config(Settings):
    version: Literal[1] = 1
    seed: Seed = 1
    chains: ChainCount = 10
    runs: Runs = Field([{}], validate_default=True)  # type: ignore[list-item]
    # These two replace the values of every run that takes them: a quick trial of a long protocol.
    iterations: int | None = Field(None, ge=1)
    restarts: int | None = Field(None, ge=1)
    datasets: dict[Name, DatasetEntry] = Field(min_length=1)
    # For the target `paper` and the training targets.
    galley: GalleySettings = Field(default_factory=GalleySettings)
    forums: DatasetEntry | None = None
    training: TrainingData = Field(default_factory=TrainingData)

    @model_validator(mode="after")
    def _validate_dataset_names(self) -> Self:
        used_names = set(RESERVED_NAMES)
        for name in self.datasets:
            if name.lower() in used_names:
                raise ValueError(
                    f"the data set's name '{name}' is reserved or repeated. Choose another"
                )
            used_names.add(name.lower())
        return self

    @model_validator(mode="after")
    def _validate_forums(self) -> Self:
        if self.forums and not self.forums.sides:
            raise ValueError("`forums` needs `transcripts` and `sides`")
        return self

    def expand_runs(self, entry: DatasetEntry) -> dict[str, ModelSettings]:
        """Return the settings of each of the data set's runs, by label."""
        runs = entry.runs or self.runs
        return {
            run.get_label(model): self._apply_overrides(model)
            for run in runs
            for model in run.models
        }

    def _apply_overrides(self, settings: ModelSettings) -> ModelSettings:
        names = {"iterations", "restarts"} & get_setting_names(settings.model)
        changes = self.model_dump(include=names, exclude_none=True)
        if "iterations" in changes:
            changes |= {"burn_in": None, "lag": None}
        return ModelSettings(**settings.model_dump() | changes)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the config's path.") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML. Correct it.\n{error}") from error
    if not isinstance(values, dict | None):
        raise InputError(f"{path}: expected lines such as `chains: 10`.")
    return values or {}


def parse_config(values: dict[str, Any], origin: str, skip_depth: int = 0) -> Config:
    """Validate `values`. Messages name `origin`, and omit `skip_depth` parts of a key path."""
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        messages = dict.fromkeys(_format_error(details, skip_depth) for details in error.errors())
        raise InputError("\n".join(f"{origin}: {details}" for details in messages)) from None


def _format_error(details: ErrorDetails, skip_depth: int) -> str:
    parts = list(details["loc"])[skip_depth:]
    if "models" in parts:  # RunEntry's inner list, which the user never wrote
        del parts[parts.index("models") : parts.index("models") + 2]
    key_path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)
    groups = Config, DatasetEntry, ModelSettings, ReadSettings, PrepareSettings, SubgroupSettings
    more_groups = GalleySettings, IssueSettings, RegressionSettings
    known_keys = {name for group in (*groups, *more_groups) for name in group.model_fields}
    if details["type"] == "extra_forbidden" and details["loc"][-1] in known_keys:
        message = "this key belongs elsewhere. Check its indentation"
    elif details["type"] == "string_pattern_mismatch":
        message = "a name may hold only letters, digits, - and _"
    else:
        message = format_validation_error(details, known_keys)
    return f"{key_path.lstrip('.')}: {message}." if key_path else f"{message}."
