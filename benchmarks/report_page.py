"""Time writing, opening and searching the report of a large simulated study.

python benchmarks/report_page.py [conversation_count] [turns_per_conversation]

Needs Playwright, and Chromium on PATH. The targets are 3 s to open and 0.3 s to search.
"""

import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from sits import api
from sits.analysis.stages import pool_chains
from sits.corpus.simulate import simulate
from sits.report.formats import format_markdown_table
from sits.report.study import write_report

REPEAT_COUNT = 3
WORDS_PER_TURN = 30
# Reading offsetHeight forces the layout of the hits and timelines.
RUN_SEARCH = """query => {
    document.getElementById("query").value = query;
    document.getElementById("query").form.requestSubmit();
    document.body.offsetHeight;
    return search.rows.length;
}"""


def measure_page(path: Path, queries: dict[str, str]) -> pd.DataFrame:
    """Return the median times to open the page at `path` and to run each of `queries`."""
    rows = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        session = browser.new_browser_cdp_session()

        def read_clocks() -> np.ndarray:
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return np.array([time.perf_counter(), sum(process["cpuTime"] for process in processes)])

        for _ in range(REPEAT_COUNT):
            page = browser.new_page(offline=True)
            start = read_clocks()
            page.goto(path.as_uri(), timeout=0)
            page.evaluate("document.body.offsetHeight")
            rows.append((f"Open ({path.stat().st_size / 1e6:.0f} MB)", *read_clocks() - start))
            for name, query in queries.items():
                start = read_clocks()
                hit_count = page.evaluate(RUN_SEARCH, query)
                rows.append((f"Search {name} ({hit_count:,} hits)", *read_clocks() - start))
            page.close()
    table = pd.DataFrame(rows, columns=["Step", "Seconds", "CPU seconds, all browser processes"])
    return table.groupby("Step", sort=False, as_index=False).median()


def main(conversation_count: int = 1000, turn_count: int = 180) -> None:
    truth = simulate(
        conversations=conversation_count, turns=turn_count, speakers=500, turn_length=WORDS_PER_TURN
    )
    corpus = truth.corpus
    fitted = api.fit(corpus, "p-sits", topics=5, chains=1, iterations=10, progress=False)
    # So short a chain finds hardly any shift; the planted ones give the page its real size.
    chain = fitted.chains[0]
    chain = replace(chain, shifts=np.broadcast_to(truth.shifts, chain.shifts.shape))
    result = pool_chains(corpus, [chain])
    words = corpus.turns["text"].iloc[0].split()
    queries = {
        "a word": words[0],
        "two words": " ".join(words[:2]),
        "a phrase": f'"{words[0]} {words[1]}"',
        "one letter": words[0][0],
    }
    with tempfile.TemporaryDirectory() as directory:
        start = time.process_time()
        write_report(directory, result)
        write_seconds = time.process_time() - start
        table = measure_page(Path(directory) / "report.html", queries)
    print(f"{conversation_count:,} conversations, {len(corpus.turns):,} turns,", end=" ")
    print(f"{len(result.segments):,} segments")
    print(f"Estimating and writing everything took {write_seconds:.0f} CPU seconds.\n")
    print(format_markdown_table(table, 2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
