"""Nothing private is in the shared outputs of `sits analyze`, and labels stay on their turns."""

import hashlib
import io
import json
import re
import shutil

import pandas as pd
import pytest

import sits
from sits.tables import read_csv

pytestmark = pytest.mark.xdist_group("privacy")

SHEET = "speaker,aliases,leave_out\nP1,BRANDT,\nPEMBERTON,,yes\n"
SECRET = b"ANN: A private remark.\nBOB: Another.\n"
OPTIONS = ["--speakers", "sheet.csv", "--exclude", "secret*", "--config", "config.yaml"]
SPOKEN_COLUMNS = r"text|.*quote|passage|excerpt"


@pytest.fixture(scope="module")
def study(tmp_path_factory, run_sits, copy_meetings):
    """The results lie inside the transcripts' directory."""
    directory = tmp_path_factory.mktemp("private-location")
    transcripts = copy_meetings(directory / "transcripts")
    (transcripts / "02-march.txt").rename(transcripts / "02-brandt.txt")
    (transcripts / "secret-notes.txt").write_bytes(SECRET)
    original = sits.read(transcripts, exclude=["secret*"])
    labelled = original[(original["speaker"].str.upper() == "OKAFOR") & (original["turn"] > 30)]
    labelled.groupby("conversation").head(2).to_csv(directory / "boundaries.csv", index=False)
    (directory / "sheet.csv").write_text(SHEET)
    (directory / "config.yaml").write_text("boundaries: boundaries.csv\nchains: 2\n")
    run_sits(directory, "analyze", transcripts, "--out", transcripts / "results", *OPTIONS)
    return directory


def test_outputs_have_no_absolute_path_or_excluded_file(study, read_results):
    private = [study.name, "secret", hashlib.sha256(SECRET).hexdigest()]
    for name, content in read_results(study / "transcripts/results").items():
        assert [text for text in private if text.encode() in content] == [], name


def test_former_name_appears_only_in_spoken_text(study, read_results):
    results = read_results(study / "transcripts/results")
    assert "brandt" in results["turns.csv"].decode().lower()
    assert "Former names remain in the spoken text" in results["report.html"].decode()
    for name, content in results.items():
        if name.endswith(".csv"):
            table = pd.read_csv(io.BytesIO(content), dtype=str)
            unspoken = [column for column in table if not re.fullmatch(SPOKEN_COLUMNS, column)]
            assert "brandt" not in table[unspoken].to_csv().lower(), name
        elif name.endswith((".json", ".txt", ".tex", ".md")):
            assert b"brandt" not in content.lower(), name
    assert "02-P1.txt" in json.loads(results["provenance.json"])["inputs"]


def test_leave_out_keeps_labels_on_their_turns(study):
    results = study / "transcripts/results"
    (path,) = results.glob(".sits/results/work/*/*/transcripts/metadata/boundaries.parquet")
    labelled = pd.read_parquet(path).merge(read_csv(results / "turns.csv"))
    expected = read_csv(study / "boundaries.csv")
    assert (labelled["turn"] < expected["turn"]).any()
    assert all(old in new for old, new in zip(expected["text"], labelled["text"], strict=True))
    assert (results / "turn_index.csv").exists()


def test_analyze_skips_snakemake_only_if_nothing_changed(study, run_sits):
    results = study / "transcripts/results"
    log, expected = results / ".sits/snakemake.log", (results / "turns.csv").read_bytes()
    log.unlink()
    assert "Report:" in run_sits(study, "analyze", results.parent, "--out", results, *OPTIONS)
    assert not log.exists()
    (results / "turns.csv").unlink()
    run_sits(study, "analyze", results.parent, "--out", results, *OPTIONS)
    assert (results / "turns.csv").read_bytes() == expected

    sheet = study / "sheet.csv"
    sheet.write_text("no heading\n")
    try:
        command = ["analyze", results.parent, "--out", results, *OPTIONS]
        assert "sheet.csv" in run_sits(study, *command, expect_success=False)
    finally:
        sheet.write_text(SHEET)


def test_results_are_not_read_as_transcripts_after_deleting_workdir(study, tmp_path):
    transcripts = shutil.copytree(study / "transcripts", tmp_path / "transcripts")
    shutil.rmtree(transcripts / "results/.sits")
    conversations = sits.read(transcripts, exclude=["secret*"])["conversation"]
    assert set(conversations) == {"01-january", "02-brandt"}
