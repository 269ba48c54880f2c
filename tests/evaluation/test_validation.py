import numpy as np
import pandas as pd
import pytest
import typer
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from sits.cli.validate import export_sheet, validate_results
from sits.core.errors import InputError
from sits.evaluation.coding import build_coding_sheet, read_coding_sheet
from sits.evaluation.labels import read_boundaries, read_influencers
from sits.evaluation.metrics import compute_pk
from sits.evaluation.validation import validate_result_directory
from sits.tables import read_csv, write_csv


@pytest.fixture
def turns():
    """The model finds a topic at every tenth turn, and all of those are Ada's."""
    turn = np.concatenate([np.arange(1, 101), np.arange(1, 31), [1]])
    return pd.DataFrame(
        {
            "conversation": np.repeat(["2008-09-26", "007", "alone"], [100, 30, 1]),
            "turn": turn,
            "speaker": np.where(turn % 2, "Ada", "Bo"),
            "text": [f"=line {row}, café" for row in range(len(turn))],
            "shift_probability": np.where(turn % 10 == 1, 1.0, 0.0),
            "boundary": (turn % 10 == 1).astype(int),
        }
    )


@pytest.fixture
def result_directory(turns, tmp_path):
    write_csv(turns, tmp_path / "turns.csv")
    return tmp_path


def make_filled_sheet(turns, period=10, negative_code="0"):
    table = build_coding_sheet(turns, 1000, 50)
    codes = np.where(table["turn"] % period == 1, "1", negative_code)
    return table.assign(new_topic=table["new_topic"].where(table["new_topic"] != "", codes))


def save_sheet(table, path):
    write_csv(table, path)
    return path


def test_coding_sheet_is_independent_of_model_output(turns):
    table = build_coding_sheet(turns, 40, 20, seed=3)
    other = turns.assign(shift_probability=0.5, boundary=0, speaker=turns["speaker"] + " X")
    pd.testing.assert_frame_equal(table, build_coding_sheet(other, 40, 20, seed=3))
    assert not table.equals(build_coding_sheet(turns, 40, 20, seed=4))
    assert 40 <= len(table) < 60
    for _, stretch in table.groupby("stretch"):
        assert set(stretch["turn"].diff().dropna()) == {1}
        assert list(stretch["new_topic"]) == ["start"] + [""] * (len(stretch) - 1)


def test_validation_scores_coders_against_model_and_each_other(turns, result_directory):
    same = save_sheet(make_filled_sheet(turns), result_directory / "same.csv")
    finer = save_sheet(make_filled_sheet(turns, period=5), result_directory / "finer.csv")
    tables, notes = validate_result_directory(result_directory, [same, finer])
    model = tables["segmentation"].query("method == 'model'")
    expected_pk = [compute_pk(np.arange(n) % 5 == 0, np.arange(n) % 10 == 0) for n in (50, 50, 30)]
    assert list(model["pk"]) == pytest.approx([0, np.mean(expected_pk)])
    assert notes == []
    ada = tables["speakers"].iloc[0]
    assert (ada["speaker"], ada["turns"]) == ("Ada", 62)
    assert ada["labelled_rate"] == ada["model_rate"] == 10 / 62
    codes = [read_csv(path).query("new_topic != 'start'")["new_topic"] for path in (same, finer)]
    observed = np.mean(codes[0] == codes[1])
    first_rate, second_rate = (np.mean(column == "1") for column in codes)
    chance = first_rate * second_rate + (1 - first_rate) * (1 - second_rate)
    assert tables["coders"]["kappa"][0] == pytest.approx((observed - chance) / (1 - chance))


def test_read_coding_sheet_accepts_spreadsheet_exports(turns, tmp_path):
    clean, _ = read_coding_sheet(
        save_sheet(make_filled_sheet(turns), tmp_path / "clean.csv"), turns
    )
    table = (
        make_filled_sheet(turns, negative_code="")
        .replace({"new_topic": {"1": " X "}})
        .sample(frac=1, random_state=1)
    )
    table["conversation"] = table["conversation"].replace({"2008-09-26": "9/26/2008", "007": "7"})
    table.assign(remark="").to_csv(tmp_path / "a.csv", sep=";", encoding="cp1252", index=False)
    table.assign(text="'" + table["text"]).to_excel(tmp_path / "a.xlsx", index=False)
    for name in "a.csv", "a.xlsx":
        coded, notes = read_coding_sheet(tmp_path / name, turns)
        pd.testing.assert_frame_equal(coded, clean)
        assert "read as 0: 117" in notes[0]


