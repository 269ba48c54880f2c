from itertools import pairwise, product

import numpy as np
import pytest

from sits.issues.hmm import compute_state_probabilities


@pytest.mark.parametrize("seed", range(5))
def test_state_probabilities_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    log_likelihood, switch = rng.normal(size=(7, 3)), rng.random(7)
    is_start = np.isin(np.arange(7), [0, 2, 3])
    redraw = np.where(is_start, 1, switch)
    expected = np.zeros((7, 3))
    for path in product(range(3), repeat=7):
        stays = np.array([a == b for a, b in pairwise([-1, *path])])
        prior = np.prod(redraw / 3 + stays * (1 - redraw))
        expected[range(7), path] += prior * np.exp(log_likelihood[range(7), path].sum())
    expected /= expected.sum(axis=1, keepdims=True)
    assert compute_state_probabilities(log_likelihood, switch, is_start) == pytest.approx(expected)
