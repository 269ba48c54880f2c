"""The default method: partition each thread, then revise two-subgroup threads by their history."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from sits.subgroups.block_model.decoding import decode_partition
from sits.subgroups.block_model.graph import Graph
from sits.subgroups.block_model.interaction_models import InteractionModel, build_interaction_models
from sits.subgroups.block_model.linking import History, compute_histories
from sits.subgroups.block_model.posterior import PartitionPosterior, infer_partition
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.threads import Thread

_MIN_LOG_ODDS = 0.5  # Evidence from text or history alone that suffices to assign a speaker
_RELIABILITY = 0.8  # On the tuning threads, marginals of 1 are correct in 90% of cases
_LITERAL_HISTORY_WEIGHT = 0.5  # Under a literal model, explicit attitudes outweigh the history
_SPEECH_SIGNIFICANCE_LEVEL = 0.05
MIN_SPOKEN_CONFIDENCE = 0.55  # In speech, a speaker below it is not assigned


@dataclass(frozen=True)
class Grouping:
    """The subgroups of one thread. Arrays have shape (n_speakers,)."""

    labels: NDArray[np.int64]  # -1 for an unassigned speaker
    confidence: NDArray[np.float64]
    positions: NDArray[np.float64]  # From -1 to 1 between two subgroups; otherwise 0
    count_probability: float = np.nan  # Of the number of subgroups
    model_index: int = 0  # Index into the result of build_interaction_models

    @classmethod
    def create_unassigned(cls, speaker_count: int, count_probability: float) -> Self:
        confidence, positions = np.zeros((2, speaker_count))
        return cls(np.full(speaker_count, -1), confidence, positions, count_probability)


def group_thread(
    graph: Graph, is_participant: NDArray[np.bool_], settings: SubgroupSettings
) -> Grouping:
    """Partition the participants of `graph` that have any evidence, using that thread only.

    Nobody is assigned unless there are at least two subgroups.
    """
    has_evidence = graph.agreements + graph.disagreements > 0
    if not graph.is_spoken:
        has_evidence |= (abs(graph.wording + graph.stance) > _MIN_LOG_ODDS) | (graph.replies > 0)
    has_evidence &= is_participant[graph.pairs].all(axis=1)
    is_assigned = np.isin(np.arange(graph.speaker_count), graph.pairs[has_evidence])
    if not is_assigned.any():
        return Grouping.create_unassigned(graph.speaker_count, np.nan)
    subgraph = graph.select_speakers(is_assigned)
    if graph.is_spoken and not _is_mostly_negative(subgraph.disagreements.sum(), 0):
        return Grouping.create_unassigned(graph.speaker_count, np.nan)  # No split can be contested.
    counts = range(1, min(settings.max_sides, subgraph.speaker_count) + 1)
    models = build_interaction_models(subgraph, settings.max_sides)
    biases = np.zeros(subgraph.speaker_count)
    posterior = infer_partition(subgraph, models, counts, biases, settings.seed)
    if not posterior.draws.any():
        return Grouping.create_unassigned(graph.speaker_count, posterior.count_probability)
    grouping = _build_grouping(posterior, is_assigned, models, graph.is_spoken)
    if graph.is_spoken and not _is_contested(graph, grouping.labels):
        return Grouping.create_unassigned(graph.speaker_count, np.nan)
    return grouping


def _is_contested(graph: Graph, labels: NDArray[np.int64]) -> bool:
    """Return whether attitudes across subgroups are significantly more often negative than not."""
    first, second = labels[graph.pairs.T]
    is_across = (first != second) & (first >= 0) & (second >= 0)
    negative, positive = graph.disagreements[is_across].sum(), graph.agreements[is_across].sum()
    return _is_mostly_negative(negative, positive)


def _is_mostly_negative(negative: float, positive: float) -> bool:
    return bool(betainc(negative + 1, positive + 1, 0.5) < _SPEECH_SIGNIFICANCE_LEVEL)


def regroup_with_history(
    threads: list[Thread],
    graphs: list[Graph],
    groupings: list[Grouping],
    settings: SubgroupSettings,
) -> list[Grouping]:
    """Revise the two-subgroup `groupings` of forum threads; no number of subgroups changes."""
    if all(graph.is_spoken for graph in graphs):
        return groupings
    histories = compute_histories(
        threads, [graph.pairs for graph in graphs], [grouping.positions for grouping in groupings]
    )
    return [
        _regroup_thread(graph, history, grouping, settings)
        if not graph.is_spoken and grouping.positions.any() and history.biases.any()
        else grouping
        for graph, history, grouping in zip(graphs, histories, groupings, strict=True)
    ]


def _regroup_thread(
    graph: Graph, history: History, grouping: Grouping, settings: SubgroupSettings
) -> Grouping:
    is_assigned = (grouping.labels >= 0) | (abs(history.biases) > _MIN_LOG_ODDS)
    couplings = history.couplings[is_assigned[graph.pairs].all(axis=1)]
    biases, graph = history.biases[is_assigned], graph.select_speakers(is_assigned)
    models = build_interaction_models(graph, settings.max_sides)
    model = models[grouping.model_index]
    if model.is_adversarial:
        model = replace(model, couplings=model.couplings + couplings)
    else:
        biases = _LITERAL_HISTORY_WEIGHT * biases
    posterior = replace(
        infer_partition(graph, [model], range(2, 3), biases, settings.seed),
        count_probability=grouping.count_probability,
        model_index=grouping.model_index,
    )
    return _build_grouping(posterior, is_assigned, models, graph.is_spoken)


def _build_grouping(
    posterior: PartitionPosterior,
    is_assigned: NDArray[np.bool_],
    models: list[InteractionModel],
    is_spoken: bool,
) -> Grouping:
    labels = np.full(len(is_assigned), -1)
    confidence, positions = np.zeros((2, len(is_assigned)))
    labels[is_assigned], marginals = decode_partition(posterior.draws, posterior.weights)
    count = marginals.shape[1]
    selected = marginals[np.arange(len(marginals)), labels[is_assigned]]
    if is_spoken or models[posterior.model_index].is_adversarial:
        selected = _RELIABILITY * selected + (1 - _RELIABILITY) / count
    confidence[is_assigned] = selected * (posterior.count_probability if is_spoken else 1)
    if count == 2:
        positions[is_assigned] = marginals[:, 0] - marginals[:, 1]
    if is_spoken:
        is_doubtful = confidence < MIN_SPOKEN_CONFIDENCE
        labels[is_doubtful], confidence[is_doubtful], positions[is_doubtful] = -1, 0, 0
    return Grouping(
        labels, confidence, positions, posterior.count_probability, posterior.model_index
    )
