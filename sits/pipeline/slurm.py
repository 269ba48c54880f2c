"""What goes to SLURM, and two cases in which Snakemake's plugin (2.8) would wait indefinitely."""

import subprocess
import time
from pathlib import Path

POLL_SECONDS = 15  # Well below MinJobAge, after which SLURM forgets a finished job
# The rules whose jobs are submitted. All but the first exist only for a sharded corpus.
CLUSTER_RULES = (
    "sample_chain",
    "prepare_shard",
    "tag_shard_agreement",
    "detect_shard_subgroups",
    "define_issues",
    "summarise_shard",
)


def has_accounting() -> bool:
    """Return whether `sacct`, the plugin's default source of job states, works."""
    return not subprocess.run(["sacct", "--noheader", "--jobs=1"], capture_output=True).returncode


def requeue_preempted_jobs() -> None:
    """Requeue this directory's pre-empted jobs, which the plugin treats as running."""
    query = ["squeue", "--me", "--states=PREEMPTED", "--noheader", "--format=%i %Z"]
    while True:
        time.sleep(POLL_SECONDS)
        for line in subprocess.run(query, capture_output=True, text=True).stdout.splitlines():
            job_id, _, directory = line.partition(" ")
            if Path(directory) == Path.cwd():
                subprocess.run(["scontrol", "requeue", job_id])
