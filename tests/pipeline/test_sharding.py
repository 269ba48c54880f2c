"""A study in three shards, against the same study unsharded."""

import json
from itertools import chain

import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sits.core.paths import get_resource_path
from sits.pipeline.shard_plan import split_conversations
from sits.tables import read_csv

pytestmark = pytest.mark.xdist_group("sharding")  # One worker builds the finished study

TEXTTILING = "models/texttiling"


def write_config(directory, **overrides):
    entry = {
        "transcripts": str(get_resource_path("example", "transcripts")),
        "read": {"speakers": str(get_resource_path("example", "speakers.csv"))},
        "boundaries": str(get_resource_path("example", "boundaries.csv")),
        "regressions": {
            "chair": {"formula": "shift ~ role", "subset": {"role": ["chair", "councillor"]}},
            "share": {"formula": "share ~ 1", "issue": 1},
        },
    }
    config = {
        "chains": 2,
        "runs": [{"model": "ensemble"}, {"model": "texttiling"}],
        "datasets": {"whole": entry, "sharded": entry | {"shard_turns": 150} | overrides},
    }
    (directory / "config").mkdir(exist_ok=True)
    (directory / "config/config.yaml").write_text(yaml.safe_dump(config))


@pytest.fixture(scope="module")
def study(tmp_path_factory, run_workflow):
    directory = tmp_path_factory.mktemp("sharding")
    write_config(directory)
    jobs = run_workflow(directory)
    assert {job for job in jobs if job.startswith("summarise_shard")} == {
        f"summarise_shard sharded@{number}" for number in (1, 2, 3)
    }
    return directory


@pytest.fixture(scope="module")
def read_both(study):
    return lambda name: [read_csv(study / "results" / kind / name) for kind in ("sharded", "whole")]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=60), st.integers(1, 3000))
def test_shards_partition_the_conversations_into_bounded_runs(turn_counts, shard_turns):
    runs = split_conversations(turn_counts, shard_turns)
    assert list(chain(*runs)) == list(range(len(turn_counts)))
    assert all(runs)
    sizes = [sum(turn_counts[index] for index in run) for run in runs]
    assert max(sizes) <= 1.5 * shard_turns + max(turn_counts)
    assert len(runs) == 1 or sum(turn_counts) > shard_turns
    assert len(runs) == 1 or min(sizes) >= shard_turns / 4


def test_sharded_run_writes_the_same_files_and_columns(study, read_results, read_both):
    sharded, whole = (read_results(study / "results" / kind) for kind in ("sharded", "whole"))
    assert sharded.keys() == whole.keys()
    for name in filter(lambda name: name.endswith(".csv"), whole):
        actual, expected = (
            [column for column in table if not column.startswith("share_")]
            for table in read_both(name)
        )
        assert actual == expected + ["shard"] * name.endswith("topics.csv"), name
    assert json.loads(sharded["provenance.json"])["shards"] == 3
    assert b"split into 3 shards" in sharded["report.html"]
    assert b"shards" not in whole["provenance.json"]


@pytest.mark.parametrize(
    "name",
    [
        *("turns", "speakers", "conversation_tendencies", "turn_draws", "influence", "agreement"),
        *("groups", "group_differences", "scores_segmentation", "participants"),
    ],
)
def test_per_conversation_model_gives_the_unsharded_tables(read_both, name):
    replicated = "influence(_beyond_talk)?_(low|high)"  # A bootstrap, seeded per shard
    sharded, whole = (
        table.drop(columns=table.filter(regex=replicated))
        for table in read_both(f"{TEXTTILING}/{name}.csv")
    )
    pd.testing.assert_frame_equal(sharded, whole)


def test_default_model_stays_close_to_the_unsharded_run(read_both):
    sharded, whole = read_both("turns.csv")
    assert sharded["shift_probability"].corr(whole["shift_probability"]) > 0.9
    sharded, whole = (table.set_index("speaker") for table in read_both("speakers.csv"))
    for column in "tendency", "tendency_low", "tendency_high":
        assert (sharded[column] - whole[column]).abs().max() < 0.05


def test_estimates_cover_the_turns_of_all_shards(study):
    def read(name):
        return read_csv(study / "results/sharded" / f"{name}.csv")

    turns = read("turns").query("turn > 1").merge(read("participants"))
    shifts = turns.groupby("speaker")["shift_probability"].sum()
    assert read("speakers").set_index("speaker")["shifts"].to_dict() == pytest.approx(dict(shifts))
    rates = turns.groupby("role")["shift_probability"].mean()
    _, difference, mean_share = read("coefficients")["estimate"]
    assert abs(difference) == pytest.approx(abs(rates["chair"] - rates["councillor"]))
    assert mean_share == pytest.approx(read("turn_issues").query("turn > 1")["share_1"].mean())
    assert read("issues")["turns"].sum() == len(read("turns"))
    topics = read("topics").set_index("topic")
    assert topics.index.is_unique
    assert dict(read("segments")["topic"].value_counts()) == dict(
        topics["segments"][lambda counts: counts > 0]
    )
    stored = pd.read_parquet(study / "results/sharded/turns.parquet")
    assert stored["text"].tolist() == read("turns")["text"].tolist()


def test_core_count_changes_no_byte(study, tmp_path, run_sits, read_results):
    write_config(tmp_path)
    config = yaml.safe_load((tmp_path / "config/config.yaml").read_text())
    del config["datasets"]["whole"]
    (tmp_path / "config/config.yaml").write_text(yaml.safe_dump(config))
    run_sits(tmp_path, "workflow", "--cores", 1)
    assert read_results(tmp_path / "results/sharded") == read_results(study / "results/sharded")


def test_issue_edit_reruns_no_chain(study, run_workflow):
    write_config(study, issues={"count": 3})
    rules = {job.split()[0] for job in run_workflow(study, "--dry-run")}
    assert rules == {
        "define_issues",
        "summarise_shard",
        "combine_shards",
        "compare_runs",
        "publish",
    }


def test_sensitivity_ranks_speakers_over_all_shards(tmp_path, run_sits, copy_meetings):
    config = "{shard_turns: 100, agreement: false, subgroups: false, chains: 1, iterations: 20}"
    (tmp_path / "config.yaml").write_text(config)
    meetings = copy_meetings(tmp_path / "meetings")
    run_sits(
        tmp_path, "analyze", meetings, "--config", "config.yaml", "--sensitivity", "--out", "o"
    )
    table = read_csv(tmp_path / "o/sensitivity.csv").set_index(["variant", "speaker"])["tendency"]
    expected = read_csv(tmp_path / "o/speakers.csv").set_index("speaker")["tendency"]
    pd.testing.assert_series_equal(table["chosen"], expected)
    assert table.unstack().shape[0] > 2
    assert table.unstack().notna().all(axis=None)
