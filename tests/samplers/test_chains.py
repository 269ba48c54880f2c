"""Complete chains: parameter recovery, count consistency, seeds and checkpoints."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sits.core.errors import InputError
from sits.corpus.simulate import simulate
from sits.io.arrays import save_arrays
from sits.samplers import ensemble, paper
from sits.samplers._kernels.parametric import Parametric
from sits.samplers.chain import Chain
from sits.samplers.lda import fit_lda
from sits.samplers.run import count_planned_sweeps, sample_chain
from sits.samplers.settings import ModelSettings
from sits.samplers.state import create_initial_state
from sits.samplers.topic_means import TopicMeans

RUNS = {
    "p-sits": {"model": "p-sits", "topics": 43},
    "single": {"model": "p-nospeaker-single"},
    "all": {"model": "p-nospeaker-all"},
    "minimal": {"model": "np-sits"},
    "exact": {"model": "np-sits", "paths": "exact"},
    "hmm": {"model": "np-hmm"},
    "ensemble": {"restarts": 2, "segments": 4},
}
parametrize_runs = pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
SMALL_TOKENS = simulate(conversations=3, turns=20, turn_length=15, vocabulary=200).tokens


def create_first_subchain(tokens, **run):
    settings = ModelSettings(**run)
    family = ensemble if settings.spec.pools_restarts else paper
    return family.create_subchain(tokens, settings, 1, 0, np.random.SeedSequence(1))


def assert_chains_equal(actual, expected):
    np.testing.assert_equal(vars(actual), vars(expected))


@parametrize_runs
def test_resumed_chain_equals_uninterrupted_chain(run, tmp_path):
    settings = ModelSettings(**run, iterations=40, burn_in=20, lag=5)
    reported = []
    uninterrupted = sample_chain(SMALL_TOKENS, settings, 1, 0, progress=reported.append)
    assert sum(reported) == count_planned_sweeps(SMALL_TOKENS, settings)

    def raise_interrupt(_):
        raise KeyboardInterrupt

    checkpoint = {"checkpoint": tmp_path / "checkpoint.npz", "checkpoint_seconds": 0}
    for _ in reported:
        with pytest.raises(KeyboardInterrupt):
            sample_chain(SMALL_TOKENS, settings, 1, 0, progress=raise_interrupt, **checkpoint)
    assert_chains_equal(
        sample_chain(SMALL_TOKENS, settings, 1, 0, progress=raise_interrupt, **checkpoint),
        uninterrupted,
    )

    uninterrupted.save(tmp_path / "chain.npz")
    assert_chains_equal(Chain.load(tmp_path / "chain.npz"), uninterrupted)
    assert uninterrupted.shifts[:, SMALL_TOKENS.is_first_turn].all()
    for seed, index in [(2, 0), (1, 2)]:
        other = sample_chain(SMALL_TOKENS, settings, seed, index)
        with pytest.raises(AssertionError):
            assert_chains_equal(replace(other, seed=1, index=0), uninterrupted)


@parametrize_runs
def test_scalar_and_simd_kernels_give_identical_consistent_counts(run):
    subchains = [create_first_subchain(SMALL_TOKENS, **run) for _ in range(2)]
    subchains[0].sampler.vectorised = False
    for subchain in subchains:
        for _ in range(10):
            subchain.sampler.advance(5, True)
    np.testing.assert_equal(
        subchains[0].state.get_checkpoint_arrays(), subchains[1].state.get_checkpoint_arrays()
    )
    counts = np.zeros_like(subchain.sampler.word_topics)
    np.add.at(counts, (subchain.state.tokens.word, subchain.state.topic), 1)
    np.testing.assert_equal(subchain.sampler.word_topics, counts)


def test_generator_matches_numpy_sfc64():
    state = create_initial_state(SMALL_TOKENS, 5, False, np.random.SeedSequence(3))
    bit_generator = np.random.SFC64()
    bit_generator.state = bit_generator.state | {"state": {"state": state.generator.copy()}}
    Parametric(state, 5).advance(1)
    # One draw per token and per free turn
    bit_generator.random_raw(SMALL_TOKENS.n_tokens + (~SMALL_TOKENS.is_first_turn).sum())
    np.testing.assert_equal(state.generator, bit_generator.state["state"]["state"])


@pytest.mark.parametrize("name", ["minimal", "exact", "hmm"])
def test_nonparametric_models_grow_topic_slots(name):
    unique_word = np.repeat(np.arange(300, dtype=np.int32), 5)  # Each turn has a unique word
    tokens = simulate(conversations=3, turns=100).tokens
    tokens = replace(
        tokens, word=unique_word, turn_start=np.arange(301, dtype=np.int32) * 5, n_words=300
    )
    subchain = create_first_subchain(tokens, **RUNS[name])
    subchain.state.fix_hyperparameters(
        beta=1e-3, alpha=100, alpha_conversation=1000, alpha_corpus=1000
    )
    subchain.sampler.advance(200)
    assert subchain.sampler.topics_in_use > 100
    assert subchain.sampler.word_topics.sum() == tokens.n_tokens


@pytest.mark.parametrize("name", ["p-sits", "minimal", "exact"])
def test_planted_shifts_and_tendencies_are_recovered(name):
    truth = simulate(conversations=6, turns=80, turn_length=30, topics=10, vocabulary=300, seed=2)
    tokens, free = truth.tokens, ~truth.tokens.is_first_turn
    settings = ModelSettings(**RUNS[name], iterations=500, burn_in=100, lag=10)
    predicted = sample_chain(tokens, settings, 1, 0).shifts.mean(axis=0)[free]
    assert roc_auc_score(truth.shifts[free], predicted) > 0.9
    tendencies = np.bincount(tokens.speaker[free], predicted) / np.bincount(tokens.speaker[free])
    assert np.corrcoef(tendencies, truth.tendencies)[0, 1] > 0.75


def test_lda_separates_two_vocabularies():
    group = np.arange(SMALL_TOKENS.n_turns) % 2
    word = (
        np.repeat(group, np.diff(SMALL_TOKENS.turn_start)) * 10 + SMALL_TOKENS.word % 10
    ).astype(np.int32)
    turn_topics, topic_words = fit_lda(replace(SMALL_TOKENS, word=word, n_words=20), 2, 100, seed=1)
    assert abs(np.corrcoef(turn_topics[:, 0], group)[0, 1]) > 0.99
    assert topic_words.sum() == pytest.approx(SMALL_TOKENS.n_tokens)


def test_topic_means_resets_reused_slot():
    means = TopicMeans()
    means.add_draw(np.array([[2, 0], [0, 1], [0, 0]], np.float32), np.array([0, 0, 1, 0]))
    means.add_draw(np.array([[4, 0], [0, 0], [0, 3]], np.float32), np.array([0, 0, 0, 1]))
    np.testing.assert_equal(means.compute_mean(), [[3, 0, 0], [0, 0, 3]])


def test_chain_load_rejects_corrupt_or_newer_file(tmp_path):
    path = tmp_path / "chain.npz"
    save_arrays(path, 99, {})
    with pytest.raises(InputError, match="format version 99"):
        Chain.load(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        Chain.load(path)
