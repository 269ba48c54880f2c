"""Exact inference and the default model's Gibbs steps, against enumeration."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy import special, stats

from sits.samplers import lattice_sampler
from sits.samplers.settings import ModelSettings
from sits.shifts.lattice import Lattice, concatenate_lattices, find_group_maxima


def create_lattice(horizon, seed=0):
    """One conversation: 8 sentences in 6 turns and in 6 blocks that cut across the turns."""
    rng = np.random.default_rng(seed)
    return Lattice(
        log_odds=rng.normal(-0.5, 1, 8).astype(np.float32),
        offset=np.array([0, 0, 9, 0, 0, 0, 7, 0]),
        turn_start=np.array([0, 1, 3, 4, 5, 7, 8]),
        speaker=np.array([0, 1, 0, 1, 0, 1]),
        conversation_start=np.array([0, 6]),
        block_start=np.array([0, 1, 2, 4, 6, 7]),
        segment_scores=rng.normal(0, 1, (6, horizon)).astype(np.float32),
    )


def enumerate_weights(lattice):
    """Return the weight of every tuple of shift sentences."""
    edges = [*lattice.block_start, len(lattice.log_odds)]
    choices = [[None, *range(first, end)] for first, end in pairwise(edges)][1:]
    weights = {}
    for choice in product(*choices):
        sentences = tuple(sentence for sentence in choice if sentence is not None)
        blocks = [0, *(i + 1 for i, sentence in enumerate(choice) if sentence is not None), 6]
        horizon = lattice.segment_scores.shape[1]
        score = sum(lattice.segment_scores[a, min(b - a, horizon) - 1] for a, b in pairwise(blocks))
        weights[sentences] = np.exp(float(score + lattice.log_odds[list(sentences)].sum()))
    return weights


def assert_follows(draws, weights):
    expected = np.array(list(weights.values())) * len(draws) / sum(weights.values())
    observed = np.array([draws.count(key) for key in weights])
    assert observed.sum() == len(draws)
    is_rare = expected < 5
    pooled = [np.append(x[~is_rare], x[is_rare].sum()) for x in (observed, expected)]
    assert stats.chisquare(*pooled).pvalue > 0.001


@pytest.mark.parametrize("horizon", [1, 2, 3, 6, 9])
def test_probabilities_match_enumeration_in_each_conversation(horizon):
    parts = [create_lattice(horizon, seed) for seed in range(3)]
    expected = []
    for weights in map(enumerate_weights, parts):
        total = sum(weights.values())
        expected += [sum(w for key, w in weights.items() if i in key) / total for i in range(8)]
    actual = concatenate_lattices(parts).compute_probabilities()
    np.testing.assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize("horizon", [2, 6])
def test_sample_shifts_follows_enumerated_distribution(horizon):
    lattice, rng = create_lattice(horizon), np.random.default_rng(1)
    draws = [tuple(lattice.sample_shifts(1.0, rng).tolist()) for _ in range(6000)]
    assert_follows(draws, enumerate_weights(lattice))


def test_gibbs_sweeps_follow_the_distribution_with_multipliers_integrated_out(monkeypatch):
    shape = 0.5  # A weak prior, so that a wrong update of the multipliers shows
    monkeypatch.setattr(lattice_sampler, "SPEAKER_PRIOR_SHAPE", shape)
    lattice, rng = create_lattice(3), np.random.default_rng(2)
    sampler = lattice_sampler.create_shift_sampler(lattice, ModelSettings())
    weights = enumerate_weights(lattice)
    for key in weights:
        counts = shape + np.bincount(sampler.speaker[list(key)], minlength=2)
        weights[key] *= np.prod(special.gamma(counts) / (shape + sampler.expected) ** counts)
    multiplier = np.ones(2)
    draws = [tuple(sampler.sweep(multiplier, rng).tolist()) for _ in range(15_000)]
    assert_follows(draws[::5], weights)


def test_solve_factor_meets_each_target():
    lattice = concatenate_lattices([create_lattice(3, seed) for seed in range(2)])
    factor = lattice.solve_factor(np.array([0.3, 4.0]), lattice.conversation)
    counts = np.bincount(lattice.conversation, lattice.compute_probabilities(factor))
    np.testing.assert_allclose(counts, [0.3, 4.0], rtol=0.01)


def test_find_group_maxima_returns_first_of_ties():
    assert find_group_maxima(np.array([1, 3, 3, 0, 2, 5]), np.array([0, 3, 4])).tolist() == [
        1,
        3,
        5,
    ]
