"""The default model: priors against reference formulas, estimates against planted truth."""

import numpy as np
import pytest
from scipy import special, stats

import sits
from sits.corpus.simulate import simulate
from sits.evaluation.calibration import measure_calibration
from sits.samplers import priors
from sits.samplers.run import sample_chain
from sits.samplers.settings import ModelSettings

SPARSE_SHIFTS = simulate(
    turns=60, turn_length=25, topics=10, vocabulary=400, tendencies=[0.1] * 4, seed=3
)


def fit_ensemble(**settings):
    return sits.fit(SPARSE_SHIFTS.corpus, chains=2, restarts=1, progress=False, **settings)


@pytest.mark.parametrize("min_mass", [100, 1500])
def test_cohesion_is_a_dirichlet_multinomial_likelihood_ratio(monkeypatch, min_mass):
    monkeypatch.setattr(priors, "COHESION_MASS", min_mass)
    tokens = SPARSE_SHIFTS.tokens
    scores = priors.compute_cohesion_scores(tokens)

    def count_words(first, last):
        words = tokens.word[tokens.turn_start[first] : tokens.turn_start[last]]
        return np.bincount(words, minlength=tokens.n_words)

    local, overall = count_words(60, 120), count_words(0, 240)
    mix, mass = priors.COHESION_LOCAL, max(min_mass, local.sum() / 2)
    prior = mass * (mix * local / local.sum() + (1 - mix) * overall / overall.sum())

    def compute_log_likelihood(first, last):  # Of the ordered word sequence
        counts = count_words(first, last)
        log_permutations = special.gammaln(counts.sum() + 1) - special.gammaln(counts + 1).sum()
        return stats.dirichlet_multinomial.logpmf(counts, prior, counts.sum()) - log_permutations

    for first, t, last in [(60, 61, 62), (65, 80, 83), (60, 100, 120)]:
        actual = (
            scores[first, t - first - 1] + scores[t, last - t - 1] - scores[first, last - first - 1]
        )
        expected = (
            compute_log_likelihood(first, t)
            + compute_log_likelihood(t, last)
            - compute_log_likelihood(first, last)
        )
        assert actual == pytest.approx(priors.COHESION_WEIGHT * expected, abs=1e-3)


def test_defaults_recover_planted_boundaries():
    actual = fit_ensemble().turns["boundary"].to_numpy(bool)[~SPARSE_SHIFTS.tokens.is_first_turn]
    expected = SPARSE_SHIFTS.shifts[~SPARSE_SHIFTS.tokens.is_first_turn]
    assert (actual & expected).sum() > 0.8 * actual.sum()
    assert (actual & expected).sum() > 0.75 * expected.sum()


def test_granularity_and_segments_control_boundary_count():
    steps = ("coarsest", "auto", "finest")
    coarsest, auto, finest = (fit_ensemble(granularity=step).shifts.sum() for step in steps)
    assert coarsest < auto < finest
    for segments in (1, 3, 15):
        result = fit_ensemble(segments=segments)
        assert result.turns["boundary"].sum() == 4 * segments
    # The draws match the count too
    assert result.shifts.sum(axis=1).mean() == pytest.approx(4 * 15, rel=0.2)


def test_restarts_alternate_initialisations_across_chains():
    settings = ModelSettings(restarts=3, iterations=1, burn_in=0)
    starts = [sample_chain(SPARSE_SHIFTS.tokens, settings, 1, chain).from_many for chain in (0, 1)]
    assert np.array(starts).tolist() == [[False, True, False], [True, False, True]]


def test_intervals_cover_planted_tendencies():
    """A small version of benchmarks/ensemble.py."""
    hyperparameters = {"alpha": 0.1, "beta": 0.05}
    actual = measure_calibration(
        6, hyperparameters, hyperparameters | {"iterations": 200, "restarts": 1}, chains=2
    )
    assert actual["coverage"] >= 0.8
    assert actual["width"] < 0.3
    assert abs(actual["bias"]) < 0.05
    assert actual["equals called different"] <= 0.21  # 5 of 24 pairs; the stated level gives 2.4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"segments": 3, "granularity": "finer"}, "either segments or granularity"),
        ({"model": "np-sits", "topics": 5}, "no setting 'topics'"),
        ({"iterations": 10, "burn_in": 10}, "no draw would be kept"),
    ],
)
def test_model_settings_rejects_conflicting_values(settings, message):
    with pytest.raises(ValueError, match=message):
        ModelSettings(**settings)
