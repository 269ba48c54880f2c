"""What `sits analyze` shows while it works, and when it is done."""

import json
import textwrap
from pathlib import Path
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from sits.pipeline.datasets import DatasetConfig
from sits.pipeline.workdir import SHEET

_LAST_PHASE = "write_tables_and_figures"
# In execution order; the last one that has started is shown.
_PHASES = {
    "read_transcripts": "Reading the transcripts",
    "prepare_corpus": "Preparing the text",
    "sample_chain": "Sampling",
    _LAST_PHASE: "Writing the report",
}


class ProgressDisplay:
    """A bar on a terminal; elsewhere a line for each phase and each tenth of the sampling."""

    def __init__(self, chain_count: int) -> None:
        self.chain_count, self.sampled, self.printed_lines = chain_count, 0.0, set[str]()
        self.console = Console(stderr=True)
        columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
        self.bar = Progress(
            *columns,
            TimeElapsedColumn(),
            console=self.console,
            transient=True,
            disable=not self.console.is_terminal,
        )
        self.task = self.bar.add_task("Planning", total=chain_count)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self.console.is_terminal:
            self.bar.stop()

    def update(self, statuses: list[dict[str, Any]]) -> None:
        started = {status["command"].replace("combine_shards", _LAST_PHASE) for status in statuses}
        phase = next((command for command in reversed(_PHASES) if command in started), None)
        if phase is None:
            return
        chains = [status["progress"] for status in statuses if status["command"] == "sample_chain"]
        if phase == _LAST_PHASE and any(share < 1 for share in chains):
            phase = "sample_chain"
        fitted = ("prepare_corpus", "sample_chain")
        shards = {status["dataset"] for status in statuses if status["command"] in fitted}
        # A status that is being written is missing for a moment, so keep the highest seen.
        self.sampled = max(self.sampled, sum(chains) / max(len(shards), 1))
        sampled = self.chain_count if phase == _LAST_PHASE else self.sampled
        self.bar.update(self.task, description=_PHASES[phase], completed=sampled)
        tenths = (
            f": {int(10 * sampled / self.chain_count)}0%"
            if 10 * sampled >= self.chain_count
            else ""
        )
        line = _PHASES[phase] + (tenths if phase == "sample_chain" else "")
        if not self.console.is_terminal and line not in self.printed_lines:
            self.console.out(line)
            self.printed_lines.add(line)


def format_summary(output_directory: Path, dataset: DatasetConfig) -> str:
    """Return the closing message: the corpus size, the top speakers and the output paths."""
    summary = json.loads((output_directory / "provenance.json").read_bytes())["summary"]
    width = max((len(row["speaker"]) for row in summary["leaders"]), default=0)
    rows = [
        "  {speaker:{width}}  {tendency:.2f}  ({tendency_low:.2f} to {tendency_high:.2f})".format(
            **row, width=width
        )
        for row in summary["leaders"]
    ]
    heading = "Chance that a speaker's turn opens a new topic (90% interval):"
    path_lines = [
        f"Report: {output_directory / 'report.html'}",
        f"Tables and figures: {output_directory}",
    ]
    if sheet := dataset.read_settings.speakers:
        path_lines.append(f"Speaker sheet used: {sheet}")
    else:
        path_lines.append(
            f"To merge names or add roles, edit {output_directory / SHEET} and run again."
        )
    paragraphs = [
        "\n".join(textwrap.fill(text, 100) for text in [summary["size"], *summary["doubts"]]),
        "\n".join([heading, *rows]) if rows else "",
        textwrap.fill(summary["verdict"], 100),
        "\n".join(path_lines),
    ]
    text = "\n\n".join(filter(None, paragraphs))
    # Remove control characters, which a terminal would interpret.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
