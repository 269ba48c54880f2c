from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.evaluation.coding import build_coding_sheet
from sits.regression.groups import compare_groups
from sits.regression.model import fit_regression
from sits.regression.sampling import build_stratified_sheet, read_coded_sample
from sits.regression.settings import RegressionSettings
from sits.tables import write_csv


def fit_formula(study, formula, agenda=None, **settings):
    settings = RegressionSettings(formula=formula, **settings)
    return fit_regression(study.posterior, study.participants, settings, agenda)


def fill_stratified_sheet(study, size):
    sheet = build_stratified_sheet(study.posterior.turns, study.participants, ["role"], size, 1)
    items = study.data["conversation"] + ", turn " + study.data["turn"].astype(str)
    return sheet.assign(new_topic=sheet["item"].map(study.data["true_shift"].set_axis(items)))


def test_coefficients_match_statsmodels(study):
    formula_api = pytest.importorskip("statsmodels.formula.api")
    data = study.data.query("turn > 1 and role == 'member'").astype({"treatment": int})
    expected = formula_api.ols("shift_probability ~ party * treatment", data).fit().params
    fit = fit_formula(study, "shift ~ party * treatment + (1 | speaker)", subset={"role": "Member"})
    table = fit.coefficients.set_index("term")
    assert table["estimate"].to_dict() == pytest.approx(expected.to_dict())
    assert table[["turns", "speakers"]].iloc[0].tolist() == [len(data), 11]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("shift ~ party", "speaker and conversation"),
        ("shift ~ party + (1 | speaker)", "speaker"),
        ("shift ~ (1 | speaker) + treatment", "speaker and conversation"),
        ("shift ~ speaker + position", "conversation"),
        ("shift ~ treatment + (1 | date)", "conversation"),
    ],
)
def test_clusters_follow_formula_and_design(study, formula, expected):
    assert fit_formula(study, formula).coefficients["clusters"][0] == expected


def test_term_of_single_speaker_has_no_interval(study):
    fit = fit_formula(study, "shift ~ role + treatment")
    assert fit.coefficients["low"].isna().tolist() == [False, True, False]
    assert "rests on a single speaker" in fit.notes[-1]
    conditional = fit_formula(study, "shift ~ role + (1 | conversation)")
    assert conditional.coefficients["low"].notna().all()
    assert "about these speakers only" in conditional.notes[0]


def test_missing_values_are_reported(study):
    participants = study.participants.replace({"party": {"left": "NA"}})
    fit = fit_regression(
        study.posterior,
        participants.assign(party=participants["party"].mask(participants["role"] == "chair", "x")),
        RegressionSettings(formula="shift ~ party"),
    )
    omitted = len(study.data.query("turn > 1 and party == 'left' and role != 'chair'"))
    assert fit.notes[0].startswith(f"{omitted} turns without a value for 'party'")


@pytest.mark.parametrize(
    ("formula", "settings", "message"),
    [
        ("shift ~ prty", {}, "column 'prty', which no sheet has. Write 'party'"),
        ("shift ~ conversation_turns", {}, "'conversation_turns' is '40' in every turn"),
        ("shift ~ log(age)", {}, "column 'age'"),
        ("shift ~ party + (1 | school)", {}, "column 'school'"),
        ("shift ~ party + wing", {}, r"rank-deficient: 'wing\[T.west\]' is a linear .*party"),
        ("shift ~ party * role", {}, "rank-deficient: 'party.*:role.*' is 0 in every turn"),
        ("shift ~ party", {"subset": {"party": "left"}}, "rank-deficient: 'party' is 'left'"),
        ("shift ~ party", {"subset": {"role": "judge"}}, "role 'judge'. Choose from"),
        ("shift ~ party + (treatment | speaker)", {}, r"\(1 \| column\)"),
        ("shift ~ party +", {}, "is not valid"),
        ("tendency ~ party", {}, "must start with one of shift"),
        ("shift ~ print(party)", {}, "is not allowed"),
        ("shift ~ I(party.str.len())", {}, "is not allowed"),
        ("shift ~ log(treatment)", {}, "not finite"),
        ("shift ~ log(party)", {}, "cannot be evaluated"),
        ("shift ~ party", {"subset": {"turn": 1}}, "The subset names the column 'turn'"),
        ("shift ~ speaker * C(turn)", {}, "The limits are 200 terms"),
    ],
)
def test_invalid_regression_names_its_cause(study, formula, settings, message):
    with pytest.raises(InputError, match=message):
        fit_formula(study, formula, **settings)


