"""Derive the shipped word vectors from a public sentence encoder."""

from pathlib import Path

from sits.embeddings.derive import write_english_vectors
from sits.pipeline.workdir import DOWNLOADS


def run(output_directory: Path) -> None:
    write_english_vectors(DOWNLOADS, output_directory / "english.npz")
