"""The API, the commands and the workflow's targets give the same tables."""

import io
import json
import re

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import sits
from sits.cli.app import app
from sits.core.paths import get_resource_path
from sits.simulation.threads import STYLES, simulate_thread
from sits.tables import read_csv, write_csv

TABLES = ("turns", "speakers", "segments", "topics", "influence", "draws", "agreement")


def format_csv(table):
    buffer = io.StringIO()
    write_csv(table, buffer)
    return buffer.getvalue()


def write_timed_transcript(source, path):
    """Write each sentence as a row, with pauses that split a turn into several spurts."""
    turns = sits.read(source)
    rows = turns.assign(text=turns["text"].str.split(r"(?<=[.?!]) ", regex=True)).explode("text")
    start = pd.RangeIndex(len(rows)) * 5.0
    rows = rows[["conversation", "speaker", "text"]].assign(start=start, end=start + 4)
    rows.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("is_timed", [False, True], ids=["untimed", "timed"])
def test_api_and_analyze_give_the_same_tables(tmp_path, run_sits, copy_meetings, is_timed):
    source = copy_meetings(tmp_path / "transcripts", count=3)
    if is_timed:
        source = write_timed_transcript(source, tmp_path / "timed.csv")
    run_sits(tmp_path, "analyze", source, "--out", "out", "--chains", 2, "--iterations", 20)

    turns = sits.read(source)
    result = sits.fit(sits.prepare(turns), chains=2, iterations=20, progress=False)
    assert (len(result.agreement) > len(turns)) == is_timed
    expected = {name: getattr(result, name) for name in TABLES}
    expected["subgroups"] = sits.find_sides(turns)
    for name, table in expected.items():
        published = read_csv(tmp_path / f"out/{name}.csv")[table.columns]
        pd.testing.assert_frame_equal(published, read_csv(io.StringIO(format_csv(table))), obj=name)

    printed = CliRunner().invoke(app, ["agreement", str(source)]).stdout
    assert printed == (tmp_path / "out/agreement.csv").read_text()


def test_edited_turn_is_tagged_by_its_new_text(tmp_path, copy_meetings):
    turns = sits.read(write_timed_transcript(copy_meetings(tmp_path / "in", 1), tmp_path / "t.csv"))
    turns.loc[0, "text"] = "Good evening. Welcome."
    tags = sits.tag_agreement(turns)
    assert tags["text"][tags["turn"] == 1].tolist() == ["Good evening. Welcome."]


def test_sensitivity_target_matches_the_api(tmp_path, run_sits, copy_meetings):
    source = copy_meetings(tmp_path / "transcripts")
    settings = {"model": "p-sits", "topics": 4, "iterations": 20}
    config = {"chains": 1, "runs": [settings], "datasets": {"a": {"transcripts": "transcripts"}}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
    run_sits(tmp_path, "workflow", "sensitivity", "--configfile", "study.yaml")

    result = sits.fit(sits.prepare(sits.read(source)), **settings, chains=1, progress=False)
    expected = result.sensitivity(progress=False)
    assert expected["variant"].nunique() == 5
    assert (tmp_path / "results/sensitivity/a/sensitivity.csv").read_text() == format_csv(expected)


def test_subgroup_training_rule_writes_weights(tmp_path, run_sits):
    threads = [simulate_thread([4, 4], STYLES["outspoken"], seed) for seed in range(8)]
    posts = pd.concat(thread.assign(conversation=str(i)) for i, thread in enumerate(threads))
    posts.drop(columns="side").to_json(tmp_path / "posts.jsonl", orient="records", lines=True)
    posts[["conversation", "speaker", "side"]].to_csv(tmp_path / "sides.csv", index=False)
    forums = "forums={transcripts: posts.jsonl, sides: sides.csv}"
    run_sits(tmp_path, "workflow", "subgroup_weights", "--config", forums)
    trained = json.loads(
        (tmp_path / "results/subgroups_training/exchange_weights.json").read_text()
    )
    assert any(trained["weights"].values())


@pytest.mark.parametrize(
    ("target", "rule", "corpus_count"),
    [
        ("agreement_models", "train_agreement", 4),
        ("shift_weights", "train_shifts", 3),
        ("word_vectors", "train_vectors", 3),
    ],
)
def test_training_target_plans_its_downloads(tmp_path, run_sits, target, rule, corpus_count):
    rules = re.findall(r'label = "(\w+)', run_sits(tmp_path, "workflow", target, "--dag"))
    assert sorted(rules) == sorted([target, "publish", rule, *["download_dataset"] * corpus_count])


def test_config_and_api_adapt_the_shift_model_alike(tmp_path, run_sits):
    example = get_resource_path("example")
    config = {"train": {"boundaries": str(example / "boundaries.csv")}, "subgroups": False}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config | {"agreement": False}))
    options = ["--out", "out", "--config", "config.yaml", "--chains", 1]
    run_sits(tmp_path, "analyze", example / "transcripts", *options)

    turns = sits.read(example / "transcripts")
    training = sits.train(turns, read_csv(example / "boundaries.csv"))
    assert training.is_adapted
    assert (tmp_path / "out/training/summary.txt").read_text() == training.message + "\n"
    training.save(tmp_path / "model.npz")
    probabilities = [
        sits.fit(corpus, chains=1, progress=False).turns["shift_probability"].tolist()
        for corpus in (sits.prepare(turns, shift_model=tmp_path / "model.npz"), sits.prepare(turns))
    ]
    published = read_csv(tmp_path / "out/turns.csv")["shift_probability"].tolist()
    assert published == pytest.approx(probabilities[0])
    assert published != pytest.approx(probabilities[1])
