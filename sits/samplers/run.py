"""The sampling loop of every model: subchains, draws, progress and checkpoints."""

import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from sits.corpus.tokens import Tokens
from sits.io.arrays import load_arrays, save_arrays
from sits.samplers import ensemble, guided, paper
from sits.samplers.chain import Chain
from sits.samplers.settings import ModelSettings
from sits.samplers.subchain import Subchain
from sits.samplers.texttiling import segment_by_texttiling
from sits.samplers.topic_means import TopicMeans

CHECKPOINT_VERSION = 1
TOKENS_PER_STEP = 2_000_000  # Token updates between checks for a due checkpoint or an interrupt


class _Draws:
    """The draws that a chain job has kept so far."""

    def __init__(self, turn_count: int, restarts: int, draws_per_restart: int) -> None:
        self.draws_per_restart = draws_per_restart
        self.shifts = np.zeros((restarts * draws_per_restart, turn_count), dtype=bool)
        self.from_many = np.zeros(len(self.shifts), dtype=bool)
        self.traces: dict[str, np.ndarray] = {}
        self.topics = TopicMeans()

    def record_draw(self, subchain: Subchain, draw_index: int) -> None:
        row = subchain.restart * self.draws_per_restart + draw_index
        self.shifts[row, subchain.turns] = subchain.get_shifts()
        self.from_many[row] = subchain.from_many
        # Subchains that cover parts of one draw contribute to its traces by their turn counts.
        turn_fraction = subchain.state.tokens.n_turns / self.shifts.shape[1]
        for name, value in subchain.get_traces().items():
            if name not in self.traces:
                self.traces[name] = np.zeros(len(self.shifts))
            self.traces[name][row] += turn_fraction * value
        if subchain.turns == slice(None) and row >= len(self.shifts) - self.draws_per_restart:
            self.topics.add_draw(subchain.sampler.word_topics, subchain.state.topic)


def _save_checkpoint(
    path: Path, position: tuple[int, int], subchain: Subchain, draws: _Draws
) -> None:
    groups = {
        "state": subchain.state.get_checkpoint_arrays(),
        "trace": draws.traces,
        "topics": vars(draws.topics),
    }
    arrays = {
        f"{group}.{name}": array
        for group, members in groups.items()
        for name, array in members.items()
    }
    draw_arrays = {"position": position, "shifts": draws.shifts, "from_many": draws.from_many}
    save_arrays(path, CHECKPOINT_VERSION, arrays | draw_arrays)


def _load_checkpoint(path: Path, draws: _Draws) -> tuple[int, int, dict[str, np.ndarray]]:
    """Restore `draws`; return the subchain index, its iteration and its state arrays."""
    arrays = load_arrays(path, CHECKPOINT_VERSION)

    def select_group(prefix: str) -> dict[str, np.ndarray]:
        return {
            key.removeprefix(prefix): array
            for key, array in arrays.items()
            if key.startswith(prefix)
        }

    draws.shifts, draws.from_many = arrays["shifts"], arrays["from_many"]
    draws.traces, draws.topics = select_group("trace."), TopicMeans(**select_group("topics."))
    subchain_index, iteration = arrays["position"].tolist()
    return subchain_index, iteration, select_group("state.")


def _get_family(settings: ModelSettings) -> ModuleType:
    """Return the module that counts and creates the model's subchains."""
    if settings.uses_evidence_model:
        return guided
    return ensemble if settings.spec.pools_restarts else paper


def count_planned_sweeps(tokens: Tokens, settings: ModelSettings) -> int:
    """Return the number of sweeps over the whole corpus that one chain job runs."""
    if settings.spec.is_deterministic:
        return 1
    family = _get_family(settings)
    restarts = family.count_subchains(tokens, settings) if settings.spec.pools_restarts else 1
    return restarts * settings.kept_iterations[-1]


def sample_chain(
    tokens: Tokens,
    settings: ModelSettings,
    seed: int,
    index: int,
    *,
    checkpoint: Path | None = None,
    checkpoint_seconds: float = 120.0,
    progress: Callable[[int], None] | None = None,
) -> Chain:
    """Sample one chain. The result depends only on the first four arguments.

    Parameters
    ----------
    tokens : Tokens
        The corpus.
    settings : ModelSettings
        The model and its schedule.
    seed : int
        Root seed of the run.
    index : int
        Index of the chain within the run.
    checkpoint : Path, optional
        Checkpoint file, unique to this chain. If it exists, sampling resumes from it.
    checkpoint_seconds : float
        Minimum interval between checkpoints.
    progress : callable, optional
        Called with the number of sweeps since its last call. It may raise to stop the chain.

    Returns
    -------
    Chain
        The kept draws.
    """
    report_progress = progress or (lambda sweeps: None)
    if settings.spec.is_deterministic:
        draws = _Draws(tokens.n_turns, 1, 1)
        draws.shifts[0] = segment_by_texttiling(tokens)
        report_progress(1)
        return _build_chain(draws, tokens, settings, seed, index)

    family = _get_family(settings)
    subchain_count = family.count_subchains(tokens, settings)
    kept_iterations = settings.kept_iterations
    last_iteration = kept_iterations[-1]
    planned_sweeps, reported_sweeps = count_planned_sweeps(tokens, settings), 0
    turn_count = len(guided.get_lattice(tokens).speaker) if family is guided else tokens.n_turns
    draws = _Draws(turn_count, planned_sweeps // last_iteration, len(kept_iterations))
    first_subchain, iteration = 0, 0
    restored_arrays: dict[str, Any] = {}
    if checkpoint and checkpoint.exists():
        first_subchain, iteration, restored_arrays = _load_checkpoint(checkpoint, draws)
    last_save_time = time.monotonic()

    for subchain_index in range(first_subchain, subchain_count):
        subchain_seed = np.random.SeedSequence(seed, spawn_key=(index, subchain_index))
        subchain = family.create_subchain(tokens, settings, index, subchain_index, subchain_seed)
        if restored_arrays:
            subchain.state, restored_arrays = replace(subchain.state, **restored_arrays), {}
        max_sweeps = max(1, TOKENS_PER_STEP // subchain.state.tokens.n_tokens)
        while iteration < last_iteration:
            draw_index = bisect_right(kept_iterations, iteration)
            iteration += subchain.advance(
                iteration, min(max_sweeps, kept_iterations[draw_index] - iteration)
            )
            if iteration == kept_iterations[draw_index]:
                draws.record_draw(subchain, draw_index)
            if checkpoint and time.monotonic() - last_save_time >= checkpoint_seconds:
                _save_checkpoint(checkpoint, (subchain_index, iteration), subchain, draws)
                last_save_time = time.monotonic()
            total_iterations = subchain_index * last_iteration + iteration
            done_sweeps = planned_sweeps * total_iterations // (subchain_count * last_iteration)
            report_progress(done_sweeps - reported_sweeps)
            reported_sweeps = done_sweeps
        iteration = 0
    return _build_chain(draws, tokens, settings, seed, index)


def _build_chain(
    draws: _Draws, tokens: Tokens, settings: ModelSettings, seed: int, index: int
) -> Chain:
    return Chain(
        settings=settings,
        seed=seed,
        index=index,
        shifts=draws.shifts,
        restart=np.arange(len(draws.shifts), dtype=np.int32) // draws.draws_per_restart,
        from_many=draws.from_many,
        traces=draws.traces,
        topic_words=draws.topics.compute_mean().reshape(-1, tokens.n_words),
        covers_all_turns=settings.uses_evidence_model,
    )
