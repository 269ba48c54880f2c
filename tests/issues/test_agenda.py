import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import sits
from sits.core.errors import InputError
from sits.core.paths import get_resource_path
from sits.issues.agenda import Agenda
from sits.issues.settings import IssueSettings
from sits.issues.sheets import read_codebook
from sits.tables import read_csv, write_csv


@pytest.fixture(scope="module")
def posterior(make_posterior):
    return make_posterior()


@pytest.fixture(scope="module")
def agenda(posterior):
    return Agenda(posterior, IssueSettings(count=3))


@pytest.fixture(scope="module")
def example_corpus():
    return sits.prepare(sits.read(get_resource_path("example", "transcripts")))


@pytest.mark.parametrize("language", ["en", "de"])
def test_issues_recover_planted_subjects(make_posterior, language):
    posterior = make_posterior(language)
    agenda = Agenda(posterior, IssueSettings(count=3))
    assert adjusted_rand_score(posterior.turns["subject"], agenda.turn_issues["issue"]) == 1
    assert agenda.issues["share"].tolist() == pytest.approx([0.5, 0.25, 0.25], abs=0.01)
    assert agenda.issues["segments"].tolist() == [12, 6, 6]
    health_text = " ".join(posterior.turns.query("subject == 'Health'")["text"])
    assert all(word in health_text for word in agenda.issues["keywords"][0].split(", "))
    passages = agenda.issue_passages.merge(posterior.turns, on=["conversation", "turn", "text"])
    assert passages.query("issue == 1")["subject"].tolist() == ["Health"] * 3


def test_default_count_merges_clusters_of_one_subject(posterior):
    assert Agenda(posterior).issues["turns"].tolist() == [60, 30, 30]


def test_speaker_table_matches_planted_moves(agenda):
    health = agenda.speaker_issues.query("issue == 1").set_index("speaker")
    assert health["shifts_to"].to_dict() == {"Ada": 12, "Bo": 0}
    assert health["shifts_away"].to_dict() == {"Ada": 0, "Bo": 6}
    assert health.loc["Ada", "others_turns"] == 2
    # Ada has 3 of 5 turns on health, and half of all turns.
    assert health["ownership"].tolist() == pytest.approx([1.2, 0.8], abs=0.01)
    assert agenda.issues["owner"].tolist() == ["Ada", "Bo", "Bo"]
    assert agenda.shift_kinds.groupby("speaker")["shifts"].sum().to_dict() == {"Ada": 12, "Bo": 6}


@pytest.mark.parametrize(
    ("language", "descriptions"),
    [
        ("en", ["Agriculture and livestock", "The military and war", "Medical care"]),
        ("de", ["bauer, ernte", "armee, panzer", "arzt, klinik"]),
    ],
)
def test_codebook_assigns_named_issues(make_posterior, tmp_path, language, descriptions):
    path = tmp_path / "codebook.csv"
    names = ["Farming", "Defence", "Health"]
    write_csv(pd.DataFrame({"name": names, "description": descriptions}), path)
    posterior = make_posterior(language)
    agenda = Agenda(posterior, IssueSettings(codebook=path))
    assert agenda.turn_issues["name"].tolist() == posterior.turns["subject"].tolist()


def test_codebook_keeps_issues_that_never_occur(posterior):
    path = get_resource_path("codebooks", "policy_agendas.csv")
    issues = Agenda(posterior, IssueSettings(codebook=path)).issues
    assert len(issues) == 19
    assert set(issues.query("turns > 0")["name"]) == {"Health", "Defence", "Agriculture"}


def test_issue_sheet_renames_and_merges(posterior, agenda, tmp_path):
    path = tmp_path / "sheet.csv"
    write_csv(agenda.issue_sheet.assign(name=["", "Other", "other"]), path)
    merged = Agenda(posterior, IssueSettings(count=3, sheet=path))
    assert merged.issues["name"].tolist() == [agenda.issues["name"][0], "Other"]
    assert merged.issues["turns"].tolist() == [60, 60]
    assert merged.issue_sheet["name"].tolist()[1:] == ["Other", "Other"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"issue": [1, 2, 9]}, "line 4: '9' is not an issue's number"),
        ({"issue": [1, 2, 2]}, "line 4: '2' is listed twice"),
        ({"issue": [2, 1, 3]}, "line 2: .* differs from that issue's keywords"),
    ],
)
def test_issue_sheet_rejects_mismatched_rows(posterior, agenda, tmp_path, changes, message):
    write_csv(agenda.issue_sheet.assign(**changes), tmp_path / "sheet.csv")
    with pytest.raises(InputError, match=message):
        Agenda(posterior, IssueSettings(count=3, sheet=tmp_path / "sheet.csv"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Tax,taxes", "needs 2 to 200 issues, not 1"),
        ("Tax,taxes\ntax,levies", "line 3: 'tax' is listed twice"),
        ("Tax,taxes\nWar,", "line 3: 'War' has no description"),
        ("Tax,taxes\n,troops", "line 3: 'troops' has no name"),
    ],
)
def test_read_codebook_rejects_invalid_rows(tmp_path, rows, message):
    (tmp_path / "codebook.csv").write_text(f"name,description\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_codebook(tmp_path / "codebook.csv")


def test_example_issues_match_labels_and_are_stable_across_seeds(example_corpus):
    first, second = (
        Agenda(sits.fit(example_corpus, seed=seed, chains=4, restarts=1, cores=1, progress=False))
        for seed in (1, 2)
    )
    pd.testing.assert_frame_equal(first.issue_sheet, second.issue_sheet)
    assert adjusted_rand_score(first.turn_issues["issue"], second.turn_issues["issue"]) >= 0.9
    labels = read_csv(get_resource_path("example", "boundaries.csv")).assign(is_boundary=1)
    turns = first.turn_issues.merge(labels, how="left")
    segment = (turns["is_boundary"].notna() | (turns["turn"] == 1)).cumsum()
    assert adjusted_mutual_info_score(segment, turns["issue"]) > 0.75


@pytest.mark.parametrize(
    "settings", [{"model": "np-sits", "iterations": 20}, {"model": "texttiling"}]
)
def test_tables_are_consistent_for_other_models(example_corpus, settings):
    result = sits.fit(example_corpus, chains=1, progress=False, **settings)
    agenda = Agenda(result)
    assert agenda.turn_issues.filter(like="share_").sum(axis=1).between(0.999, 1.001).all()
    assert len(agenda.segment_issues) == len(result.segments)
    assert agenda.shift_kinds["shifts"].sum() == pytest.approx(result.speakers["shifts"].sum())
    moves = agenda.speaker_issues[["shifts_to", "shifts_away"]].sum()
    assert moves["shifts_to"] == pytest.approx(moves["shifts_away"])


@pytest.mark.parametrize(
    "texts",
    [
        ["tax wage debt bank loan"] * 2,
        ["tax tax tax tax tax"] * 30,
        ["tax wage debt bank loan", "?", "war army navy bomb tank", "Yes."],
    ],
)
def test_degenerate_corpus_gives_finite_shares(texts):
    turns = pd.DataFrame({"conversation": "a", "text": texts})
    turns["speaker"] = np.resize(["Ada", "Bo"], len(texts))
    silent = pd.DataFrame({"conversation": ["b"], "speaker": ["Cy"], "text": ["Okay."]})
    result = sits.fit(sits.prepare(pd.concat([turns, silent])), "texttiling", progress=False)
    tables = Agenda(result).tables
    assert tables["issues"]["share"].sum() == pytest.approx(1)
    assert tables["conversation_issues"]["share"].sum() == pytest.approx(2)
