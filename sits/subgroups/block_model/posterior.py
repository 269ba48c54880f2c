"""The posterior over interaction models, numbers of subgroups and assignments.

Given the number of subgroups, the prior is uniform over their sizes, and over the assignments with
those sizes. Of m exchanges let s be within a subgroup, and let q be the fraction expected there
from the speakers' degrees. With the assortativity a, the log likelihood is

    offset + couplings within subgroups + a * s - m * log(1 - q + q * exp(a)) + biases.

The posterior is enumerated for a few speakers. Otherwise annealed importance sampling weighs each
model and number. Chains resampled by those weights then run with a variable number of subgroups,
which corrects the noise in the weights.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sits.subgroups.block_model._gibbs import Sampler
from sits.subgroups.block_model.graph import Graph
from sits.subgroups.block_model.interaction_models import InteractionModel

MAX_ENUMERATED_SPEAKERS = 5
_CHAIN_COUNTS = {1: 1, 2: 16, 3: 8, 4: 8}  # Per model, by number of subgroups
_DEFAULT_CHAIN_COUNT, _FINAL_CHAIN_COUNT = 4, 50
_LARGE_SPEAKER_COUNT = 150  # Above it the posterior is concentrated, so fewer chains suffice
_ANNEALING_EXPONENTS = np.linspace(0, 1, 26) ** 2
_PILOT_MARGIN = 10  # A model and number whose pilot chain is further behind, in nats, is dropped
_FINAL_SWEEPS, _BURN_IN = 22, 12
_MIN_MODEL_PROBABILITY = 0.02

# Model indices; assignments (model, draw, speaker); probabilities (model, draw); log evidence.
type WeightedDraws = tuple[NDArray[np.int64], NDArray[np.int8], NDArray[np.float64], float]


@dataclass(frozen=True)
class PartitionPosterior:
    """Draws given the most probable number of subgroups, and the most probable model given it."""

    count_probability: float
    model_index: int
    draws: NDArray[np.int8]  # Shape (n_draws, n_speakers); labels are arbitrary in each draw
    weights: NDArray[np.float64]  # Shape (n_draws,); they sum to 1
    log_evidence: float  # Log marginal likelihood, over all models and numbers


def infer_partition(
    graph: Graph,
    models: list[InteractionModel],
    subgroup_counts: range,
    biases: NDArray[np.float64],
    seed: int,
) -> PartitionPosterior:
    """Compute or sample the posterior of the block model.

    Parameters
    ----------
    graph : Graph
    models : list of InteractionModel
    subgroup_counts : range
        The allowed numbers of subgroups: a single number, or a range that starts at 1.
    biases : float array of shape (n_speakers,)
        Log odds of subgroup 0.
    seed : int

    Returns
    -------
    PartitionPosterior
    """
    samplers = _create_samplers(graph, models, biases, max(subgroup_counts))
    if graph.speaker_count <= MAX_ENUMERATED_SPEAKERS:
        result = _enumerate_posterior(graph.speaker_count, models, samplers, subgroup_counts)
    else:
        result = _sample_posterior(graph.speaker_count, models, samplers, subgroup_counts, seed)
    model_indices, draws, weights, log_evidence = result
    labels = range(max(subgroup_counts))
    occupied = np.stack([(draws == label).any(axis=2) for label in labels], axis=2)
    draw_counts = occupied.sum(axis=2)
    joint = np.array([(weights * (draw_counts == count)).sum(axis=1) for count in subgroup_counts])
    best_count = joint.sum(axis=1).argmax()
    best_model = joint[best_count].argmax()
    selected = best_model, draw_counts[best_model] == subgroup_counts[best_count]
    renumbered = np.take_along_axis(occupied[selected].cumsum(axis=1) - 1, draws[selected], axis=1)
    return PartitionPosterior(
        count_probability=float(joint[best_count].sum()),
        model_index=int(model_indices[best_model]),
        draws=renumbered.astype(np.int8),
        weights=weights[selected] / joint[best_count, best_model],
        log_evidence=log_evidence,
    )


def _create_samplers(
    graph: Graph, models: list[InteractionModel], biases: NDArray[np.float64], label_count: int
) -> list[Sampler]:
    exchanges, speakers, size = graph.exchanges, graph.pairs.ravel(), graph.speaker_count
    order = np.argsort(speakers, kind="stable")
    starts = np.searchsorted(speakers[order], np.arange(size + 1))
    neighbours = graph.pairs[:, ::-1].ravel()[order]
    degrees = np.bincount(speakers, exchanges.repeat(2), size).astype(float)
    total_product = max(degrees.sum() ** 2 - degrees @ degrees, 1)
    # The prior weight of each empty label if the other speakers occupy k subgroups, without the
    # prior on k. Joining a subgroup of n speakers has the weight n + 1.
    k = np.arange(1, label_count)
    birth_weights = k * (k + 1) / (size - k) / (label_count - k)
    return [
        Sampler(
            starts,
            neighbours,
            (model.couplings + model.assortativity * exchanges)[order // 2],
            degrees,
            biases,
            np.r_[1, birth_weights * np.exp(np.diff(model.count_log_prior[:label_count])), 1],
            math.expm1(model.assortativity) / total_product,
        )
        for model in models
    ]


def _compute_log_prior(assignment: Sequence[int]) -> float:
    """Return the log prior of `assignment` given its number of non-empty subgroups."""
    speaker_count, sizes = len(assignment), Counter(assignment).values()
    permutations = math.factorial(speaker_count) // math.prod(map(math.factorial, sizes))
    return -math.log(permutations * math.comb(speaker_count - 1, len(sizes) - 1))


def _normalise_log_weights(log_weights: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    log_total = float(np.logaddexp.reduce(log_weights, axis=None))
    return np.exp(log_weights - log_total), log_total


@cache
def _list_assignments(
    speaker_count: int, subgroup_counts: range
) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    assignments = [
        assignment
        for count in subgroup_counts
        for assignment in product(range(count), repeat=speaker_count)
        if len(set(assignment)) == count
    ]
    return np.array(assignments, dtype=np.int8), np.array(
        list(map(_compute_log_prior, assignments))
    )


def _enumerate_posterior(
    speaker_count: int, models: list[InteractionModel], samplers: list[Sampler], counts: range
) -> WeightedDraws:
    assignments, log_prior = _list_assignments(speaker_count, counts)
    no_uniforms = np.empty((len(assignments), 0, speaker_count))
    log_weights = [
        sampler.run_chains(assignments, np.empty(0), no_uniforms, False)[1][:, 0]
        + (model.offset + model.count_log_prior[assignments.max(axis=1)] + log_prior)
        for model, sampler in zip(models, samplers, strict=True)
    ]
    draws = np.tile(assignments, (len(models), 1, 1))
    return np.arange(len(models)), draws, *_normalise_log_weights(np.array(log_weights))


def _run_annealing(
    speaker_count: int,
    model: InteractionModel,
    sampler: Sampler,
    counts: NDArray[np.int64],
    rng: np.random.Generator,
) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    """Anneal a chain per entry of `counts` from the prior; return final states and log weights."""
    cuts = np.zeros((len(counts), speaker_count), dtype=np.int8)
    cuts[:, 1:] = rng.permuted(np.arange(speaker_count - 1) < counts[:, None] - 1, axis=1)
    initial = np.ascontiguousarray(rng.permuted(cuts.cumsum(axis=1, dtype=np.int8), axis=1))
    exponents = _ANNEALING_EXPONENTS[1:]
    uniforms = rng.random((len(counts), len(exponents), speaker_count))
    states, log_likelihoods = sampler.run_chains(initial, exponents, uniforms, False)
    log_weights = (log_likelihoods[:, :-1] * np.diff(_ANNEALING_EXPONENTS)).sum(axis=1)
    return states[:, -1], log_weights + model.offset + model.count_log_prior[counts - 1]


def _sample_posterior(
    speaker_count: int,
    models: list[InteractionModel],
    samplers: list[Sampler],
    subgroup_counts: range,
    seed: int,
) -> WeightedDraws:
    rng, counts = np.random.default_rng(seed), np.array(subgroup_counts)
    vary_count, divisor = len(counts) > 1, 2 if speaker_count > _LARGE_SPEAKER_COUNT else 1
    final_count = _FINAL_CHAIN_COUNT // divisor
    chain_counts = np.full((len(models), len(counts)), final_count)
    if vary_count:
        pilots = [
            _run_annealing(speaker_count, model, sampler, counts, rng)[1]
            for model, sampler in zip(models, samplers, strict=True)
        ]
        chain_counts[:] = [
            -(-_CHAIN_COUNTS.get(k, _DEFAULT_CHAIN_COUNT) // divisor) for k in counts
        ]
        # The noise of one chain's log weight grows with the number of speakers.
        chain_counts *= np.array(pilots) > np.max(pilots) - _PILOT_MARGIN - speaker_count / 10

    candidates = np.flatnonzero(chain_counts.any(axis=1))
    annealed = []
    for index in candidates:
        repeats = chain_counts[index]
        states, log_weights = _run_annealing(
            speaker_count, models[index], samplers[index], counts.repeat(repeats), rng
        )
        annealed.append(
            (states, *_normalise_log_weights(log_weights - np.log(repeats.repeat(repeats))))
        )
    totals, log_evidence = _normalise_log_weights(np.array([total for *_, total in annealed]))

    kept, draws = np.flatnonzero(totals > _MIN_MODEL_PROBABILITY), []
    for index in kept:
        states, weights, _ = annealed[index]
        uniforms = rng.random((final_count, _FINAL_SWEEPS, speaker_count))
        states, _ = samplers[candidates[index]].run_chains(
            rng.choice(states, final_count, p=weights), np.ones(_FINAL_SWEEPS), uniforms, vary_count
        )
        draws.append(states[:, 1 + _BURN_IN :].reshape(-1, speaker_count))
    weights = np.outer(totals[kept], np.full(len(draws[0]), 1 / len(draws[0])))
    return candidates[kept], np.array(draws), weights, log_evidence
