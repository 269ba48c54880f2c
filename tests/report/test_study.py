import os
import pickle
import re
import subprocess
import sys

import pandas as pd
import pytest
from selectolax.lexbor import LexborHTMLParser

from sits import api
from sits.core.paths import get_resource_path
from sits.influence.scores import WEIGHTS
from sits.posterior.sensitivity import build_sensitivity_table
from sits.report import excerpt
from sits.report.study import RESULT_TABLES, write_report
from sits.report.subgroups import select_divided_conversations
from sits.tables import read_csv


def parse_page(directory):
    return LexborHTMLParser((directory / "report.html").read_text("utf-8"))


def get_text(node):
    return " ".join(node.text().split())


def read_files(directory):
    return {p.relative_to(directory): p.read_bytes() for p in directory.rglob("*") if p.is_file()}


@pytest.mark.parametrize("name", RESULT_TABLES)
def test_csv_files_equal_result_tables(study, report_directory, name):
    table = getattr(study[0], name)
    stored = read_csv(report_directory / f"{name}.csv")
    assert len(stored) == len(table)
    numbers = table.select_dtypes("number").astype(float)
    pd.testing.assert_frame_equal(stored[numbers.columns].astype(float), numbers)


def test_parquet_files_hold_unescaped_text(study, report_directory):
    turns = pd.read_parquet(report_directory / "turns.parquet")
    pd.testing.assert_frame_equal(turns, study[0].turns)
    assert turns["conversation"].str.startswith("=").all()


def test_page_shows_notes_and_no_output_path(report_directory):
    assert "in the spoken text: <b>." in get_text(
        parse_page(report_directory).css_first(".warning")
    )
    marker = str(report_directory).encode()
    assert [path for path, data in read_files(report_directory).items() if marker in data] == []


def test_lone_speaker_is_not_shown_as_side(study, report_directory):
    headings = [get_text(node) for node in parse_page(report_directory).css("#sides h4")]
    assert headings == ["Side 1 2 speakers", "Side 2 2 speakers", "Alone 1 speaker"]
    rivals = study[1]["subgroups"].assign(group=[1, 2, 2, 3, 0, 0])
    assert select_divided_conversations(rivals) == []


def test_notebook_html_shows_ranking_as_text(study):
    document = LexborHTMLParser(study[0]._repr_html_())
    names = [node.text() for node in document.css("td:first-child")]
    assert names == study[0].speakers["speaker"].tolist()
    assert not document.css("script, img")


def test_speaker_rows_match_result(study, report_directory):
    rows = [
        list(map(get_text, row.css("td")))
        for row in parse_page(report_directory).css("#speakers tbody tr")
    ]
    for cells, speaker in zip(rows, study[0].speakers.itertuples(), strict=True):
        assert cells[0].startswith(speaker.speaker)
        assert cells[1] == f"{speaker.tendency:.0%}"
        assert cells[3] == f"{100 * speaker.tendency_low:.0f}–{speaker.tendency_high:.0%}"


def test_groups_cover_every_sheet_column(study, report_directory, names):
    result, arguments = study
    groups = read_csv(report_directory / "groups.csv")
    assert list(groups["column"].unique()) == ["role", names[1]]
    counted = result.turns[result.is_counted].merge(arguments["sheet"], on="speaker")
    expected = counted.groupby("role")["shift_probability"].mean()
    assert list(groups["tendency"][:3]) == pytest.approx(list(expected[groups["group"][:3]]))
    assert len(parse_page(report_directory).css("#groups li")) == 6


def test_conversation_tendencies_are_ordered_by_date(study, report_directory):
    rows = parse_page(report_directory).css("#conversations tbody tr")
    cells = pd.DataFrame([[get_text(cell) for cell in row.css("td")[:4]] for row in rows])
    for _, dates in cells.groupby(0)[2]:
        assert dates.tolist() == [
            date for date in ("2020-01-15", "2021-03-01", "") if date in {*dates}
        ]
    expected = study[0].conversation_tendencies.set_index(["speaker", "conversation"])["tendency"]
    assert cells[3].tolist() == [
        f"{expected[key]:.0%}" for key in zip(cells[0], cells[1], strict=True)
    ]
    assert (report_directory / "figures" / "over_time.pdf").is_file()


