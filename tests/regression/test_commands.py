import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from sits.cli.study import regress, sample
from sits.core.errors import InputError
from sits.regression.model import fit_regression
from sits.regression.settings import RegressionSettings
from sits.regression.turn_draws import build_turn_draws
from sits.tables import read_csv, write_csv


def run_command(*arguments):
    app = typer.Typer()
    app.command()(regress)
    app.command()(sample)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def result_directory(study, tmp_path):
    write_csv(study.posterior.turns.assign(boundary=0), tmp_path / "turns.csv")
    write_csv(build_turn_draws(study.posterior), tmp_path / "turn_draws.csv")
    write_csv(study.participants.drop(columns="treatment"), tmp_path / "participants.csv")
    write_csv(study.participants[["conversation", "treatment"]], tmp_path / "conversations.csv")
    return tmp_path


def test_regress_command_matches_function(study, result_directory):
    formula, output_directory = "shift ~ party * treatment", result_directory / "fit"
    arguments = ["regress", result_directory, formula, "--subset", "role=member"]
    arguments += ["--conversations", result_directory / "conversations.csv"]
    stdout = run_command(*arguments, "--out", output_directory)
    settings = RegressionSettings(formula=formula, subset={"role": "member"})
    expected = fit_regression(study.posterior, study.participants, settings).coefficients
    pd.testing.assert_frame_equal(read_csv(output_directory / "coefficients.csv"), expected)
    assert "party[T.right]:treatment" in stdout
    assert (output_directory / "coefficients.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match="exists already"):
        run_command(*arguments, "--out", output_directory)


def test_sample_command_writes_sheet_for_regress(result_directory):
    path = result_directory / "coding.csv"
    run_command("sample", result_directory, "--by", "party", "--turns", 80, "--out", path)
    write_csv(read_csv(path).assign(new_topic=[0, 1] * 40), path)
    stdout = run_command("regress", result_directory, "shift ~ party", "--coding", path)
    assert "Corrected with 80 coded turns" in stdout
    with pytest.raises(InputError, match="not taken yet"):
        run_command("sample", result_directory, "--out", path)
