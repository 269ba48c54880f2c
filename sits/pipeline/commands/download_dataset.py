"""Download a public corpus and parse it."""

from pathlib import Path
from typing import Any

from sits.datasets import catalogue
from sits.pipeline.artifacts import save_transcripts
from sits.pipeline.workdir import DOWNLOADS
from sits.regression.covariates import build_participant_table


def run(output_directory: Path, name: str, resources: list[Path], sheets: dict[str, Any]) -> None:
    """`resources` are the shipped files that the catalogue reads, named to fingerprint them."""
    catalogue.download(name, DOWNLOADS)
    data, sources = catalogue.load(name, DOWNLOADS), catalogue.get_sources(name)
    inputs = {path: checksum for source in sources for path, checksum in source.checksums.items()}
    tables = {key: getattr(data, key) for key in ("speakers", "boundaries", "influencers")}
    participants = build_participant_table(data.utterances, speakers=data.speakers, **sheets)
    source = {"public": {"public": name, "inputs": inputs}}
    save_transcripts(
        output_directory, data.utterances, source, tables | {"participants": participants}
    )
