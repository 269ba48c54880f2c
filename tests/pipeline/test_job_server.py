"""A forked job behaves as its command would: streams, exit code, and being killed."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from sits.pipeline import fingerprints
from sits.pipeline.job_client import ADDRESS_VARIABLE
from sits.pipeline.job_server import start_job_server
from sits.pipeline.workdir import WORK

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the server runs on Linux only")


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv(ADDRESS_VARIABLE, raising=False)
    with start_job_server():
        monkeypatch.chdir(tmp_path)  # The job must use its command's directory, not the server's
        children = psutil.Process().children()
        yield next(child for child in children if "sits.pipeline.job_server" in child.cmdline())


def start_job():
    """Start a `publish` job that waits for its description on standard input."""
    description = fingerprints.describe_job("publish", {"subdirectories": [], "destination": "out"})
    receipt = WORK / fingerprints.compute_fingerprint(description) / "receipt.json"
    command = [sys.executable, "-P", "-m", "sits.pipeline", "publish", "--results"]
    process = subprocess.Popen(
        [*command, "--output", receipt], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    return process, description, receipt


def wait_for_forked_job(server):
    """Return the server's child once it has changed to its command's directory."""
    while not (jobs := [job for job in server.children() if Path(job.cwd()) == Path.cwd()]):
        time.sleep(0.01)
    time.sleep(0.2)
    return jobs[0]


def test_forked_job_uses_the_commands_streams_and_directory(server):
    process, description, receipt = start_job()
    wait_for_forked_job(server)
    assert process.communicate(description) == (None, "")
    assert process.returncode == 0
    assert receipt.read_text() == "{}"


def test_forked_job_reports_its_error_and_exit_code(server):
    process, description, _ = start_job()
    wait_for_forked_job(server)
    _, error = process.communicate(description.replace('"out"', '"other"'))
    assert "changed during the run" in error
    assert process.returncode == 1


def test_killing_the_command_ends_the_job(server):
    process, _, _ = start_job()
    job = wait_for_forked_job(server)
    process.kill()
    job.wait(timeout=10)  # Standard input is still open, so the job would otherwise block
    process.communicate()


def test_killing_the_job_fails_the_command(server):
    process, _, _ = start_job()
    os.kill(wait_for_forked_job(server).pid, signal.SIGKILL)
    assert "was killed" in process.communicate()[1]
    assert process.returncode == 1


def test_command_runs_the_job_itself_if_the_server_has_ended(server):
    server.kill()
    process, description, receipt = start_job()
    process.communicate(description)
    assert receipt.read_text() == "{}"
