import re
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sits
from sits.corpus.simulate import simulate
from sits.samplers import parallel
from sits.samplers.run import sample_chain

ROOT = Path(__file__).parents[2]
CORPUS = simulate(conversations=2, turns=40, speakers=3, turn_length=12).corpus
FRAMES = ("turns", "speakers", "segments", "topics", "diagnostics", "draws", "influence")


def test_documented_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = Path("docs/api.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["result"].speakers["speaker"][0] == "OKAFOR"
    assert names["result"].influence["agreement_drawn"].notna().all()
    assert names["moves"]["variant"].nunique() == 7
    assert names["found"].compare("S2", "S1").probability > 0.95


def test_read_merges_turns_and_warns_about_skipped_files(tmp_path):
    (tmp_path / "talk.txt").write_text(
        "ANN: One.\nANN: Two.\nBOB: Three.\nANN: Four.\nBOB: Five.\n"
    )
    with warnings.catch_warnings(action="error"):
        assert sits.read(tmp_path)["text"].tolist()[:2] == ["One. Two.", "Three."]
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    with pytest.warns(UserWarning, match="photo.png"):
        assert sits.read([str(tmp_path)], utterances=True)["turn"].tolist() == [1, 1, 2, 3, 4]


def test_fit_depends_on_seed_and_not_on_cores(capsys):
    short = {"chains": 3, "restarts": 2, "iterations": 20, "agreement": None}
    one, three = (sits.fit(CORPUS, cores=cores, **short) for cores in (1, 3))
    assert "100%" in capsys.readouterr().err
    for name in FRAMES:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(three, name), check_exact=True)
    assert np.array_equal(
        one.chains[2].shifts, sample_chain(CORPUS.tokens, one.settings, 1, 2).shifts
    )
    assert not np.array_equal(one.shifts, sits.fit(CORPUS, seed=2, progress=False, **short).shifts)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "model",
    [
        "ensemble",
        "p-sits",
        "np-sits",
        "p-nospeaker-all",
        "p-nospeaker-single",
        "np-hmm",
        "texttiling",
    ],
)
@pytest.mark.filterwarnings("error")
def test_fit_reports_insufficient_text(model):
    corpus = simulate(conversations=1, turns=7, speakers=2, turn_length=8).corpus
    short = {} if model == "texttiling" else {"iterations": 20}
    result = sits.fit(corpus, model, chains=2, progress=False, agreement=None, **short)
    assert result.verdict.startswith("There is too little text")
    assert result.speakers["rank"].isna().all()
    assert [len(getattr(result, name)) > 0 for name in FRAMES if name != "topics"] == [True] * 6
    has_shared_topics = model not in ("p-nospeaker-single", "texttiling")
    assert len(result.segments) > 0
    assert result.topics["segments"].sum() == (len(result.segments) if has_shared_topics else 0)
    if model == "ensemble":
        assert (result.speakers["tendency_high"] - result.speakers["tendency_low"]).min() > 0.3


def test_only_english_is_tagged():
    corpus = sits.prepare(CORPUS.turns, language="other")
    result = sits.fit(corpus, "texttiling", progress=False)
    assert result.agreement is None
    assert result.influence["influence"].sum() == pytest.approx(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sits.fit(CORPUS, "psits"), "^model: .*'p-sits'.*not 'psits'"),
        (lambda: sits.fit(CORPUS, topics=0), "^topics: .* 1, not 0"),
        (lambda: sits.fit(CORPUS, "np-sits", topics=5), "^np-sits has no setting 'topics'"),
        (lambda: sits.fit(CORPUS, chains=0), "^chains: "),
        (lambda: sits.fit(CORPUS, cores=0), "^cores: "),
        (lambda: sits.fit(CORPUS, seed=-1), "^seed: "),
        (lambda: sits.fit(CORPUS, agreement=False), "^agreement: "),
        (lambda: sits.fit(CORPUS.turns), "sits.prepare first"),
        (lambda: sits.prepare(CORPUS.turns, language="xx"), "^language: .*no stop list for 'xx'"),
        (lambda: sits.prepare(CORPUS.turns, language="zh", stem=True), "no stemmer"),
        (lambda: sits.prepare(CORPUS.turns, stop_words="the"), "no file the. Give a list"),
        (lambda: sits.prepare(CORPUS.turns, min_token=2), "Write 'min_tokens'"),
        (lambda: sits.read("no such folder"), "no such folder"),
        (lambda: sits.read(CORPUS.turns), "sits.prepare"),
    ],
)
def test_invalid_arguments_raise_input_error(call, message):
    with pytest.raises(sits.InputError, match=message):
        call()


def test_error_in_one_chain_cancels_the_others(monkeypatch):
    def fail_second_chain(tokens, settings, seed, index, progress):
        if index == 1:
            raise MemoryError
        return sample_chain(tokens, settings, seed, index, progress=progress)

    monkeypatch.setattr(parallel, "sample_chain", fail_second_chain)
    with pytest.raises(MemoryError):
        sits.fit(CORPUS, "p-sits", iterations=10_000_000, cores=2, progress=False)
    assert not [thread for thread in threading.enumerate() if "Executor" in thread.name]


def test_import_is_light_and_ctrl_c_stops_every_chain():
    program = """
import os, signal, sys, threading, sits
os.environ.update(TTY_COMPATIBLE="1", TERM="xterm")  # rich redraws its bar only on a terminal
assert not {"numpy", "pandas"} & set(sys.modules)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
from sits.corpus.simulate import simulate
try:
    sits.fit(simulate().corpus, "p-sits", iterations=10_000_000, cores=2)
except KeyboardInterrupt:
    print(sum("Executor" in thread.name for thread in threading.enumerate()), "left")
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        try:
            assert any(re.search(r" [1-9]\d*/", line) for line in process.stderr)  # under way
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0] == "0 left\n"
        finally:
            process.kill()