def test_coefficients_match_regression(study, report_directory, names):
    rows = parse_page(report_directory).css("#coefficients tbody tr")
    expected = study[0].regressions[names[0]].coefficients
    assert [[get_text(cell) for cell in row.css("td")[:2]] for row in rows] == [
        [row.term, f"{row.estimate:z.3f} [{row.low:z.3f}, {row.high:z.3f}]"]
        for row in expected.itertuples()
    ]


def test_methods_state_fitted_settings(report_directory):
    methods = get_text(parse_page(report_directory).css_first("p.methods"))
    for fact in "3 conversations", "P-SITS", "8 topics", "2 Markov chains of 60 iter", "seed 1":
        assert fact in methods


def test_csv_files_escape_formulas(report_directory):
    for path in report_directory.rglob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith("=").any(), path


def test_write_report_is_reproducible_across_processes(study, report_directory, tmp_path):
    script = (
        "import pickle, sys; from sits.report.study import write_report;"
        "result, rest = pickle.load(sys.stdin.buffer); write_report(sys.argv[1], result, **rest)"
    )
    process = subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        input=pickle.dumps(study),
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
    )
    assert b"Warning" not in process.stderr
    assert read_files(tmp_path) == read_files(report_directory)


def test_write_report_handles_minimal_texttiling_result(tmp_path):
    texts = ["Apples pears plums figs dates limes.", "Yes.", "Buses trams trains boats bikes cars."]
    turns = pd.DataFrame(
        {"conversation": list("aaab"), "speaker": list("xyzq"), "text": [*texts, "No."]}
    )
    result = api.fit(api.prepare(turns), "texttiling", progress=False, agreement=None)
    write_report(tmp_path, result, sheet=turns[["speaker"]].assign(role=""))
    assert "too little text" in get_text(parse_page(tmp_path).css_first(".finding"))
    sections = {node.id for node in parse_page(tmp_path).css("section")}
    assert not {"groups", "agreement", "sides", "topics", "validation", "diagnostics"} & sections
    methods = get_text(parse_page(tmp_path).css_first("p.methods"))
    assert f"shifts {WEIGHTS['shift_share']:.2f}" in methods  # Not rescaled without agreement
    assert "Hearst" in get_text(parse_page(tmp_path).css_first(".references"))
    assert (
        "nan"
        not in get_text(parse_page(tmp_path).css_first("main")).lower().replace("%", " ").split()
    )


def test_page_states_truncation_and_tables_are_complete(study, tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "MAX_TURNS", 20)
    result = study[0]
    scores = {"influence": pd.DataFrame({"f1": [0.5], "f1_low": [0.25], "f1_high": [0.75]})}
    sensitivity = build_sensitivity_table(result.speakers, {"finer": result.speakers})
    write_report(tmp_path, result, scores=scores, sensitivity=sensitivity)
    document = parse_page(tmp_path)
    assert "first 20 turns, in 1 conversation" in get_text(document.css_first("#timelines"))
    assert len(read_csv(tmp_path / "turns.csv")) == 450
    assert get_text(document.css_first("#validation td")) == "0.500 [0.250, 0.750]"
    assert "No speaker changes places" in get_text(document.css_first("#sensitivity"))


def test_methods_describe_default_model_and_cite_what_they_name(tmp_path):
    turns = api.read(get_resource_path("example/transcripts/01-january.txt"))
    result = api.fit(api.prepare(turns), chains=1, restarts=1, iterations=20, progress=False)
    write_report(tmp_path, result, subgroups=api.find_sides(turns, result.agreement))
    document = parse_page(tmp_path)
    methods = get_text(document.css_first("p.methods"))
    assert "gave each sentence its odds" in methods
    assert "not modelled" not in methods
    references = [get_text(node) for node in document.css(".references li")]
    listed = {(text.split(",")[0], re.search(r"\d{4}", text)[0]) for text in references}
    assert listed == set(re.findall(r"([A-Z]\w+) (?:et al\.|and \w+) \(?(\d{4})", methods))
