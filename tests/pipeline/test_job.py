"""A job commits its output only if its description still holds."""

import json
from pathlib import Path

import pytest

from sits.core.errors import InputError
from sits.pipeline import fingerprints
from sits.pipeline.job import Job
from sits.pipeline.workdir import WORK


@pytest.fixture
def description(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.txt").write_text("before")
    return fingerprints.describe_job("publish", {"path": tmp_path / "input.txt"})


def create_job(description, fingerprint=None):
    directory = WORK / (fingerprint or fingerprints.compute_fingerprint(description))
    return Job(description, [directory / "output.txt"])


def write_output(output_directory: Path, path: Path) -> None:
    (output_directory / "output.txt").write_text("result")


def test_job_discards_output_if_input_changes(description):
    def edit_input(output_directory: Path, path: Path) -> None:
        write_output(output_directory, path)
        path.write_text("after")

    with pytest.raises(InputError, match=r"input\.txt: changed during the run"):
        create_job(description).run(edit_input, {})
    assert not list(WORK.rglob("output.txt"))


def test_job_discards_output_if_source_changes(description):
    outdated = json.dumps(json.loads(description) | {"source": "0"})
    with pytest.raises(InputError, match="The code of sits changed"):
        create_job(outdated).run(write_output, {})
    assert not list(WORK.rglob("output.txt"))


def test_job_rejects_output_path_of_other_settings(description):
    with pytest.raises(InputError, match="The config, an input or sits changed"):
        create_job(description, "0" * 16).run(write_output, {})


def test_job_rejects_import_outside_its_fingerprint(description):
    def import_report(output_directory: Path, path: Path) -> None:
        import sits.report  # noqa: F401

    with pytest.raises(RuntimeError, match=r"lacks .*'report'"):
        create_job(description).run(import_report, {})


def test_chain_fingerprint_covers_library_versions():
    assert {"numpy", "pydantic"} <= set(fingerprints.get_library_versions("sample_chain"))
    assert "matplotlib" not in fingerprints.get_library_versions("sample_chain")
