import numpy as np
import pytest

import sits
from sits.corpus.simulate import simulate


def test_shift_rates_and_turn_lengths_match_parameters():
    truth = simulate(conversations=40, turns=200, tendencies=[0.1, 0.7, 0.3], turn_length=9)
    tokens = truth.tokens
    counted = tokens.speaker[~tokens.is_first_turn]
    rates = np.bincount(counted, truth.shifts[~tokens.is_first_turn]) / np.bincount(counted)
    assert rates == pytest.approx([0.1, 0.7, 0.3], abs=0.03)
    assert truth.shifts[tokens.is_first_turn].all()
    assert tokens.n_tokens / tokens.n_turns == pytest.approx(9, abs=0.2)


def test_alpha_is_per_topic():
    """With a word per topic, two tokens of a segment match with probability (a + 1) / (K a + 1)."""
    truth = simulate(conversations=30, tendencies=[0.5] * 2, topics=5, alpha=0.3, beta=1e-7)
    first = truth.tokens.word[truth.tokens.turn_start[:-1]]
    same = first[1:] == first[:-1]
    assert same[~truth.shifts[1:]].mean() == pytest.approx(1.3 / 2.5, abs=0.04)
    assert same[truth.shifts[1:]].mean() == pytest.approx(1 / 5, abs=0.04)


def test_simulation_is_seeded_and_its_text_reproduces_its_tokens():
    truth = simulate(seed=3)
    reprepared = sits.prepare(simulate(seed=3).turns.drop(columns="turn"))
    assert np.array_equal(reprepared.tokens.word, truth.tokens.word)
    assert reprepared.tokens.n_turns == len(truth.shifts)
    assert not np.array_equal(simulate(seed=4).shifts, truth.shifts)
