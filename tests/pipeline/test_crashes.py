"""`sits analyze` under a full disk, `kill -9` and a second run, with unusual path names."""

import os
import signal
import subprocess
import sys
import time

from sits.pipeline.workdir import SCRATCH, WORK, read_statuses

SPECIAL_CHARACTERS = 'it\'s {a} $(b) "c" é;*'
CONFIG = "agreement: false\nsubgroups: false\nruns: [{model: p-sits, iterations: 3000}]\n"


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.01)


def test_analyze_resumes_after_full_disk_and_kill(tmp_path, run_sits, copy_meetings, read_results):
    transcripts = copy_meetings(tmp_path / SPECIAL_CHARACTERS)
    (transcripts / "02-march.txt").rename(transcripts / f"{SPECIAL_CHARACTERS}.txt")
    (tmp_path / "config.yaml").write_text(CONFIG)
    command = ["analyze", transcripts, "--config", "config.yaml", "--chains", "2", "--out"]
    run_sits(tmp_path, *command, "unbroken", "--cores", 2)

    out = transcripts / "results {x}"
    workdir = out / ".sits"
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    command = [*command, out, "--cores", "1"]
    limit_file_size = ["sh", "-c", 'ulimit -f 64; exec "$@"', "sh"]
    output = run_sits(tmp_path, *command, prefix=limit_file_size, expect_success=False)
    assert "No room to write" in output
    assert "Traceback" not in output

    process = subprocess.Popen(
        [sys.executable, "-m", "sits", *command],
        cwd=tmp_path,
        env=os.environ | {"SITS_CHECKPOINT_SECONDS": "0.02"},
        start_new_session=True,
    )
    try:
        wait_until(lambda: any((workdir / SCRATCH).glob("*/checkpoint.npz")), process)
        os.killpg(process.pid, signal.SIGSTOP)
        second = run_sits(workdir, "workflow", "--configfile", "config.json", expect_success=False)
        assert "Another run is in progress" in second
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    # A damaged checkpoint is noticed, which shows that the chain resumes from it.
    (checkpoint,) = (workdir / SCRATCH).glob("*/checkpoint.npz")
    saved = checkpoint.read_bytes()
    checkpoint.write_bytes(saved[:100])
    assert "checkpoint.npz: damaged" in run_sits(tmp_path, *command, expect_success=False)
    checkpoint.write_bytes(saved)

    output = run_sits(tmp_path, *command)
    assert str(out / "report.html") in output
    assert "Conversations: 2." in output
    assert read_results(out) == read_results(tmp_path / "unbroken") | {"notes.txt": b"mine"}
    assert not any((workdir / SCRATCH).iterdir())

    run_sits(tmp_path, *command)
    assert read_statuses(workdir) == []

    chain = next((workdir / WORK).glob("*/chains/**/chain.npz"))
    chain.write_bytes(chain.read_bytes()[:-1])
    output = run_sits(tmp_path, *command, "--chains", 3, expect_success=False)
    assert f"{chain.parent}: changed or damaged" in output
