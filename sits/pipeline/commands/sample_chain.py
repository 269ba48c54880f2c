"""Sample one chain, resuming from its checkpoint if there is one."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from sits.corpus.tokens import Tokens
from sits.samplers.run import count_planned_sweeps, sample_chain
from sits.samplers.settings import ModelSettings

PROGRESS_INTERVAL_SECONDS = 0.5
CHECKPOINT_SECONDS = float(os.environ.get("SITS_CHECKPOINT_SECONDS", "120"))


def run(
    output_directory: Path,
    tokens: Path,
    index: int,
    settings: ModelSettings,
    seed: int,
    report_progress: Callable[[float], None],
) -> None:
    corpus = Tokens.load(tokens)
    total, completed = max(1, count_planned_sweeps(corpus, settings)), 0
    last_report = time.monotonic()

    def add_sweeps(sweep_count: int) -> None:
        nonlocal completed, last_report
        completed += sweep_count
        if time.monotonic() > last_report + PROGRESS_INTERVAL_SECONDS:
            last_report = time.monotonic()
            report_progress(min(completed / total, 0.99))

    sample_chain(
        corpus,
        settings,
        seed,
        index,
        checkpoint=output_directory.parent / "checkpoint.npz",  # Outlives a failed attempt
        checkpoint_seconds=CHECKPOINT_SECONDS,
        progress=add_sweeps,
    ).save(output_directory / "chain.npz")
