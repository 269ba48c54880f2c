from itertools import combinations, product
from math import comb, factorial, prod

import numpy as np
import pytest

from sits.subgroups.block_model import posterior
from sits.subgroups.block_model.decoding import decode_partition
from sits.subgroups.block_model.graph import Graph
from sits.subgroups.block_model.interaction_models import InteractionModel

SPEAKER_COUNT = 5
PAIRS = np.array(list(combinations(range(SPEAKER_COUNT), 2)))


def create_random_model(seed):
    rng = np.random.default_rng(seed)
    zeros = np.zeros(len(PAIRS))
    graph = Graph(
        SPEAKER_COUNT, False, 0.0, PAIRS, rng.poisson(1.5, len(PAIRS)) * 1.0, *[zeros] * 5
    )
    prior = np.log([0.2, 0.4, 0.4])
    return (
        graph,
        [InteractionModel(False, rng.normal(-0.5, 1.5, len(PAIRS)), 0.0, -1.0, prior)],
        rng,
    )


def enumerate_reference_posterior(graph, model, counts, biases):
    """Return per subgroup count its probability, and each pair's co-assignment probability."""
    weight = np.sqrt(graph.replies)
    degree = np.array(
        [weight[(speaker == PAIRS).any(axis=1)].sum() for speaker in range(SPEAKER_COUNT)]
    )
    degree_products = degree[PAIRS].prod(axis=1)
    mass, pair_probabilities = dict.fromkeys(counts, 0.0), dict.fromkeys(counts, 0.0)
    for k in counts:
        for side in map(np.array, product(range(k), repeat=SPEAKER_COUNT)):
            sizes = np.bincount(side, minlength=k)
            if sizes.all():
                same = side[PAIRS[:, 0]] == side[PAIRS[:, 1]]
                q = degree_products[same].sum() / degree_products.sum()
                p = prod(map(factorial, sizes)) / comb(SPEAKER_COUNT - 1, k - 1)
                p *= np.exp(model.count_log_prior[k - 1] + biases[side == 0].sum())
                p *= np.exp((model.couplings + model.assortativity * weight)[same].sum())
                p /= (1 - q + q * np.exp(model.assortativity)) ** weight.sum()
                mass[k] += p
                pair_probabilities[k] = pair_probabilities[k] + p * same
    return {k: (mass[k] / sum(mass.values()), pair_probabilities[k] / mass[k]) for k in counts}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("counts", [range(1, 4), range(2, 3)])
@pytest.mark.parametrize(("max_enumerated", "tolerance"), [(SPEAKER_COUNT, 1e-4), (0, 0.04)])
def test_infer_partition_matches_enumeration(monkeypatch, seed, counts, max_enumerated, tolerance):
    monkeypatch.setattr(posterior, "MAX_ENUMERATED_SPEAKERS", max_enumerated)
    monkeypatch.setattr(posterior, "_FINAL_CHAIN_COUNT", 1000)
    graph, models, rng = create_random_model(seed)
    biases = rng.normal(size=SPEAKER_COUNT) * (len(counts) == 1)
    result = posterior.infer_partition(graph, models, counts, biases, seed)
    probability, pair_probabilities = enumerate_reference_posterior(
        graph, models[0], counts, biases
    )[result.draws.max() + 1]
    assert result.count_probability == pytest.approx(probability, abs=tolerance)
    same = result.draws[:, PAIRS[:, 0]] == result.draws[:, PAIRS[:, 1]]
    assert result.weights @ same == pytest.approx(pair_probabilities, abs=tolerance)


def test_decode_partition_is_invariant_to_label_switching():
    rng = np.random.default_rng(0)
    expected = np.repeat([0, 1, 2], 4)
    draws = np.tile(expected, (100, 1))
    draws[:30, 0] = 1
    shuffled = np.array([rng.permutation(3)[draw] for draw in draws], dtype=np.int8)
    labels, marginals = decode_partition(shuffled, np.full(100, 0.01))
    assert ((labels[:, None] == labels) == (expected[:, None] == expected)).all()
    assert marginals.max(axis=1) == pytest.approx([0.7] + [1] * 11)
