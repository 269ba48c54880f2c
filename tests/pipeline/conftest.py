import os
import re
import shutil
import subprocess
import sys

import pytest

from sits.core.paths import get_resource_path

JOB_PATTERN = re.compile(r"^ *(?:local)?(?:rule|checkpoint) (\w+):\n((?: +\w.*\n)*)", re.MULTILINE)


@pytest.fixture(scope="session")
def run_sits():
    """Run the command in a directory, and return its combined output."""

    def run(directory, *arguments, prefix=(), expect_success=True, **variables):
        process = subprocess.run(
            [*prefix, sys.executable, "-P", "-m", "sits", *map(str, arguments)],
            cwd=directory,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert (process.returncode == 0) == expect_success, process.stdout
        return process.stdout

    return run


@pytest.fixture(scope="session")
def run_workflow(run_sits):
    """Run the workflow, and return its jobs as "RULE DATASET", or "RULE DATASET/RUN/INDEX"."""

    def run(directory, *arguments, **variables):
        output = run_sits(directory, "workflow", *arguments, "--cores", 2, **variables)
        jobs = set()
        for rule, details in JOB_PATTERN.findall(output):
            wildcards = dict(re.findall(r"(\w+)=([^,\s]+)", details))
            keys = ["dataset", "run", "index"] if rule == "sample_chain" else ["dataset", "target"]
            if name := "/".join(wildcards[key] for key in keys if key in wildcards):
                jobs.add(f"{rule} {name}")
        return jobs

    return run


@pytest.fixture(scope="session")
def copy_meetings():
    """Copy the first `count` of the example's meetings to a new directory."""

    def copy(directory, count=2):
        directory.mkdir(parents=True)
        for file in sorted(get_resource_path("example", "transcripts").iterdir())[:count]:
            shutil.copy(file, directory)
        return directory

    return copy


@pytest.fixture(scope="session")
def read_results():
    """Return the bytes of each published file in a directory, by relative path."""

    def read(directory):
        files = [path.relative_to(directory) for path in directory.rglob("*") if path.is_file()]
        published = [file for file in files if file.parts[0] not in (".sits", "work")]
        return {str(file): (directory / file).read_bytes() for file in published}

    return read
