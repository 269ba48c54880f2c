"""The config's data sets, with defaults filled in and paths resolved."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sits.analysis.stages import supports_agreement
from sits.core.errors import InputError
from sits.core.paths import ROOT
from sits.core.settings import list_paths, map_paths
from sits.corpus.settings import PrepareSettings
from sits.pipeline.config import Config, DatasetEntry, parse_config, read_yaml
from sits.pipeline.publish import OutputDirectory
from sits.pipeline.workdir import SHEET
from sits.posterior.variants import list_variants
from sits.samplers.settings import ModelSettings
from sits.transcripts.listing import list_files
from sits.transcripts.settings import ReadSettings

RESULTS = Path("results")


@dataclass(frozen=True)
class DatasetConfig:
    name: str
    entry: DatasetEntry
    runs: dict[str, ModelSettings]  # By label; the first is the main run
    chain_count: int
    seed: int

    @property
    def main_run(self) -> str:
        return next(iter(self.runs))

    @property
    def output_directory(self) -> Path:
        return self.entry.out or RESULTS / self.name

    @cached_property
    def read_settings(self) -> ReadSettings:
        """`entry.read`, using the published speaker sheet if it was edited and none is named."""
        named, published = self.entry.read.speakers, self.output_directory / SHEET
        if named and named.resolve() != published.resolve():
            return self.entry.read
        is_edited = OutputDirectory(self.output_directory).is_user_modified(SHEET)
        return self.entry.read.model_copy(update={"speakers": published if is_edited else None})

    @property
    def tags_agreement(self) -> bool:
        requested = self.entry.agreement
        return supports_agreement(self.entry.prepare.language) if requested is None else requested

    @cached_property
    def variants(self) -> dict[str, tuple[PrepareSettings, ModelSettings]]:
        """The sensitivity analysis's runs, labelled `MAIN_RUN.VARIANT`."""
        variants = list_variants(self.entry.prepare, self.runs[self.main_run])
        return {f"{self.main_run}.{label}": settings for label, settings in variants.items()}

    def get_run(self, label: str) -> tuple[PrepareSettings, ModelSettings]:
        """Return the settings of a run or variant. "main" is an alias of the main run."""
        model = self.runs.get(label, self.runs[self.main_run])
        return self.variants[label] if "." in label else (self.entry.prepare, model)

    def count_chains(self, label: str) -> int:
        return self.get_run(label)[1].count_chains(self.chain_count)

    def validate_paths(self) -> None:
        """Raise now the errors that would otherwise come, or cost a file, after the sampling."""
        entry = self.entry.model_copy(update={"out": None, "read": self.read_settings})
        files = [file for path in list_paths(entry) for file in list_files(path)]
        OutputDirectory(self.output_directory).validate(self.entry.transcripts, files)


def find_config_file(name: str) -> Path:
    """Return `name` if it exists in the working directory, and else the shipped file."""
    return Path(name) if Path(name).exists() else ROOT / name


def load_config(overrides: dict[str, Any], name: str) -> tuple[Config, dict[str, DatasetConfig]]:
    """Parse the config file `name` with `overrides`, which replace it if they have `datasets`."""
    if "datasets" in overrides:
        config = parse_config(overrides, "config")
        return config, resolve_datasets(config)
    path = find_config_file(name)
    config = parse_config(read_yaml(path) | overrides, name)
    return config, resolve_datasets(config, path.parents[1])


def resolve_datasets(config: Config, base: Path = Path()) -> dict[str, DatasetConfig]:
    """Return the config's data sets by name, with relative input paths taken from `base`."""
    datasets = {name: resolve_dataset(config, name, e, base) for name, e in config.datasets.items()}
    if len({dataset.output_directory.resolve() for dataset in datasets.values()}) < len(datasets):
        raise InputError("Two data sets have the same `out`. Give each its own directory.")
    return datasets


def resolve_dataset(
    config: Config, name: str, entry: DatasetEntry, base: Path = Path()
) -> DatasetConfig:
    resolved = map_paths(entry, lambda path: base / path.expanduser())
    entry = resolved.model_copy(update={"out": entry.out})
    seed = config.seed if entry.seed is None else entry.seed
    chain_count = entry.chains or config.chains
    return DatasetConfig(name, entry, config.expand_runs(entry), chain_count, seed)
