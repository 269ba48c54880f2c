"""CPU time and peak memory of every stage of the default analysis, as the input grows tenfold.

    python benchmarks/stages.py [--scale 0.25]

The text is simulated. Each stage runs in its own process, forked once the libraries are loaded. Its
memory is that process's growth, which includes the stage's inputs and excludes the libraries.
"""

import argparse
import multiprocessing
import pickle
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sits
from sits.core.paths import get_resource_path
from sits.corpus.corpus import Corpus
from sits.corpus.simulate import simulate
from sits.report.formats import format_markdown_table
from sits.report.study import write_report
from sits.transcripts.reading import read_transcripts

BASE_TURN_COUNT = 2000
# From a number of turns: conversations, turns in each, speakers.
SHAPES: dict[str, Callable[[int], tuple[int, int, int]]] = {
    "More conversations": lambda turns: (max(1, turns // 200), 200, max(4, turns // 80)),
    "One very long conversation": lambda turns: (1, turns, 4),
    "Very many short conversations": lambda turns: (turns // 5, 5, max(4, turns // 10)),
}


def write_transcripts(directory: Path, conversations: int, turns: int, speakers: int) -> None:
    """A file per conversation. Turns start as the example's do, and names have two forms."""
    simulation = simulate(
        conversations=conversations, turns=turns, speakers=speakers, turn_length=20, vocabulary=8000
    )
    rng, table = np.random.default_rng(0), simulation.turns
    example = read_transcripts([get_resource_path("example", "transcripts")]).utterances["text"]
    openings = rng.choice(example.str.split().str[:8].str.join(" "), len(table))
    syllables = [consonant + vowel for consonant in "BDFGKLMNPRSTVZ" for vowel in "AEIOU"]
    given, family = (
        table["speaker"].map(
            {s: "".join(rng.choice(syllables, n)) for s in table["speaker"].unique()}
        )
        for n in (2, 4)
    )
    label = family.where(table.duplicated(["conversation", "speaker"]), given + " " + family)
    lines = label + ": " + openings + " " + table["text"] + "."
    (directory / "transcripts").mkdir()
    for name, conversation_lines in lines.groupby(table["conversation"]):
        (directory / "transcripts" / f"{name}.txt").write_text(
            "\n".join(conversation_lines), "utf-8"
        )


def read_turns(directory: Path) -> pd.DataFrame:
    return sits.read(directory / "transcripts")


def prepare_corpus(reading: pd.DataFrame) -> Corpus:
    return sits.prepare(reading)


def sample_chains(preparing: Corpus) -> sits.Result:
    return sits.fit(preparing, cores=1, progress=False)


def pool_draws(sampling: sits.Result) -> sits.Result:
    for name in ("turns", "speakers", "segments", "topics", "diagnostics", "draws"):
        getattr(sampling, name)
    return sampling


def tag_agreement(reading: pd.DataFrame) -> pd.DataFrame:
    return sits.tag_agreement(reading)


def detect_subgroups(reading: pd.DataFrame, agreement: pd.DataFrame) -> pd.DataFrame:
    return sits.find_sides(reading, agreement)


def compute_influence(pooling: sits.Result, agreement: pd.DataFrame) -> sits.Result:
    result = sits.Result(pooling, agreement)
    _ = result.influence
    return result


def find_issues(influence: sits.Result) -> sits.Result:
    _ = influence.agenda.tables
    return influence


def write_results(directory: Path, issues: sits.Result, subgroups: pd.DataFrame) -> None:
    write_report(directory / "results", issues, subgroups=subgroups)


# A function's parameters name the earlier stages whose results it takes.
STAGES: dict[str, Callable[..., Any]] = {
    "reading": read_turns,
    "preparing": prepare_corpus,
    "sampling": sample_chains,
    "pooling": pool_draws,
    "agreement": tag_agreement,
    "subgroups": detect_subgroups,
    "influence": compute_influence,
    "issues": find_issues,
    "report": write_results,
}


def get_peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def run_stage(stage: str, directory: Path) -> tuple[float, float]:
    """CPU seconds and megabytes. The result is left in `directory` for later stages."""
    before = get_peak_megabytes()
    inputs = []
    for name in signature(STAGES[stage]).parameters:
        if name == "directory":
            inputs.append(directory)
        else:
            with (directory / name).open("rb") as stored:
                inputs.append(pickle.load(stored))
    start = time.process_time()
    result = STAGES[stage](*inputs)
    measured = time.process_time() - start, get_peak_megabytes() - before
    with (directory / stage).open("wb") as stored:
        pickle.dump(result, stored, pickle.HIGHEST_PROTOCOL)
    return measured


def run_in_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def measure_stages(
    size: tuple[int, int, int], run: Callable[..., Any] = run_in_process
) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as name:
        run(write_transcripts, Path(name), *size)
        measured = {stage: run(run_stage, stage, Path(name)) for stage in STAGES}
    return pd.DataFrame(measured, ["seconds", "MB"]).T


def compare_sizes(base: pd.DataFrame, tenfold: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for unit in base:
        columns |= {f"{unit}, 1×": base[unit], f"{unit}, 10×": tenfold[unit]}
        columns[f"ratio of {unit}"] = tenfold[unit] / base[unit]
    return pd.DataFrame(columns).reset_index(names="stage")


def main(scale: float = 1.0) -> None:
    # What a library loads on first use must not count towards the smaller size.
    measure_stages((2, 100, 4), run=lambda function, *arguments: function(*arguments))
    turns = round(BASE_TURN_COUNT * scale)
    for title, shape in SHAPES.items():
        table = compare_sizes(measure_stages(shape(turns)), measure_stages(shape(10 * turns)))
        print(f"### {title}: {turns:,} and {10 * turns:,} turns\n")
        print(format_markdown_table(table, digits=2), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    main(parser.parse_args().scale)
