"""Merging the options of `sits analyze` with its config file."""

from pathlib import Path
from typing import Any

from sits.core.errors import InputError
from sits.pipeline.config import parse_config, read_yaml
from sits.pipeline.datasets import resolve_datasets
from sits.samplers.registry import DEFAULT_MODEL

DATASET_NAME = "study"
_SHARED_KEYS = ("version", "iterations", "restarts")


class Analysis:
    """The data set in the config `file`, with `changes` to its entry and to each `run`.

    A change whose value is None is ignored.
    """

    def __init__(self, file: Path | None, changes: dict[str, Any], run: dict[str, Any]) -> None:
        shared, entry = _read_entry(file) if file else ({}, {})
        entry = _merge_changes(entry, changes)
        entry["runs"] = _apply_run_changes(entry.get("runs"), run)
        origin = str(file) if file else "options"
        config = parse_config(shared | {"datasets": {DATASET_NAME: entry}}, origin, skip_depth=2)
        self.dataset = resolve_datasets(config, Path.cwd())[DATASET_NAME]
        self.dataset.validate_paths()
        first = self.dataset.entry.transcripts[0].resolve()
        validated = self.dataset.entry.model_dump(mode="json", exclude_unset=True)
        title = first.name if len(self.dataset.entry.transcripts) == 1 else first.parent.name
        entry = {"title": title} | validated | {"runs": entry["runs"]}
        self.config = shared | {"datasets": {DATASET_NAME: entry}}

    @property
    def chain_count(self) -> int:
        dataset = self.dataset
        variants = dataset.variants if dataset.entry.sensitivity else []
        return sum(map(dataset.count_chains, [*dataset.runs, *variants]))


def _read_entry(file: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the top-level keys and the entry of a file with exactly one data set."""
    values = read_yaml(file)
    shared = {key: values.pop(key) for key in _SHARED_KEYS if key in values}
    if "datasets" not in values:
        return shared, values
    datasets = values.pop("datasets")
    match list(datasets.values()) if isinstance(datasets, dict) else None:
        case [dict(entry)]:
            return shared, values | entry
    raise InputError(
        f"{file}: `sits analyze` takes one data set. Keep one, or run them all with "
        f"`sits workflow --configfile {file}`."
    )


def _merge_changes(values: Any, changes: dict[str, Any]) -> Any:
    if not isinstance(values, dict):  # Schema validation reports it
        return values
    merged = dict(values)
    for key, change in changes.items():
        if isinstance(change, dict):
            merged[key] = _merge_changes(values.get(key) or {}, change)
        elif change is not None:
            merged[key] = change
    return merged


def _apply_run_changes(runs: Any, changes: dict[str, Any]) -> Any:
    """Apply `changes` to each run. A `model` among them selects that model's runs, if any."""
    if not isinstance(runs := runs or [{}], list):
        return runs
    if model := changes.get("model"):
        entries = [run for run in runs if isinstance(run, dict)]
        runs = [run for run in entries if run.get("model", DEFAULT_MODEL) == model] or [{}]
    return [_merge_changes(run, changes) for run in runs]
