"""Bad settings and bad input stop a run before any sampling, and say what to do."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from sits.cli.app import app
from sits.cli.options import Analysis
from sits.core.errors import InputError
from sits.core.paths import ROOT
from sits.pipeline.config import Config, DatasetEntry, parse_config
from sits.pipeline.datasets import load_config
from sits.pipeline.publish import OutputDirectory

DATASETS = "datasets: {a: {transcripts: t}}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DATASETS + "chians: 2", "chians: unknown key. Write 'chains'"),
        (DATASETS + "chains: 0", "chains: Input should be greater than or equal to 1, not 0"),
        (DATASETS + "version: 2", "version: Input should be 1, not 2"),
        (DATASETS + "language: de", "language: this key belongs elsewhere"),
        (DATASETS + "runs: [{}, {model: p-sits, topcis: 5}]", "runs[1].topcis: unknown key"),
        (
            DATASETS + "runs: [{model: np-sits, topics: 5}]",
            "runs[0]: np-sits has no setting 'topics'",
        ),
        (
            DATASETS + "runs: [{model: p-sits, topics: [5, 5]}]",
            "two runs are called 'p-sits-k5'",
        ),
        ("datasets: {a: {transcripts: t, prepare: {stme: 1}}}", "datasets.a.prepare.stme: unknown"),
        ("datasets: {a: {public: isci}}", "no public data set 'isci'"),
        ("datasets: {a: {public: icsi, sides: s.csv}}", "`sides` goes with `transcripts`"),
        ("datasets: {a: {}}", "datasets.a: give either `transcripts`"),
        ("datasets: {../a: {transcripts: t}}", "only letters, digits"),
        ("datasets: {Work: {transcripts: t}}", "'Work' is reserved"),
    ],
)
def test_parse_config_names_the_invalid_key(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_config(yaml.safe_load(text), "config.yaml")


def test_top_level_iterations_override_every_run():
    runs = [{"model": "p-sits", "topics": [5, 9], "burn_in": 900}, {"model": "texttiling"}]
    _, datasets = load_config(
        yaml.safe_load(DATASETS) | {"runs": runs, "iterations": 100}, "unused"
    )
    kept = {label: run.kept_iterations for label, run in datasets["a"].runs.items()}
    assert kept == {
        "p-sits-k5": range(11, 101),
        "p-sits-k9": range(11, 101),
        "texttiling": range(0),
    }


def test_config_page_has_valid_example_and_every_key():
    page = (ROOT / "docs/config.md").read_text()
    (example,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    config = parse_config(yaml.safe_load(example), "docs")
    entry = config.datasets["council"]
    keys = [*Config.model_fields, *DatasetEntry.model_fields, *dict(entry.prepare)]
    keys += dict(config.runs[0].models[0])
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_options_override_starter_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["example", "."]).exit_code == 0
    changes = {"transcripts": ["transcripts"], "out": tmp_path / "out", "seed": 0, "chains": None}
    dataset = Analysis(Path("config.yaml"), changes, {"model": "p-sits", "topics": 7}).dataset
    assert (list(dataset.runs), dataset.seed, dataset.chain_count) == (["p-sits-k7"], 0, 10)
    assert dataset.read_settings.speakers == tmp_path / "speakers.csv"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, [], "in: no files here"),
        ({"in/a.txt": "A: one"}, ["--model", "lda"], "model: Input should be 'ensemble'"),
        ({"in/a.txt": "A: one"}, ["--out", "in"], "holds the transcripts"),
        ({"in/a.txt": "A: one", "out/turns.csv": "mine"}, [], "did not write turns.csv"),
        ({"in/a.txt": "A: one", "in/b.txt": "B: two"}, ["--exclude", "*.txt"], "Excluded files: 2"),
        ({"in/a.csv": "speaker,mood\nA,glad\nB,sad\n"}, [], "a.csv"),
        ({"in/a.txt": "ANN: the of and\nBOB: it is so\n" * 9}, [], "stop words"),
    ],
)
def test_bad_input_stops_before_sampling(tmp_path, run_sits, files, arguments, message):
    for directory in ("in", "out"):
        (tmp_path / directory).mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    output = run_sits(tmp_path, "analyze", "in", "--out", "out", *arguments, expect_success=False)
    assert message in output
    assert "Traceback" not in output
    assert len(output.splitlines()) < 6
    assert not any(tmp_path.rglob("chains"))
    assert {name: (tmp_path / name).read_text() for name in files} == files


@pytest.fixture
def publish(tmp_path):
    def publish_texts(**files):
        sources = {}
        for name, text in files.items():
            (tmp_path / name).write_text(text)
            sources[f"{name}.csv"] = tmp_path / name
        OutputDirectory(tmp_path / "out").sync_files(sources)
        return {path.stem: path.read_text() for path in (tmp_path / "out").glob("*.csv")}

    return publish_texts


def test_edited_results_are_neither_replaced_nor_removed(tmp_path, publish):
    publish(a="1", b="1", c="1", speaker_sheet="1")
    for name in ("b", "speaker_sheet"):
        (tmp_path / f"out/{name}.csv").write_text("mine")
    with pytest.raises(InputError, match=r"did not write b\.csv"):
        publish(a="2", b="2")
    assert publish(a="2", speaker_sheet="2") == {"a": "2", "b": "mine", "speaker_sheet": "mine"}
    with pytest.raises(InputError, match="is an input"):
        OutputDirectory(tmp_path / "out").validate([], [tmp_path / "out/a.csv"])


def test_publish_recovers_from_partial_copy(tmp_path, publish, monkeypatch):
    publish(a="1", b="1")
    copy_file = shutil.copyfile

    def fail_on_second_file(source, target):
        if source.name == "b":
            raise OSError("disk full")
        copy_file(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", fail_on_second_file)
        with pytest.raises(OSError, match="disk full"):
            publish(a="2", b="2")
    assert (tmp_path / "out/a.csv").read_text() == "2"
    assert publish(a="3", b="3") == {"a": "3", "b": "3"}


@pytest.mark.parametrize(
    ("modules", "heavy_libraries"),
    [
        ("sits.cli.app", "numpy pandas pydantic rich snakemake"),
        (
            "sits.pipeline.job, sits.pipeline.commands.sample_chain",
            "matplotlib pandas scipy sklearn snakemake",
        ),
        ("sits.pipeline.launch, sits.pipeline.resources", "matplotlib pandas scipy sklearn"),
    ],
)
def test_startup_imports_no_heavy_library(modules, heavy_libraries):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(heavy_libraries.split()) & set(loaded)
