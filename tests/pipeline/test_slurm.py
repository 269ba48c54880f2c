"""The example through a real slurmctld and slurmd."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from shutil import which

import pytest

from sits.core.paths import get_resource_path

ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
SITE_PROFILE = """
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
default-resources: {slurm_extra: "'--wckey=from-profile'"}
"""
CONFIG = """
agreement: false
subgroups: false
chains: 2
runs: [{model: np-sits, iterations: 1500}]
"""
# Run the command; once a chain has a checkpoint, pre-empt its job by taking the whole node.
PREEMPT = """
"$@" &
until ls ./*/.sits/results/work/.scratch/*/checkpoint.npz 2>/dev/null; do
    kill -0 $! || exit 1
    sleep 0.05
done
srun --partition urgent --cpus-per-task 2 true
wait $!
"""


def find_missing_requirement():
    if not Path(os.environ.get("SITS_SLURM_ROOT", "/"), "usr/sbin/slurmctld-wlm").exists():
        return "needs Debian's slurmctld, slurmd, slurm-client and munge"
    if not find_spec("snakemake_executor_plugin_slurm"):
        return "needs snakemake-executor-plugin-slurm"
    if not (which("ip") and which("unshare")) or subprocess.run([*ISOLATED, "true"]).returncode:
        return "needs iproute2, and root to make a network namespace"
    return None


@pytest.fixture
def directory(tmp_path_factory):
    if reason := find_missing_requirement():
        (pytest.fail if os.environ.get("SITS_REQUIRE_SLURM") else pytest.skip)(reason)
    directory = tmp_path_factory.mktemp("slurm")  # short enough for munge's socket
    (directory / "site").mkdir()
    (directory / "site/config.yaml").write_text(SITE_PROFILE)
    return directory


@pytest.fixture
def node(directory):
    """The prefix that runs a command beside a new SLURM node."""
    script = Path(__file__).with_name("slurm_node.py")
    return [*ISOLATED, sys.executable, script, directory / "node"]


def test_preempted_slurm_run_equals_local_run(directory, node, run_sits, read_results):
    (directory / "config.yaml").write_text(CONFIG)
    command = [
        "analyze",
        get_resource_path("example", "transcripts"),
        "--config",
        "config.yaml",
        "--out",
    ]

    on_cluster = [*command, "on the cluster", "--slurm", "--partition", "other"]
    variables = {"SNAKEMAKE_PROFILE": str(directory / "site"), "SITS_CHECKPOINT_SECONDS": "0.05"}
    run_sits(directory, *on_cluster, prefix=[*node, "sh", "-c", PREEMPT, "sh"], **variables)
    run_sits(directory, *command, "local")

    assert read_results(directory / "on the cluster") == read_results(directory / "local")
    # Both chains shared one job on one core, which was requeued, and nothing else was submitted.
    records = (directory / "node/jobs.txt").read_text().splitlines()
    first, *_, last = (record for record in records if "Partition=urgent" not in record)
    assert "JobState=PREEMPTED" in first
    assert len({record.split()[0] for record in records}) == 2  # This job and the urgent one
    assert re.search(r"JobState=COMPLETED Partition=other .* Tres=cpu=1,mem=5\d\dM", last)
    assert "WcKey=from-profile" in last


def test_sharded_slurm_run_equals_local_run(directory, node, run_sits, read_results, copy_meetings):
    (directory / "config.yaml").write_text("{shard_turns: 100, chains: 1}")
    meetings = copy_meetings(directory / "meetings")
    command = ["analyze", meetings, "--config", "config.yaml", "--out"]
    on_cluster = [*command, "cluster", "--slurm", "--partition", "other"]
    run_sits(directory, *on_cluster, prefix=node, SNAKEMAKE_PROFILE=str(directory / "site"))
    run_sits(directory, *command, "local")

    assert read_results(directory / "cluster") == read_results(directory / "local")
    # Four stages of each of two shards, the issues, and the two chains in one job.
    records = (directory / "node/jobs.txt").read_text().splitlines()
    assert len(records) == 10
    assert all("JobState=COMPLETED Partition=other" in record for record in records)