def test_read_coding_sheet_reports_uncoded_stretch(turns, tmp_path):
    table = make_filled_sheet(turns)
    table.loc[table["conversation"] == "007", "new_topic"] = ""
    coded, notes = read_coding_sheet(save_sheet(table, tmp_path / "sheet.csv"), turns)
    assert len(coded) == 100
    assert "left out: 1" in notes[0]


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda table: table.assign(new_topic=""), "new_topic is empty"),
        (
            lambda table: table.assign(new_topic=table["new_topic"].mask(table.index == 5, "?")),
            "line 7: .* not a valid code",
        ),
        (
            lambda table: table.assign(new_topic=table["new_topic"].mask(table.index > 20, "")),
            "line 23: .* in part",
        ),
        (lambda table: table.drop(index=8), "missing rows"),
        (lambda table: pd.concat([table, table[3:4]]), "listed twice"),
        (lambda table: table.assign(text=table["text"].shift()), "text that differs"),
        (lambda table: table.assign(turn=table["turn"] + 60), "does not fit"),
        (lambda table: table.assign(stretch="1"), "not a stretch label"),
        (lambda table: table.assign(format_version=2), "format version"),
        (lambda table: table.drop(columns="new_topic"), "column.*new_topic"),
        (lambda table: table[:0], "new_topic is empty"),
    ],
)
def test_read_coding_sheet_rejects_corrupted_sheet(turns, tmp_path, corrupt, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        read_coding_sheet(
            save_sheet(corrupt(make_filled_sheet(turns)), tmp_path / "sheet.csv"), turns
        )


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_boundaries, "conversation,turn\n007,5\n7,9", "line 3: '7' is not a conversation"),
        (read_boundaries, "conversation,turn\n007,31", "line 2: '31' is not a turn of"),
        (read_boundaries, "conversation,turn\n007,2.5", "not a turn number"),
        (read_boundaries, "conversation,turn,score\n007,2,3", "not a valid score"),
        (read_boundaries, "conversation,turn,score\n007,2,1\n007,2,0", "two scores"),
        (read_boundaries, "conversation,turn\n", "no rows"),
        (read_influencers, "conversation,speaker\nalone,Bo", "'Bo' does not speak"),
    ],
)
def test_label_readers_reject_invalid_rows(turns, tmp_path, read, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "labels.csv", turns)


def test_validation_scores_reference_files(turns, result_directory):
    influence = turns[["conversation", "speaker"]].drop_duplicates()
    write_csv(
        influence.assign(influence=[0.6, 0.4, 0.7, 0.3, 1]), result_directory / "influence.csv"
    )
    (result_directory / "who.csv").write_text("Conversation;Speaker\n2008-09-26;ADA\n007;bo\n")
    (result_directory / "where.csv").write_text("Turn\tConversation\n11\t007\n21.0\t007\n21\t007\n")
    tables, _ = validate_result_directory(
        result_directory, [], result_directory / "where.csv", result_directory / "who.csv"
    )
    assert list(tables["segmentation"].iloc[0][["pk", "f1"]]) == [0, 1]
    assert tables["influence"]["auc_roc"][0] == roc_auc_score([1, 0, 0, 1], [0.6, 0.4, 0.7, 0.3])


def test_commands_do_not_overwrite_files(turns, result_directory):
    app = typer.Typer()
    app.command("sheet")(export_sheet)
    app.command("validate")(validate_results)
    path = save_sheet(make_filled_sheet(turns), result_directory / "coded.csv")
    before = path.read_bytes()
    for command, message in (
        (["sheet", result_directory, "--out", path], r"coded\.csv: .*--out"),
        (
            ["sheet", result_directory / "missing", "--out", result_directory / "new.csv"],
            r"turns\.csv: missing",
        ),
        (
            ["validate", result_directory, "--sheet", path, "--out", result_directory],
            "exists.*--out",
        ),
        (["validate", result_directory], "--sheet, --boundaries, --marks or"),
    ):
        with pytest.raises(InputError, match=message):
            CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    assert path.read_bytes() == before
    command = ["validate", result_directory, "--sheet", path, "--out", result_directory / "scores"]
    assert "| model | no | 0.000" in CliRunner().invoke(app, list(map(str, command))).stdout
    assert read_csv(result_directory / "scores" / "segmentation.csv")["pk"][0] == 0
