"""Compare the samplers with tomotopy's: CPU time per token and sweep, on one core.

python benchmarks/samplers.py DIRECTORY    (the corpora are downloaded into DIRECTORY)

A prior on the number of shifts keeps about a fifth of the turns shifting. Our time includes the
shifts and the hyperparameters, sampled every 25 sweeps. tomotopy gets the same tokens, our segments
as its documents and our alpha and beta, and samples no hyperparameter.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import tomotopy

from sits.corpus.prepare import prepare_corpus
from sits.corpus.simulate import simulate
from sits.corpus.tokens import Tokens
from sits.datasets.catalogue import download, load
from sits.report.formats import format_markdown_table
from sits.samplers import paper
from sits.samplers.settings import ModelSettings
from sits.samplers.subchain import Subchain

LAG = 25
RUNS = {
    "P-SITS, K=25": {"model": "p-sits", "topics": 25},
    "P-SITS, K=50": {"model": "p-sits", "topics": 50},
    "P-SITS, K=100": {"model": "p-sits", "topics": 100},
    "NP-SITS": {"model": "np-sits"},
    "NP-SITS, exact": {"model": "np-sits", "paths": "exact"},
    "NP-HMM": {"model": "np-hmm"},
}


def simulate_crossfire_corpus() -> Tokens:
    """1,134 conversations, 2,567 speakers, 16,791 words, 200,000 turns, 2.5 million tokens."""
    size = {"conversations": 1134, "turns": 176, "speakers": 2567, "vocabulary": 16791}
    return simulate(**size, turn_length=12.5, topics=50).tokens


def run_burn_in(tokens: Tokens, run: dict, sweeps: int) -> Subchain:
    subchain = paper.create_subchain(tokens, ModelSettings(**run), 0, 0, np.random.SeedSequence(1))
    state = subchain.state
    state.hyperparameters[:2] = 0.1
    if not subchain.settings.spec.has_one_topic_per_turn:
        state.shift[:] = tokens.is_first_turn | (
            np.random.default_rng(1).random(tokens.n_turns) < 0.2
        )
        first = tokens.conversation_start[tokens.turn_conversation]
        target_shifts = 0.2 * np.diff(tokens.conversation_start)[tokens.turn_conversation]
        state.count_odds = np.exp(
            5 * (target_shifts - 1 - (np.arange(tokens.n_turns) - first)).clip(-4, 4)
        )
        state.freeze_shifts(True)
    subchain.sampler.advance(LAG)
    state.freeze_shifts(False)
    for _ in range(sweeps // LAG):
        subchain.sampler.advance(LAG, True)
    return subchain


def train_tomotopy(subchain: Subchain, sweeps: int) -> tomotopy.LDAModel:
    tokens, traces = subchain.state.tokens, subchain.get_traces()
    if subchain.settings.topics:
        tomotopy_model = tomotopy.LDAModel(
            k=subchain.settings.topics, alpha=traces["alpha"], eta=traces["beta"], seed=1
        )
    else:
        tomotopy_model = tomotopy.HDPModel(
            initial_k=int(traces["topics"]), alpha=1.0, gamma=1.0, eta=traces["beta"], seed=1
        )
    for words in np.split(
        tokens.word.astype(str), tokens.turn_start[:-1][subchain.get_shifts()][1:]
    ):
        tomotopy_model.add_doc(words.tolist())
    tomotopy_model.optim_interval = 0
    tomotopy_model.train(sweeps, workers=1)
    return tomotopy_model


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def compare_speed(tokens: Tokens, run: dict) -> dict:
    is_large = tokens.n_tokens > 1_000_000
    burn_in, repeats = (150, 1) if is_large else (300, 7)
    subchain = run_burn_in(tokens, run, burn_in)
    tomotopy_model = train_tomotopy(subchain, burn_in)
    times = [
        (
            measure_cpu_seconds(lambda: subchain.sampler.advance(LAG, True)),
            measure_cpu_seconds(lambda: tomotopy_model.train(LAG, workers=1)),
        )
        for _ in range(repeats)
    ]
    sits_ns, tomotopy_ns = np.median(times, axis=0) * 1e9 / (LAG * tokens.n_tokens)
    return {
        "shifting": f"{subchain.get_shifts().mean():.0%}",
        "topics": subchain.sampler.topics_in_use,
        "tomotopy's topics": getattr(tomotopy_model, "live_k", tomotopy_model.k),
        "ours (ns)": round(sits_ns),
        "tomotopy (ns)": round(tomotopy_ns),
        "times as fast": tomotopy_ns / sits_ns,
    }


def main(
    data_directory: Path, names: tuple[str, ...] = ("debates2008", "icsi", "simulated")
) -> None:
    rows = []
    for name in names:
        if name == "simulated":
            tokens = simulate_crossfire_corpus()
        else:
            download(name, data_directory)
            tokens = prepare_corpus(load(name, data_directory).utterances).tokens
        rows += [
            {"corpus": name, "model": model} | compare_speed(tokens, run)
            for model, run in RUNS.items()
        ]
    print(f"tomotopy {tomotopy.__version__} ({tomotopy.isa})\n")
    print(format_markdown_table(pd.DataFrame(rows), digits=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
