"""Read a user's transcripts and label files."""

from pathlib import Path

from sits.analysis import stages
from sits.evaluation.labels import read_label_files
from sits.pipeline.artifacts import save_transcripts
from sits.pipeline.fingerprints import hash_file
from sits.pipeline.workdir import SHEET
from sits.transcripts.provenance import describe_reading
from sits.transcripts.reading import read_transcripts
from sits.transcripts.settings import ReadSettings
from sits.transcripts.sheet import write_sheet
from sits.transcripts.summary import format_reading_summary


def run(
    output_directory: Path,
    paths: list[Path],
    settings: ReadSettings,
    labels: dict[str, Path],
    sheets: dict[str, Path | None],
) -> None:
    reading = read_transcripts(paths, settings)
    tables = read_label_files(labels, reading.utterances, reading.turn_index)
    tables |= {name: getattr(reading, name) for name in ("speakers", "files", "turn_index")}
    tables["participants"] = stages.list_participants(reading, **sheets)
    other_files = labels | sheets | {"speakers": settings.speakers}
    checksums = {key: hash_file(path) for key, path in other_files.items() if path}
    source = describe_reading(reading, settings, checksums)
    save_transcripts(output_directory, reading.utterances, source, tables)
    write_sheet(reading.speakers, output_directory / SHEET)
    (output_directory / "reading.txt").write_text(format_reading_summary(reading) + "\n", "utf-8")
