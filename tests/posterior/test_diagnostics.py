import numpy as np
import pytest

from sits.corpus.simulate import simulate
from sits.posterior.pooling import Posterior

CORPUS = simulate(conversations=1, turns=201, speakers=2, turn_length=6).corpus


def sample_independent_shifts(rates, draws, seed=0):
    rng = np.random.default_rng(seed)
    return rng.random((len(rates), draws, 201)) < np.array(rates)[:, None, None]


def test_diagnostics_accept_independent_draws(make_chains):
    posterior = Posterior(
        CORPUS, make_chains(CORPUS, sample_independent_shifts([0.3] * 10, 100), "p-sits")
    )
    table = posterior.diagnostics
    assert table["quantity"].tolist() == ["segments", "tendency", "tendency"]
    assert table["rhat"].tolist() == pytest.approx([1] * 3, abs=0.01)
    assert table["ess"].tolist() == pytest.approx([1000] * 3, rel=0.25)
    assert posterior.warnings == []


def test_diagnostics_flag_divergent_chains(make_chains):
    posterior = Posterior(
        CORPUS, make_chains(CORPUS, sample_independent_shifts([0.1, 0.1, 0.4], 50), "p-sits")
    )
    assert (posterior.diagnostics["rhat"] > 1.3).all()
    assert posterior.diagnostics["mc_error"][1] == pytest.approx(0.1, abs=0.01)
    assert "The chains disagree" in posterior.verdict


def test_diagnostics_flag_constant_divergent_chains(make_chains):
    constant_shifts = np.repeat(sample_independent_shifts([0.1, 0.4], 1), 20, axis=1)
    assert (
        "The chains disagree"
        in Posterior(CORPUS, make_chains(CORPUS, constant_shifts, "p-sits")).verdict
    )


@pytest.mark.parametrize(
    ("model", "chains", "draws", "expected_message"),
    [
        ("p-sits", 1, 50, "could not be checked"),
        ("p-sits", 4, 2, "could not be checked"),
        ("ensemble", 1, 50, "too few restarts"),
        ("ensemble", 3, 50, "too few restarts"),
    ],
)
def test_verdict_warns_when_diagnostics_are_undefined(
    make_chains, model, chains, draws, expected_message
):
    posterior = Posterior(
        CORPUS, make_chains(CORPUS, sample_independent_shifts([0.3] * chains, draws), model)
    )
    assert expected_message in posterior.verdict


def test_restart_diagnostics_report_start_gap_without_rhat(make_chains):
    posterior = Posterior(
        CORPUS, make_chains(CORPUS, sample_independent_shifts([0.1, 0.3] * 3, 40))
    )
    table = posterior.diagnostics
    assert not {"rhat", "ess"} & set(table)
    assert table["start_gap"].tolist() == pytest.approx([40, 0.196, 0.196], rel=0.06)
    assert table["mc_error"][1] < 0.01
    assert "For 2 of the 2 ranked speakers the restarts disagree" in posterior.verdict
    assert "disagree on the number of segments" in posterior.verdict
    assert (
        posterior.speakers["tendency_low"][0] < 0.1 < 0.3 < posterior.speakers["tendency_high"][0]
    )


def test_monte_carlo_error_matches_variation_between_seeds(make_chains):
    """Draws within a restart are identical here, so treating them as independent would fail."""
    rows = []
    for seed in range(60):
        shifts = np.repeat(sample_independent_shifts([0.2, 0.3] * 4, 1, seed), 5, axis=1)
        rows.append(Posterior(CORPUS, make_chains(CORPUS, shifts)).diagnostics.iloc[1])
    standard_deviation = np.std([row["mean"] for row in rows])
    assert np.mean([row["mc_error"] for row in rows]) == pytest.approx(standard_deviation, rel=0.25)
