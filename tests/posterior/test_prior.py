import numpy as np
import pytest

from sits.posterior.prior import sample_shared_prior


def test_sample_shared_prior_recovers_planted_parameters():
    rng = np.random.default_rng(0)
    turn_counts = rng.integers(20, 200, 1000)
    shift_counts = rng.binomial(turn_counts, rng.beta(0.5, 4.5, 1000))
    a, b = sample_shared_prior(np.tile(shift_counts[:, None], 50), turn_counts)
    assert np.mean(a / (a + b)) == pytest.approx(0.1, abs=0.012)
    assert np.mean(a + b) == pytest.approx(5, rel=0.25)


def test_sample_shared_prior_stays_weak_when_speakers_look_alike():
    a, b = sample_shared_prior(np.full((200, 20), 10), np.full(200, 100))
    assert a.max() <= 1
    assert np.mean(a / (a + b)) == pytest.approx(0.1, abs=0.03)


def test_sample_shared_prior_ignores_speakers_without_turns():
    counts, turns = np.tile([[2], [9], [0]], 20), np.array([50, 80, 0])
    expected = sample_shared_prior(counts[:2], turns[:2])
    np.testing.assert_array_equal(sample_shared_prior(counts, turns), expected)
