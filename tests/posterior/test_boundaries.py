from dataclasses import replace

import numpy as np
import pytest

from sits.corpus.simulate import simulate
from sits.evaluation.metrics import compute_pk
from sits.posterior.boundaries import decode_boundaries
from sits.samplers.settings import ModelSettings

TOKENS = simulate(conversations=1, turns=100, turn_length=6).tokens


def make_jittered_draws(centres, max_offset, seed=0):
    rng, draws = np.random.default_rng(seed), np.tile(TOKENS.is_first_turn, (200, 1))
    for centre in centres:
        draws[np.arange(200), centre + rng.integers(-max_offset, max_offset + 1, 200)] = True
    return draws


def test_decode_boundaries_finds_boundary_spread_over_turns():
    draws = make_jittered_draws([30, 70], 3)
    assert draws.mean(axis=0)[1:].max() < 0.25
    predicted = decode_boundaries(draws, TOKENS.is_first_turn, ModelSettings())
    assert np.flatnonzero(predicted) == pytest.approx([0, 30, 70], abs=2)
    assert (
        np.mean([compute_pk(draw, predicted) for draw in draws])
        < compute_pk(draws[0], TOKENS.is_first_turn) / 3
    )


@pytest.mark.parametrize("seed", range(20))
def test_decode_boundaries_reproduces_identical_draws(seed):
    rng = np.random.default_rng(seed)
    expected = TOKENS.is_first_turn | (rng.random(100) < rng.uniform(0.02, 0.6))
    for counts in (None, np.array([expected.sum()])):
        predicted = decode_boundaries(
            np.tile(expected, (3, 1)), TOKENS.is_first_turn, ModelSettings(), counts
        )
        np.testing.assert_equal(predicted, expected)


def test_decode_boundaries_caps_count_at_turn_count():
    tokens = replace(TOKENS, conversation_start=np.array([0, 1, 4, 100], np.int32))
    draws = make_jittered_draws([30, 70], 3) | tokens.is_first_turn
    predicted = decode_boundaries(draws, tokens.is_first_turn, ModelSettings(), np.array([5, 5, 9]))
    assert np.add.reduceat(predicted, [0, 1, 4]).tolist() == [1, 3, 9]
