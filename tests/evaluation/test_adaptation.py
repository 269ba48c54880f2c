import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import sits
from sits.cli.app import app
from sits.core.errors import InputError
from sits.evaluation.adaptation import train_shift_model
from sits.evaluation.coding import build_coding_sheet
from sits.evaluation.validation import read_training_labels, validate_result_directory
from sits.shifts.model import FORMAT_VERSION, ShiftModel, load_packaged_model
from sits.tables import write_csv

EXAMPLE = Path(__file__).parents[2] / "resources" / "example"


@pytest.fixture(scope="module")
def turns():
    return sits.read(EXAMPLE / "transcripts")


@pytest.fixture(scope="module")
def labels(turns):
    """A rule that the packaged model does not follow: every long turn opens a topic."""
    length = turns["text"].str.len()
    return turns[(length > length.quantile(0.75)) & (turns["turn"] > 1)][["conversation", "turn"]]


@pytest.fixture
def result_directory(turns, tmp_path):
    boundary = (turns["turn"] % 10 == 1).astype(int)
    write_csv(
        turns.assign(shift_probability=boundary * 0.8, boundary=boundary), tmp_path / "turns.csv"
    )
    (tmp_path / "provenance.json").write_text(json.dumps({"prepare": {"language": "en"}}))
    return tmp_path


def test_adapted_model_learns_the_rule_and_its_count_on_another_conversation(
    turns, labels, tmp_path
):
    held_out = "05-october"
    result = train_shift_model(turns, labels[labels["conversation"] != held_out])
    before, after = result.scores["average_precision"]
    assert after > before + 0.1
    result.save(tmp_path / "model.npz")
    corpus = sits.prepare(
        turns.query("conversation == @held_out"), shift_model=tmp_path / "model.npz"
    )
    count = sits.fit(corpus, chains=1, progress=False, agreement=None).speakers["shifts"].sum()
    assert count == pytest.approx((labels["conversation"] == held_out).sum(), rel=0.4)
    with pytest.raises(InputError, match="trained for the variant 'english'"):
        sits.prepare(turns, language="other", shift_model=tmp_path / "model.npz")


def test_too_few_labels_keep_the_packaged_model(turns, labels):
    result = train_shift_model(turns, labels[:3])
    assert not result.is_adapted
    assert result.model is load_packaged_model()
    assert "Too few labels" in result.message


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"conversation": "03-may", "turn": [9999]}, "lack turn 9999 of '03-may'"),
        ({"conversation": "nowhere", "turn": [2]}, "lack turn 2 of 'nowhere'"),
        ({"conversation": "03-may", "turn": ["two"]}, "turn is 'two'"),
        ({"conversation": "03-may", "turn": [2], "new_topic": 3}, "Give 1 or 0"),
        ({"turn": [2]}, "columns conversation and turn"),
    ],
)
def test_train_shift_model_rejects_invalid_labels(turns, columns, message):
    with pytest.raises(InputError, match=message):
        train_shift_model(turns, pd.DataFrame(columns))


def test_train_command_adapts_to_a_coding_sheet(turns, labels, result_directory):
    sheet = build_coding_sheet(turns, 120, 30)
    is_shift = sheet.merge(labels.assign(is_shift=1), how="left")["is_shift"].fillna(0).astype(int)
    sheet["new_topic"] = sheet["new_topic"].where(sheet["new_topic"] != "", is_shift.astype(str))
    sheet_path, model_path = result_directory / "sheet.csv", result_directory / "model.npz"
    write_csv(sheet, sheet_path)
    arguments = list(
        map(str, ["train", result_directory, "--sheet", sheet_path, "--out", model_path])
    )
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    provenance = ShiftModel.load(model_path).provenance
    assert provenance["adaptation"]["turns"] == (sheet["new_topic"] != "start").sum()
    assert not {"icsi", "lex", "debates2008"} & set(provenance["training_data"])
    with pytest.raises(InputError, match="not taken yet"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_marks_are_scored_and_conflicts_with_boundaries_are_left_out(turns, result_directory):
    marks, boundaries = result_directory / "marks.csv", result_directory / "boundaries.csv"
    marks.write_text("conversation,turn,new_topic\n03-may,11,1\n03-may,21,0\n03-may,5,1\n")
    boundaries.write_text("conversation,turn,shift_offset\n03-may,11,40\n03-may,21,\n")
    table = validate_result_directory(result_directory, marks=marks)[0]["marks"]
    np.testing.assert_allclose(table, [[1, 2, 1, 1.6], [0, 1, 1, 0]])
    combined, notes = read_training_labels(turns, [], boundaries, marks)
    assert combined.query("new_topic == 1").to_numpy().tolist() == [["03-may", 11, 1, 40]]
    assert notes[0].endswith(": 2.")
    with pytest.raises(InputError, match="Give it as --sheet or --marks"):
        validate_result_directory(result_directory, boundaries=marks)


def test_load_rejects_a_file_that_is_no_model(tmp_path):
    np.savez(tmp_path / "other.npz", format_version=FORMAT_VERSION)
    with pytest.raises(InputError, match="not a shift model"):
        ShiftModel.load(tmp_path / "other.npz")
