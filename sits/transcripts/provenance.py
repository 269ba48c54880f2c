"""The record of a reading that later stages use."""

from collections.abc import Mapping
from typing import Any

from sits.transcripts.reading import Reading
from sits.transcripts.settings import ReadSettings

MAX_WARNINGS = 5
_COUNTED_SETTINGS = ("exclude", "labels", "not_labels")  # Their values may name people or files


def describe_reading(
    reading: Reading, settings: ReadSettings, checksums: Mapping[str, str]
) -> dict[str, Any]:
    """Return the `public` provenance, `warnings`, report `notes` and private `former_names`.

    `checksums` are those of the sheets and label files, by config key.
    """
    values = settings.model_dump(mode="json") | {"speakers": bool(settings.speakers)}
    values |= {name: len(getattr(settings, name)) for name in _COUNTED_SETTINGS}
    inputs = reading.checksums | {f"({key})": checksum for key, checksum in checksums.items()}
    return {
        "public": {"read": values, "inputs": inputs},
        "warnings": _list_warnings(reading),
        "notes": [note for note in reading.notes if note.startswith("Former names remain")],
        "former_names": reading.former_names,
    }


def _list_warnings(reading: Reading) -> list[str]:
    files = reading.files.to_dict("records")
    lines = [f"Check {file['file']}: {file['warnings']}" for file in files if file["warnings"]]
    lines += reading.notes
    if len(lines) > MAX_WARNINGS:
        lines[MAX_WARNINGS:] = [f"reading.txt has {len(lines) - MAX_WARNINGS:,} more such notes."]
    if skipped_count := sum(file["format"] == "skipped" for file in files):
        lines.append(f"Files skipped: {skipped_count:,}. reading.txt says why.")
    return lines
