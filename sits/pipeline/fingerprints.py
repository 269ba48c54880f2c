"""Fingerprints of everything that a job's output depends on: settings, files, source, libraries."""

import hashlib
import json
import os
import platform
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from sits.core.paths import PACKAGE, ROOT
from sits.core.settings import list_paths
from sits.core.version import VERSION

_BASE = "core io"
_TEXT = f"{_BASE} pipeline analysis tables transcripts embeddings shifts corpus"
_LABELS = f"{_TEXT} datasets evaluation subgroups regression"
_MODELS = f"{_LABELS} samplers posterior agreement influence issues"
# The package directories that each command runs. A job fails if it imports any other.
COMMAND_PACKAGES = {
    "download_dataset": _LABELS,
    "read_transcripts": _LABELS,
    "prepare_corpus": _TEXT,
    "sample_chain": f"{_BASE} shifts corpus samplers pipeline/commands/sample_chain.py",
    "tag_agreement": f"{_TEXT} agreement",
    "detect_subgroups": f"{_TEXT} agreement subgroups samplers",
    "measure_sensitivity": f"{_MODELS} shards",
    "extract_shard": _TEXT,
    "define_issues": f"{_MODELS} shards",
    "summarise_shard": f"{_MODELS} shards",
    "combine_shards": f"{_MODELS} shards report",
    "write_tables_and_figures": f"{_MODELS} report",
    "compare_runs": _TEXT,
    "summarise_runs": f"{_MODELS} reproduction",
    "reproduce_galley": f"{_MODELS} reproduction",
    "reproduce_dasigi": f"{_MODELS} reproduction",
    "write_paper_results": f"{_MODELS} reproduction report",
    "train_agreement": _MODELS,
    "train_subgroups": _MODELS,
    "train_shifts": _MODELS,
    "train_vectors": f"{_TEXT} datasets",
    "adapt_shift_model": _MODELS,
    "analyze": f"{_MODELS} shards report",  # Not a job: everything that `sits analyze` runs
    "publish": f"{_BASE} pipeline",
}
_IMPORT = re.compile(r"^[ \t]*(?:from (\w+)[\w.]* import|import (\w+))", re.MULTILINE)
_DISTRIBUTIONS = {"Stemmer": "PyStemmer", "docx": "python-docx", "sklearn": "scikit-learn"}


def describe_job(command: str, settings: dict[str, Any], upstream: Iterable[object] = ()) -> str:
    """Return a job's description as JSON, which is both its standard input and what is hashed.

    `settings` are the command's keyword arguments; each Path in them is hashed by content.
    `upstream` identifies the inputs that other jobs write, by fingerprinted path or checksum.
    """
    description = {
        "command": command,
        "settings": to_jsonable_python(settings),
        "upstream": list(upstream),
        "files": {str(path): hash_input(path) for path in list_paths(settings)},
        "source": hash_source(command),
        "libraries": get_library_versions(command),
    }
    return json.dumps(description)


def compute_fingerprint(description: str) -> str:
    """Hash `description`. The location of the shipped resources does not affect the result."""
    portable = description.replace(json.dumps(str(ROOT / "resources"))[1:-1], "resources")
    return hashlib.sha256(portable.encode()).hexdigest()[:16]


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_input_files(paths: Iterable[Path]) -> dict[str, str]:
    """Return the SHA-256 of each file at or under `paths`, by file name."""
    from sits.io.text import MAX_BYTES
    from sits.transcripts.listing import list_files

    checksums = {}
    for path in list_files(list(paths)):
        name = os.fsencode(path).decode(errors="backslashreplace")
        try:
            size = path.stat().st_size  # No reader opens a file above MAX_BYTES
            checksums[name] = hash_file(path) if size <= MAX_BYTES else f"{size} bytes"
        except OSError as error:  # The reader reports it
            checksums[name] = str(error.strerror)
    return checksums


@cache
def hash_input(path: Path) -> str:
    return compute_fingerprint(json.dumps(hash_input_files([path])))


def find_changed_files(description: dict[str, Any]) -> list[str]:
    """Return the input files and directories whose content differs from that in `description`."""
    hash_input.cache_clear()
    return [path for path, old in description["files"].items() if hash_input(Path(path)) != old]


@cache
def _list_source_files(command: str) -> list[Path]:
    """Every file in the command's package directories: source, kernels, templates and weights."""
    roots = [PACKAGE / name for name in ["__init__.py", *COMMAND_PACKAGES[command].split()]]
    paths = [path for root in roots for path in [root, *sorted(root.rglob("[!.]*"))]]
    return [path for path in paths if path.is_file() and not path.name.endswith((".pyc", "~"))]


_hash_source_file = cache(hash_file)


@cache
def hash_source(command: str) -> str:
    files = _list_source_files(command)
    checksums = {path.relative_to(PACKAGE).as_posix(): _hash_source_file(path) for path in files}
    return compute_fingerprint(json.dumps(checksums))


@cache
def _find_imports(path: Path) -> set[str]:
    matches = _IMPORT.findall(path.read_text("utf-8")) if path.suffix == ".py" else []
    return {"".join(groups) for groups in matches} - sys.stdlib_module_names - {"sits"}


@cache
def _get_version(distribution: str) -> str | None:
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name=distribution)), None)


@cache
def get_library_versions(command: str) -> dict[str, str]:
    """Return the versions of the installed libraries that the command's packages import."""
    modules = set().union(*map(_find_imports, _list_source_files(command)))
    names = sorted(_DISTRIBUTIONS.get(module, module) for module in modules)
    return {name: version for name in names if (version := _get_version(name))}


def get_provenance_versions() -> dict[str, str | None]:
    versions = {"sits": VERSION, "python": platform.python_version()}
    return (
        versions
        | get_library_versions("write_tables_and_figures")
        | {"snakemake": _get_version("snakemake")}
    )
