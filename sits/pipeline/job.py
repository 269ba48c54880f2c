"""Running one job: verify its inputs, call the command, and commit its output atomically."""

import errno
import json
import os
import resource
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import validate_call

from sits.core.errors import InputError
from sits.pipeline import fingerprints, workdir


class Job:
    """A `description` from `describe_job`, and the `outputs` that its rule declares."""

    def __init__(self, description: str, outputs: list[Path]) -> None:
        self.description, self.outputs = json.loads(description), outputs
        self.fingerprint = fingerprints.compute_fingerprint(description)
        self.command = self.description["command"]
        self.output_directory = outputs[0].parent
        self.key = fingerprints.compute_fingerprint(str(self.output_directory))

    def run(self, function: Callable[..., None], arguments: dict[str, Any]) -> None:
        """Call `function` on a scratch directory, then rename that to the output directory."""
        scratch = workdir.SCRATCH / self.key / uuid.uuid4().hex
        try:
            scratch.mkdir(parents=True)
            self.write_status(progress=0.0)
            self._verify_inputs(arguments)
            if "report_progress" in function.__annotations__:
                arguments["report_progress"] = lambda share: self.write_status(progress=share)
            validate_call(function)(scratch, **arguments, **self.description["settings"])
            self._verify_description()
            self._commit_output(scratch)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise InputError(
                f"No room to write in {Path.cwd()} ({os.strerror(error.errno)}). Free some space "
                "and run again; finished jobs are kept."
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        shutil.rmtree(scratch.parent, ignore_errors=True)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # Bytes on macOS, else KiB
        peak_mb = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        self.write_status(progress=1.0, cpu_seconds=time.process_time(), peak_mb=peak_mb)

    def write_status(self, **status: Any) -> None:
        with suppress(OSError):  # Only the progress display reads it
            workdir.STATUS.mkdir(exist_ok=True)
            dataset = self.output_directory.relative_to(workdir.WORK).parts[0]
            identity = {"command": self.command, "dataset": dataset}
            text = json.dumps(identity | {"progress": 0.0} | status)
            (workdir.STATUS / f"{self.key}.json").write_text(text, "utf-8")

    def _verify_inputs(self, arguments: dict[str, Any]) -> None:
        # A cluster job evaluates the Snakefile again, later than the process that submitted it.
        if self.fingerprint not in self.output_directory.parts:
            raise InputError("The config, an input or sits changed during the run. Run again.")
        lists = (value if isinstance(value, list) else [value] for value in arguments.values())
        paths = [path for values in lists for path in values if isinstance(path, Path)]
        for directory in set(map(workdir.find_output_directory, paths)):
            for name, checksum in workdir.read_checksums(directory).items():
                path = directory / name
                if not path.is_file() or fingerprints.hash_file(path) != checksum:
                    raise workdir.create_corruption_error(directory)

    def _verify_description(self) -> None:
        if changed := fingerprints.find_changed_files(self.description):
            raise InputError(f"{changed[0]}: changed during the run. Run again.")
        if fingerprints.hash_source(self.command) != self.description["source"]:
            raise InputError("The code of sits changed during the run. Run again.")
        imported = {name.split(".")[1] for name in sys.modules if name.startswith("sits.")}
        declared = {"pipeline", *fingerprints.COMMAND_PACKAGES[self.command].split()}
        if undeclared := imported - declared:
            raise RuntimeError(f"COMMAND_PACKAGES[{self.command!r}] lacks {sorted(undeclared)}")

    def _commit_output(self, scratch: Path) -> None:
        files = sorted(path for path in scratch.rglob("[!.]*") if path.is_file())
        checksums = {f.relative_to(scratch).as_posix(): fingerprints.hash_file(f) for f in files}
        record = {"format_version": workdir.FORMAT_VERSION, **self.description}
        (scratch / workdir.RECORD).write_text(
            json.dumps(record | {"checksums": checksums}), "utf-8"
        )
        for path in [*files, scratch / workdir.RECORD]:
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if not all(map(Path.exists, self.outputs)):  # Else an orphan of a killed run finished first
            shutil.rmtree(self.output_directory, ignore_errors=True)
            self.output_directory.parent.mkdir(parents=True, exist_ok=True)
            scratch.rename(self.output_directory)
