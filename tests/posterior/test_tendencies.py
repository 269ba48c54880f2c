import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import sits
from sits.core.errors import InputError
from sits.corpus.simulate import simulate
from sits.posterior.pooling import Posterior

TRUTH = simulate(conversations=2, turns=60, tendencies=[0.1, 0.35, 0.5], turn_length=10)
CORPUS = TRUTH.corpus


def count_outcomes(shifts, *speakers):
    is_counted = np.isin(TRUTH.tokens.speaker, speakers) & ~TRUTH.tokens.is_first_turn
    return shifts[is_counted].sum(), (~shifts[is_counted]).sum()


def build_exact_posterior(shifts, *speakers, gamma=1.0):
    return stats.beta(*np.add(count_outcomes(shifts, *speakers), gamma))


def integrate_probability_of_maximum(a, *others):
    return integrate.quad(lambda x: a.pdf(x) * np.prod([b.cdf(x) for b in others]), 0, 1)[0]


@pytest.fixture(scope="module")
def exact_posterior(make_chains):
    """Every draw is the truth, so each tendency is exactly a Beta."""
    return Posterior(CORPUS, make_chains(CORPUS, np.tile(TRUTH.shifts, (4, 5, 1))))


def test_tendency_matches_beta_mixture(make_chains):
    draws = [TRUTH.shifts, TRUTH.shifts | (np.arange(120) % 3 == 0)]
    chains = make_chains(CORPUS, [[row] for row in draws], gamma=0.25)
    for row in Posterior(CORPUS, chains).speakers.itertuples():
        betas = [
            build_exact_posterior(draw, CORPUS.speakers.index(row.speaker), gamma=0.25)
            for draw in draws
        ]
        assert row.tendency == pytest.approx(np.mean([beta.mean() for beta in betas]))
        below = np.mean([beta.cdf([row.tendency_low, row.tendency_high]) for beta in betas], axis=0)
        assert below == pytest.approx([0.05, 0.95], abs=0.006)


def test_probabilities_match_numerical_integration(exact_posterior):
    one, two, three = (build_exact_posterior(TRUTH.shifts, speaker) for speaker in range(3))
    speakers = exact_posterior.speakers.set_index("speaker")
    assert exact_posterior.compare("S3", "S2").probability == pytest.approx(
        integrate_probability_of_maximum(three, two), abs=0.01
    )
    assert exact_posterior.compare("S2", "S3").probability == pytest.approx(
        integrate_probability_of_maximum(two, three), abs=0.01
    )
    assert speakers["p_top"]["S2"] == pytest.approx(
        integrate_probability_of_maximum(two, one, three), abs=0.01
    )
    assert speakers.loc["S1", ["rank", "rank_low", "rank_high"]].tolist() == [3, 3, 3]
    sheet = pd.DataFrame({"speaker": ["S1", "S2", "S3"], "own": ["S1", "S2", "S3"]})
    pairs = exact_posterior.compare_group_pairs(sheet, "own").set_index(["a", "b"])
    assert pairs["probability"]["S3", "S1"] == exact_posterior.compare("S3", "S1").probability
    assert pairs["different"].tolist() == (pairs["probability"] > 0.95).tolist()


def test_compare_groups_pools_member_turns(exact_posterior):
    sheet = pd.DataFrame({"speaker": ["S1", "S2", "S3", "absent"], "party": [*"xyxz"]})
    groups = exact_posterior.compare_groups(sheet, "party").set_index("group")
    x, y = build_exact_posterior(TRUTH.shifts, 0, 2), build_exact_posterior(TRUTH.shifts, 1)
    assert groups["speakers"].to_dict() == {"x": 2, "y": 1}
    estimate = groups.loc["x", ["tendency", "tendency_low", "tendency_high"]].tolist()
    assert estimate == pytest.approx([x.mean(), *x.interval(0.9)], abs=0.003)
    (pair,) = exact_posterior.compare_group_pairs(sheet, "party").itertuples()
    assert pair.probability == pytest.approx(
        max(integrate_probability_of_maximum(x, y), integrate_probability_of_maximum(y, x)),
        abs=0.01,
    )
    assert exact_posterior.compare_groups(sheet.assign(party=None), "party").empty
    assert exact_posterior.compare_group_pairs(sheet.assign(party=""), "party").empty


