"""Wall time and peak memory of a default `sits analyze` on a simulated corpus of Crossfire's size.

python benchmarks/large_corpus.py [DIRECTORY]    (DIRECTORY keeps the transcripts and results)
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from stages import run_in_process, write_transcripts

from sits.pipeline.launch import WORKDIR
from sits.pipeline.workdir import read_statuses
from sits.report.formats import format_markdown_table

CONVERSATION_COUNT, TURNS_PER_CONVERSATION, SPEAKER_COUNT = 1134, 176, 2567


def main(directory: Path) -> None:
    if not (directory / "transcripts").exists():
        size = CONVERSATION_COUNT, TURNS_PER_CONVERSATION, SPEAKER_COUNT
        run_in_process(write_transcripts, directory, *size)
    command = [sys.executable, "-P", "-m", "sits", "analyze", "transcripts", "--out", "results"]
    start, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen([*command, "--cores", "2"], cwd=directory, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            members = [process, *process.children(recursive=True)]
            # PSS counts once the pages that forked jobs share.
            peak_bytes = max(peak_bytes, sum(member.memory_full_info().pss for member in members))
        time.sleep(0.5)
    if process.returncode:
        sys.exit(process.returncode)
    print(f"{time.perf_counter() - start:.0f} s; {peak_bytes / 1e9:.2f} GB over all processes\n")
    jobs = pd.DataFrame(read_statuses(directory / "results" / WORKDIR))
    print(format_markdown_table(jobs.groupby("command")["cpu_seconds"].sum().reset_index(), 0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
