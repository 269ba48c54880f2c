"""The values for the methods paragraph, taken from the fitted result."""

import json
import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

import pandas as pd

from sits.analysis.result import Result
from sits.core.version import VERSION
from sits.influence.scores import COMPONENT_DESCRIPTIONS, WEIGHTS


class InfluenceComponent(NamedTuple):
    """One term of the influence score."""

    column: str
    name: str
    meaning: str
    weight: float


def describe_methods(result: Result, provenance: Mapping[str, Any]) -> dict[str, Any]:
    """Return the variables of methods.html; `provenance` extends its table of settings."""
    chains = result.chains
    versions = {"sits": VERSION, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "pandas", "scipy")}
    record = {
        **provenance,
        "seed": sorted({chain.seed for chain in chains}),
        "chains": len(chains),
        "model": result.settings.model_dump(),
        "prepare": result.corpus.settings.model_dump(),
        "versions": versions | dict(provenance.get("versions", {})),
    }
    weights = {
        name: weight for name, weight in WEIGHTS.items() if result.influence[name].notna().any()
    }
    # The floor takes the weight of the components that are missing.
    weights["floor"] = 1 - sum(weight for name, weight in weights.items() if name != "floor")
    parts = [
        InfluenceComponent(name, *COMPONENT_DESCRIPTIONS[name], weight)
        for name, weight in weights.items()
    ]
    return {
        "seeds": record["seed"],
        "version": VERSION,
        "shard_count": provenance.get("shards"),
        "restarts": sum(int(chain.restart.max()) + 1 for chain in chains),
        "parts": parts,
        "record": pd.DataFrame(list(_flatten_settings(record)), columns=["setting", "value"]),
    }


def _flatten_settings(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flatten_settings(value, f"{prefix}{name}: ")
        elif isinstance(value, list | tuple):
            if value:
                yield f"{prefix}{name}", ", ".join(map(str, value))
        elif value is not None:
            yield f"{prefix}{name}", json.dumps(value) if isinstance(value, bool) else str(value)
