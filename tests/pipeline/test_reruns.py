"""Each scenario edits a copy of one finished study; the rerun must do exactly what is needed."""

import os
import re
import shutil

import pytest
import yaml

from sits.core.paths import PACKAGE, ROOT
from sits.tables import read_csv, write_csv

pytestmark = pytest.mark.xdist_group("reruns")  # One worker builds the finished study

REPORT_RULES = {"write_tables_and_figures", "publish"}
CORPUS_JOBS = {"read_transcripts council", "prepare_corpus council"}


def write_config(directory, topics=(3,), chain_count=2, **overrides):
    model_only = {"agreement": False, "subgroups": False}
    runs = [{"model": "p-sits", "topics": list(topics), "iterations": 20, "alpha": 2.0}]
    council = {"transcripts": "council", "runs": runs, "chains": chain_count} | overrides
    config = {
        "runs": [{"model": "np-sits", "iterations": 20}],
        "chains": 1,
        "datasets": {
            "council": council | model_only,
            "other": {"transcripts": "other"} | model_only,
        },
    }
    (directory / "config").mkdir(exist_ok=True)
    (directory / "config/config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def edit_sheet(directory, speaker, column, value):
    path = directory / "results/council/speaker_sheet.csv"
    sheet = read_csv(path).astype(object)
    sheet.loc[sheet["speaker"].str.upper() == speaker, column] = value
    write_csv(sheet, path)


def get_rules(jobs):
    return {job.split()[0] for job in jobs}


def get_chains(jobs):
    return {job.split()[1] for job in jobs if job.startswith("sample_chain ")}


@pytest.fixture(scope="module")
def finished_study(tmp_path_factory, run_workflow, copy_meetings):
    directory = tmp_path_factory.mktemp("finished")
    copy_meetings(directory / "council")
    copy_meetings(directory / "other", 1)
    write_config(directory)
    expected = {"council/p-sits-k3/0", "council/p-sits-k3/1", "other/np-sits/0"}
    assert get_chains(run_workflow(directory)) == expected
    return directory


@pytest.fixture
def study(finished_study, tmp_path):
    """A copy in another directory, with new modification times."""
    return shutil.copytree(finished_study, tmp_path / "a study", copy_function=shutil.copyfile)


def test_irrelevant_edits_rerun_nothing(study, run_workflow):
    path = study / "config/config.yaml"
    sorted_keys = yaml.safe_dump(yaml.safe_load(path.read_text()))
    path.write_text("# a comment\n" + sorted_keys.replace("alpha: 2.0", "alpha: 2"))
    for file in [study / "council/01-january.txt", *study.rglob("utterances.parquet")]:
        file.touch()
    shutil.rmtree(study / ".snakemake")
    assert run_workflow(study) == set()


def test_added_chains_run_alone_and_undoing_samples_nothing(study, run_workflow, read_results):
    original = read_results(study / "results")
    write_config(study, topics=[3, 4], chain_count=3)
    jobs = run_workflow(study)
    assert get_chains(jobs) == {"council/p-sits-k3/2", *(f"council/p-sits-k4/{i}" for i in "012")}
    assert get_rules(jobs) == {"sample_chain", "compare_runs", *REPORT_RULES}
    comparison = read_csv(study / "results/council/models/speakers.csv")
    assert set(comparison["run"]) == {"p-sits-k3", "p-sits-k4"}
    assert read_csv(study / "results/council/draws.csv")["chain"].nunique() == 3

    write_config(study)
    shutil.rmtree(study / ".snakemake")
    assert run_workflow(study) == {"publish council"}
    assert read_results(study / "results") == original


def test_fewer_chains_rerun_only_the_report(study, run_workflow):
    write_config(study, chain_count=1)
    assert run_workflow(study, "--dry-run") == {f"{rule} council" for rule in REPORT_RULES}


def test_deleted_result_is_republished_and_dry_run_writes_nothing(study, run_workflow):
    table = study / "results/other/turns.csv"
    expected = table.read_bytes()
    table.unlink()

    def list_files():
        return {path: path.stat().st_mtime_ns for path in (study / "results").rglob("*")}

    before = list_files()
    assert run_workflow(study, "--dry-run") == {"publish other"}
    assert list_files() == before
    assert run_workflow(study) == {"publish other"}
    assert table.read_bytes() == expected


def test_stop_list_edit_reruns_that_corpus(study, run_workflow):
    write_config(study, prepare={"stop_words": ["council"]})
    assert run_workflow(study, "--dry-run") == {"prepare_corpus council"}


@pytest.mark.parametrize(
    "edit",
    [
        lambda study: shutil.copy(study / "other/01-january.txt", study / "council/added.txt"),
        lambda study: (study / "council/02-march.txt").unlink(),
        lambda study: edit_sheet(study, "BRANDT", "aliases", "MORROW"),
    ],
    ids=["added transcript", "removed transcript", "alias"],
)
def test_input_edit_reruns_that_dataset(study, run_workflow, edit):
    edit(study)
    assert run_workflow(study, "--dry-run") == {"read_transcripts council"}


def test_party_and_label_edits_rerun_no_chain(study, run_workflow):
    edit_sheet(study, "BRANDT", "party", "Ratepayers")
    (study / "boundaries.csv").write_text("conversation,turn\n01-january,9\n02-march,12\n")
    write_config(study, boundaries="boundaries.csv")
    assert run_workflow(study) == CORPUS_JOBS | {f"{rule} council" for rule in REPORT_RULES}
    assert "Ratepayers" in set(read_csv(study / "results/council/speakers.csv")["party"])
    assert (study / "results/council/scores_segmentation.csv").exists()


def test_sheet_and_formula_edits_rerun_no_chain(study, run_workflow):
    (study / "meetings.csv").write_text("conversation,season\n01-january,winter\n02-march,spring\n")
    regressions = {"season": {"formula": "shift ~ season"}}
    write_config(study, conversations="meetings.csv", regressions=regressions)
    assert run_workflow(study) == CORPUS_JOBS | {f"{rule} council" for rule in REPORT_RULES}
    assert read_csv(study / "results/council/coefficients.csv")["term"].str.contains("season").any()

    regressions["season"]["formula"] = "shift ~ 1"
    write_config(study, conversations="meetings.csv", regressions=regressions, issues={"count": 3})
    assert run_workflow(study, "--dry-run") == {f"{rule} council" for rule in REPORT_RULES}


def test_edit_with_old_size_and_time_gives_a_clean_runs_bytes(
    study, tmp_path, run_sits, run_workflow, read_results
):
    january = study / "council/01-january.txt"
    before = january.stat()
    january.write_text(january.read_text().replace("budget", "ledger", 2))
    os.utime(january, ns=(before.st_atime_ns, before.st_mtime_ns))
    jobs = run_workflow(study)
    assert get_chains(jobs) == {"council/p-sits-k3/0", "council/p-sits-k3/1"}
    assert not any("other" in job for job in jobs)

    clean = tmp_path / "clean"
    shutil.copytree(study, clean, ignore=shutil.ignore_patterns("results", ".snakemake"))
    run_sits(clean, "workflow", "--cores", 1)
    assert read_results(clean / "results") == read_results(study / "results")


@pytest.mark.parametrize(
    ("file", "expected_rules"),
    [
        ("report/figures.py", REPORT_RULES),
        ("report/__init__.py", REPORT_RULES),
        ("samplers/_kernels/parametric.pyx", {"sample_chain", *REPORT_RULES}),
        ("samplers/__init__.py", {"sample_chain", *REPORT_RULES}),
    ],
)
def test_source_edit_reruns_its_stage(study, tmp_path, run_workflow, file, expected_rules):
    code = tmp_path / "code"
    shutil.copytree(PACKAGE, code / "sits")
    for name in ("Snakefile", "workflow", "config", "resources"):
        (code / name).symlink_to(ROOT / name)
    path = code / "sits" / file
    path.write_text(path.read_text() + "\n")
    jobs = run_workflow(study, "--dry-run", PYTHONPATH=str(code))
    assert get_rules(jobs) == expected_rules
    assert len(get_chains(jobs)) == (3 if "sample_chain" in expected_rules else 0)


def test_snakemake_report_has_the_results(study, run_sits):
    run_sits(study, "workflow", "--report", "snakemake.html")
    assert "with all chains pooled" in (study / "snakemake.html").read_text()


def test_dag_shows_every_chain_before_any_run(tmp_path, run_sits, copy_meetings):
    copy_meetings(tmp_path / "council")
    copy_meetings(tmp_path / "other", 1)
    write_config(tmp_path, topics=[3, 4], chain_count=10)
    rules = re.findall(r'label = "(\w+)', run_sits(tmp_path, "workflow", "--dag"))
    assert (rules.count("sample_chain"), rules.count("write_tables_and_figures")) == (21, 3)
    assert not (tmp_path / "results").exists()
