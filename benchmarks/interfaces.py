"""Wall time on one core and on two, through the command and the API; and one very large chain.

python benchmarks/interfaces.py DIRECTORY [BASELINE]

The corpora are downloaded into DIRECTORY. BASELINE is a compiled checkout of another version, to
time side by side with this one.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
from samplers import simulate_crossfire_corpus

import sits
from sits.core.paths import ROOT
from sits.datasets.catalogue import download
from sits.datasets.sources import Source
from sits.pipeline.launch import WORKDIR
from sits.pipeline.workdir import read_statuses
from sits.report.formats import format_markdown_table

PAPER_RUNS = "runs: [{model: p-sits, topics: [25, 50, 100]}]"
# What a chain job does, at the paper's protocol for Crossfire.
CHAIN = """
import sys
from pathlib import Path
from sits.pipeline.commands.sample_chain import ModelSettings, run
directory = Path(sys.argv[1])
settings = ModelSettings(model="np-sits", iterations=1000, burn_in=200, lag=20)
run(directory / "chain", directory / "tokens.npz", 0, settings, 1, lambda share: None)
status = Path("/proc/self/status").read_text()
print(int(status.partition("VmHWM:")[2].split()[0]) // 1000)
"""


def time_analyze(files: list[Path], config: str, cores: int) -> dict:
    """Time `sits analyze`, restricted to `cores` processors."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as output_directory:
        Path(output_directory, "study.yaml").write_text(config)
        options = [
            "--out",
            output_directory,
            "--config",
            Path(output_directory, "study.yaml"),
            "--cores",
            str(cores),
        ]
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "sits", "analyze", *files, *options],
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            capture_output=True,
            check=True,
        )
        seconds = time.perf_counter() - start
        statuses = read_statuses(Path(output_directory, WORKDIR))
    sampling = (
        sum(job["cpu_seconds"] for job in statuses if job["command"] == "sample_chain") / cores
    )
    return {"seconds": seconds, "beyond the chain jobs": seconds - sampling}


def time_fit(files: list[Path], cores: int) -> dict:
    corpus = sits.prepare(sits.read(files))
    start = time.perf_counter()
    sits.fit(corpus, cores=cores, progress=False)
    return {"seconds": time.perf_counter() - start}


def time_large_chain() -> pd.DataFrame:
    tokens = simulate_crossfire_corpus()
    with tempfile.TemporaryDirectory() as directory:
        tokens.save(Path(directory, "tokens.npz"))
        start = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", CHAIN, directory])
    row = {"tokens": tokens.n_tokens, "seconds": time.perf_counter() - start, "peak MB": int(peak)}
    return pd.DataFrame([row])


def time_command(arguments: list, checkout: Path, directory: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-P", "-m", "sits", *arguments],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(checkout.resolve())},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start


def compare_versions(files: list[Path], baseline: Path) -> pd.DataFrame:
    """Time the example, the default analysis of `files`, and its rerun with nothing to do."""
    analyze = ["analyze", *(file.resolve() for file in files), "--out", "out"]
    commands = {"The example": ["workflow"], "2008 debates": analyze, "Nothing to do": analyze}
    columns = {}
    for name, checkout in {"baseline": baseline, "this version": ROOT}.items():
        compileall.compile_dir(checkout / "sits", quiet=1)  # As an installation does
        with tempfile.TemporaryDirectory() as directory:
            columns[name] = {
                run: time_command(commands[run], checkout, directory) for run in commands
            }
    return pd.DataFrame(columns).reset_index(names="run")


def main(directory: Path, baseline: Path | None = None) -> None:
    download("debates", directory)
    few, many = (
        Source.from_name("debates").list_files(directory, each) for each in ("*_2008.txt", "*.txt")
    )
    if baseline:
        print(format_markdown_table(compare_versions(few, baseline), digits=1))
        return
    cases = {
        "`sits.fit`, 2008 debates": partial(time_fit, few),
        "`sits analyze`, 2008 debates": partial(time_analyze, few, "{}"),
        "The same with P-SITS at three K": partial(time_analyze, few, PAPER_RUNS),
        "`sits analyze`, debates of 1960-2016": partial(time_analyze, many, "{}"),
    }
    rows = []
    for name, run in cases.items():
        one, two = run(1), run(2)
        speed_up = one["seconds"] / two["seconds"]
        row = {"run": name, "one core": one["seconds"], "two cores": two.pop("seconds")}
        rows.append(row | {"speed-up": speed_up} | two)
    print(format_markdown_table(pd.DataFrame(rows), digits=2), flush=True)
    print(format_markdown_table(time_large_chain(), digits=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
