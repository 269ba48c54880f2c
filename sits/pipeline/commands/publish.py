"""Copy finished outputs to the user's output directory."""

from pathlib import Path

from sits.pipeline.publish import OutputDirectory
from sits.pipeline.workdir import read_checksums


def run(
    output_directory: Path, results: list[Path], subdirectories: list[Path], destination: Path
) -> None:
    """The files written with each of `results` go to the corresponding one of `subdirectories`."""
    sources = {
        (subdirectory / name).as_posix(): path.parent / name
        for path, subdirectory in zip(results, subdirectories, strict=True)
        for name in (
            [path.name] if path.parent.name == "transcripts" else read_checksums(path.parent)
        )
    }
    published = OutputDirectory(destination)
    published.sync_files(sources)
    published.write_receipt(output_directory / "receipt.json")
