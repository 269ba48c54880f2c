"""Files written by release 0.1.0 still open.

format_1.tar.xz holds that release's config, sheets, saved corpus, chains and result directory
(without figures) for two of the example's model-written meetings.
"""

import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import sits
from sits.cli.app import app
from sits.corpus.corpus import Corpus
from sits.posterior.pooling import Posterior
from sits.samplers.chain import Chain
from sits.tables import read_csv, write_csv


@pytest.fixture
def study(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("run", "directory"),
    [("ensemble-k5", "results/council"), ("p-sits-k4", "results/council/models/p-sits-k4")],
)
def test_stored_corpus_and_chains_give_the_stored_tables(study, run, directory):
    chains = [Chain.load(study / f"chains/{run}-{index}.npz") for index in range(2)]
    posterior = Posterior(Corpus.load("corpus"), chains)
    for name, columns in {
        "speakers": ["speaker", "turns", "tendency", "tendency_low", "tendency_high"],
        "turns": ["conversation", "turn", "text", "shift_probability", "boundary"],
    }.items():
        expected = read_csv(f"{directory}/{name}.csv")[columns]
        pd.testing.assert_frame_equal(
            getattr(posterior, name)[columns], expected, check_dtype=False
        )


def test_stored_corpus_can_be_fitted_with_the_default_model(study):
    result = sits.fit(Corpus.load("corpus"), chains=2, progress=False, agreement=None)
    assert result.speakers["speaker"][0] == "OKAFOR"


def test_stored_results_and_coding_sheet_validate(study):
    sheet = pd.read_csv("coding.csv")
    write_csv(sheet.assign(new_topic=(sheet["turn"] % 4 == 0).astype(int)), "filled.csv")
    arguments = ["results/council", "--sheet", "filled.csv", "--boundaries", "boundaries.csv"]
    invocation = CliRunner().invoke(app, ["validate", *arguments], catch_exceptions=False)
    assert invocation.stdout.count("## ") >= 2


def test_stored_config_and_sheet_rerun_into_the_stored_directory(study):
    tables = "results/council/models/p-sits-k4"
    expected = read_csv(f"{tables}/speakers.csv")
    subprocess.run([sys.executable, "-P", "-m", "sits", "workflow"], check=True)
    assert (study / tables / "report.html").exists()  # Not in the archive, so it is new
    pd.testing.assert_frame_equal(read_csv(f"{tables}/speakers.csv")[expected.columns], expected)