def test_comparisons_reject_invalid_arguments(exact_posterior):
    sheet = pd.DataFrame({"speaker": ["S1", "S1"], "role": ["host", "guest"]})
    for call, message in [
        (lambda: exact_posterior.compare("S1", "S22"), "no speaker 'S22'. Choose from 'S2'"),
        (lambda: exact_posterior.compare("S1", ["S1", "S2"]), "both sides"),
        (lambda: exact_posterior.compare("S1", []), "no tendency"),
        (lambda: exact_posterior.compare_groups(sheet, "party"), "no column 'party'"),
        (lambda: exact_posterior.compare_groups(sheet, "role"), "'S1' more than one 'role'"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_intervals_are_calibrated_given_true_shifts(make_chains):
    planted = np.r_[np.linspace(0.05, 0.6, 200), np.full(200, 0.3)]
    truth = simulate(conversations=100, turns=160, tendencies=planted, turn_length=5)
    posterior = Posterior(truth.corpus, make_chains(truth.corpus, [[truth.shifts]]))
    speakers = posterior.speakers.sort_values("speaker")
    covered = (speakers["tendency_low"] < planted) & (planted < speakers["tendency_high"])
    assert covered.mean() == pytest.approx(0.9, abs=0.04)
    equal_pairs = np.reshape(truth.corpus.speakers[200:], (-1, 2))
    assert np.mean([posterior.compare(a, b).different for a, b in equal_pairs]) < 0.16


def test_small_gamma_breaks_ties_at_random(make_chains):
    truth = simulate(conversations=1, turns=101, speakers=2, turn_length=10)
    posterior = Posterior(
        truth.corpus, make_chains(truth.corpus, np.zeros((1, 1, 101)), gamma=1e-4)
    )
    assert posterior.speakers["p_top"].tolist() == pytest.approx([0.5, 0.5], abs=0.02)


def test_speakers_with_few_turns_are_unranked(make_chains):
    extra_turns = [("c2", "Mute", "Yes."), ("c2", "Brief", "rivers flood farms roads bridges")]
    extra = pd.DataFrame(extra_turns, columns=["conversation", "speaker", "text"])
    corpus = sits.prepare(pd.concat([TRUTH.turns.drop(columns="turn"), extra]))
    posterior = Posterior(corpus, make_chains(corpus, [[np.append(TRUTH.shifts, True)]]))
    brief, mute = posterior.speakers.tail(2).itertuples()
    assert (brief.speaker, brief.tendency, brief.rank) == ("Brief", pytest.approx(2 / 3), pd.NA)
    assert (mute.speaker, mute.turns, mute.modelled_turns) == ("Mute", 1, 0)
    assert np.isnan(mute.tendency)
    assert (mute.tendency_low, mute.tendency_high) == (0, 1)
    assert "2 speakers have under 10 turns" in posterior.verdict


@pytest.mark.parametrize(
    ("turns", "tendencies", "expected_message"),
    [
        (100, [0.05, 0.7, 0.1], "S2 changes the topic most readily"),
        (100, [1, 1, 1], "does not single out"),
        (100, [0, 0, 0], "too few topic shifts"),
        (12, [0, 1, 0], "too little text"),
    ],
)
def test_verdict_matches_planted_tendencies(make_chains, turns, tendencies, expected_message):
    truth = simulate(conversations=1, turns=turns, tendencies=tendencies)
    posterior = Posterior(truth.corpus, make_chains(truth.corpus, np.tile(truth.shifts, (4, 1, 1))))
    assert expected_message in posterior.verdict
    if len(set(tendencies)) == 1:
        assert posterior.speakers[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 3]] * 3
    assert posterior.enough_text == posterior.speakers["rank"].notna().any() == (turns > 12)
