"""Starting the shipped workflow as a process, for one study."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from shutil import which
from typing import Any

from sits.core.errors import InputError
from sits.core.paths import ROOT
from sits.io.atomic import write_text
from sits.pipeline.datasets import DatasetConfig
from sits.pipeline.fingerprints import compute_fingerprint, describe_job, find_changed_files
from sits.pipeline.job_server import start_job_server
from sits.pipeline.publish import OutputDirectory
from sits.pipeline.slurm import CLUSTER_RULES, has_accounting
from sits.pipeline.workdir import LOGS, WORK, acquire_lock, begin_run, read_statuses

WORKDIR = ".sits"  # Inside the output directory
POLL_SECONDS = 0.2
STOP_TIMEOUT_SECONDS = 5  # Time for Snakemake to cancel its jobs


def build_snakemake_command(arguments: list[str], *, slurm: bool = False) -> list[str]:
    if slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("SLURM needs a plugin. Run: pip install snakemake-executor-plugin-slurm")
    if slurm and not which("sbatch"):
        raise InputError("There is no sbatch here. Run on the cluster, or leave out --slurm.")
    profile = ROOT / "workflow" / "profiles" / ("slurm" if slurm else "default")
    shipped = ["--workflow-profile", str(profile), "--snakefile", str(ROOT / "Snakefile")]
    if slurm and not has_accounting():
        shipped += ["--slurm-status-command", "squeue"]
    script = ROOT / "workflow" / "scripts" / "run_snakemake.py"
    return [sys.executable, "-P", str(script), *shipped, *arguments]


@dataclass(frozen=True)
class ExecutionOptions:
    cores: int | None = None
    slurm: bool = False
    account: str | None = None
    partition: str | None = None

    def build_arguments(self) -> list[str]:
        cluster = {"slurm_account": self.account, "slurm_partition": self.partition}
        resources = [
            f"{rule}:{name}={value!r}"
            for rule in CLUSTER_RULES
            for name, value in cluster.items()
            if value
        ]
        if resources and not self.slurm:
            raise InputError("--account and --partition are for a cluster. Add --slurm.")
        # --default-resources would replace those that a profile sets.
        arguments = ["--set-resources", *resources] if resources else []
        if self.cores:
            arguments += ["--local-cores" if self.slurm else "--cores", str(self.cores)]
        return arguments


def run_workflow(
    dataset: DatasetConfig,
    config: dict[str, Any],
    options: ExecutionOptions,
    on_status: Callable[[list[dict[str, Any]]], None],
) -> None:
    """Run the workflow on `config`, polling the jobs' statuses for `on_status`."""
    workdir = dataset.output_directory / WORKDIR
    arguments = [*options.build_arguments(), "--configfile", "config.json"]
    command = build_snakemake_command(arguments, slurm=options.slurm)
    log = workdir / "snakemake.log"
    lock = acquire_lock(workdir / "lock", wait=True)
    try:
        begin_run(workdir, wait=True).release()  # Wait for an orphaned workflow
        # Starting Snakemake takes seconds, so skip it if nothing at all has changed.
        entry = dataset.entry.model_copy(update={"out": None, "read": dataset.read_settings})
        description = describe_job("analyze", {"entry": entry}, [config])
        receipt = workdir / WORK / "analyzed" / f"{compute_fingerprint(description)}.json"
        if OutputDirectory(dataset.output_directory).matches_receipt(receipt):
            return
        write_text(workdir / "config.json", json.dumps(config, indent=1))
        with nullcontext() if options.slurm else start_job_server(), log.open("wb") as log_file:
            process = subprocess.Popen(
                command, cwd=workdir, stdin=subprocess.DEVNULL, stdout=log_file, stderr=log_file
            )
            _wait_for_process(process, lambda: on_status(read_statuses(workdir)))
        errors = [status["error"] for status in read_statuses(workdir) if "error" in status]
        if not process.returncode and not find_changed_files(json.loads(description)):
            OutputDirectory(dataset.output_directory).write_receipt(receipt)
    finally:
        lock.release()
    if process.returncode:
        raise InputError(
            "\n".join(dict.fromkeys(errors))
            or f"The workflow stopped. {log} says why, and {workdir / LOGS} has each job's "
            "log. Check the free disk space and memory, and run again to resume."
        )


def _wait_for_process(process: subprocess.Popen[bytes], on_poll: Callable[[], None]) -> None:
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while process.poll() is None:
            on_poll()
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
    except KeyboardInterrupt:
        _interrupt_process(process)
        print("Stopped. Run the same command again to resume.", file=sys.stderr)
        raise
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _interrupt_process(process: subprocess.Popen[bytes]) -> None:
    """Forward SIGINT to Snakemake and its jobs, unless Ctrl-C has already stopped them."""
    import psutil

    try:
        process.wait(STOP_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        with suppress(psutil.NoSuchProcess):
            workflow = psutil.Process(process.pid)
            for member in [workflow, *workflow.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.send_signal(signal.SIGINT)
        process.wait()
