"""Write the three papers' tables, figures and claims."""

from pathlib import Path

from sits.pipeline.artifacts import load_tables
from sits.reproduction.nguyen.summary import DatasetSummary
from sits.reproduction.page import write_paper
from sits.reproduction.results import PaperResults


def run(
    output_directory: Path,
    summaries: list[Path],
    galley: Path,
    dasigi: Path,
    datasets: dict[str, tuple[str, str | None]],
    versions: dict[str, str],
) -> None:
    """`datasets` maps each name to its title and public name, in the order of `summaries`."""
    loaded = {
        name: DatasetSummary(title, public, **load_tables(directory))
        for (name, (title, public)), directory in zip(datasets.items(), summaries, strict=True)
    }
    agreement, subgroups = PaperResults.load(galley), PaperResults.load(dasigi)
    write_paper(output_directory, loaded, agreement, subgroups, versions)