def test_outcomes_by_kind_and_issue_partition_the_shifts(study):
    is_even = (study.data["turn"] % 4 < 2).to_numpy()
    turn_issues = pd.DataFrame(
        {
            "issue": np.where(is_even, 1, 2),
            "name": np.where(is_even, "Tax", "War"),
            "kind": np.where(is_even, "pivot", "other"),
            "share_1": np.where(study.data["party"] == "right", 0.7, 0.2),
        }
    )
    agenda = SimpleNamespace(turn_issues=turn_issues)
    total, pivots, war, share = (
        fit_formula(study, f"{outcome} ~ party", agenda, issue=issue).coefficients["estimate"]
        for outcome, issue in [("shift", None), ("pivot", None), ("shift", "war"), ("share", 1)]
    )
    assert (pivots + war).tolist() == pytest.approx(total.tolist())
    assert (pivots > 0).all()
    assert share.tolist() == pytest.approx([0.2, 0.5])
    with pytest.raises(InputError, match="No turn has the issue 'Oil'"):
        fit_formula(study, "shift ~ party", agenda, issue="Oil")


@pytest.mark.parametrize("design", ["stratified", "stretches"])
def test_fully_coded_corpus_gives_estimate_of_true_shifts(study, tmp_path, design):
    sheet = fill_stratified_sheet(study, 10_000)
    if design == "stretches":
        sheet = build_coding_sheet(study.posterior.turns, 10_000)
        sheet["new_topic"] = study.data["true_shift"]
    write_csv(sheet, tmp_path / "coding.csv")
    row = fit_formula(study, "shift ~ party", coding=tmp_path / "coding.csv").coefficients.loc[1]
    rates = study.data.query("turn > 1").groupby("party")["true_shift"].mean()
    assert row["estimate"] == pytest.approx(rates["right"] - rates["left"])
    assert row["uncorrected"] == pytest.approx(0.6 * row["estimate"], rel=0.1)


def test_stratified_sheet_is_balanced_blind_and_weighted(study, tmp_path):
    sheet = fill_stratified_sheet(study, 100)
    assert sheet["stratum"].value_counts().tolist() == [50, 50]
    other_model = study.posterior.turns.assign(shift_probability=0.5)
    other = build_stratified_sheet(other_model, study.participants, ["role"], 100, 1)
    pd.testing.assert_frame_equal(other, sheet.assign(new_topic=""))
    sheet[:70].to_csv(tmp_path / "coding.csv", index=False, sep=";", encoding="cp1252")
    sample, _ = read_coded_sample(tmp_path / "coding.csv", study.posterior.turns)
    totals = sample["weight"].groupby(study.data["role"][sample["row"]].to_numpy()).sum()
    assert totals.to_dict() == pytest.approx(
        dict(study.data.query("turn > 1")["role"].value_counts())
    )


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda sheet: sheet.replace({"new_topic": {0: ""}}), "is not coded"),
        (lambda sheet: sheet.assign(new_topic="?"), "line 2: '\\?' is not a valid code"),
        (lambda sheet: sheet.assign(new_topic=0), "0 of them with the outcome"),
        (lambda sheet: sheet.assign(item="c99, turn 2"), "is not a turn of this analysis"),
        (lambda sheet: sheet.assign(text="other"), "text that differs"),
        (lambda sheet: sheet.query("stratum == 1"), "a stratum has no row left"),
        (lambda sheet: pd.concat([sheet, sheet[:1]]), "is listed twice"),
    ],
)
def test_corrupted_coding_sheet_is_rejected(study, tmp_path, corrupt, message):
    write_csv(corrupt(fill_stratified_sheet(study, 100)), tmp_path / "coding.csv")
    with pytest.raises(InputError, match=message):
        fit_formula(study, "shift ~ party", coding=tmp_path / "coding.csv")


def test_compare_groups_matches_regression(study):
    rates, differences = compare_groups(study.posterior, study.participants, "party")
    expected = fit_formula(study, "shift ~ party").coefficients.loc[1, ["estimate", "low", "high"]]
    assert rates["group"].tolist() == ["right", "left"]
    assert differences.filter(regex="^difference").loc[0].tolist() == pytest.approx(list(expected))
    assert differences.loc[0, ["different", "scope"]].tolist() == [True, "population"]


def test_compare_groups_limits_scope_of_single_speaker(study):
    rates, differences = compare_groups(study.posterior, study.participants, "role")
    assert dict(zip(rates["group"], rates["scope"], strict=True)) == {
        "member": "population",
        "chair": "sample",
    }
    assert differences["scope"].tolist() == ["sample"]
    for value, group_count in [("", 0), ("all", 1)]:
        rates, differences = compare_groups(
            study.posterior, study.participants.assign(x=value), "x"
        )
        assert (len(rates), len(differences)) == (group_count, 0)
