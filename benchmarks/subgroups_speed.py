"""CPU time and accuracy of finding sides, in this checkout and in another one.

python benchmarks/subgroups_speed.py OTHER_CHECKOUT TRANSCRIPTS [SIDES]

Each version runs in its own process, through the public API. Reading and agreement tagging are not
timed. With SIDES, the held-out half of the labelled conversations is scored.
"""

import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from sits.evaluation.bootstrap import bootstrap_mean
from sits.evaluation.subgroups import score_threads, split_tuning_and_test

PROGRAM = """
import sys, time, sits
turns = sits.read(sys.argv[1])
agreement = None if "reply_to" in turns else sits.tag_agreement(turns)
start = time.process_time()
sides = sits.find_sides(turns, agreement)
sides.assign(seconds=time.process_time() - start, turns=len(turns)).to_csv(sys.stdout)
"""


def run_checkout(checkout, transcripts):
    command = [sys.executable, "-P", "-c", PROGRAM, transcripts]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    return pd.read_csv(io.BytesIO(output), dtype={"conversation": str, "speaker": str})


if __name__ == "__main__":
    other, current = (
        run_checkout(path, sys.argv[2]) for path in (sys.argv[1], Path(__file__).parents[1])
    )
    before, after = other["seconds"][0], current["seconds"][0]
    print(f"{other['turns'][0]:,} turns: {before:.1f} s, now {after:.1f} s, {before / after:.1f}x")
    if sys.argv[3:]:
        sides = pd.read_csv(sys.argv[3], dtype=str)
        sides = sides[sides["conversation"].isin(split_tuning_and_test(sides["conversation"])[1])]
        first, second = (score_threads(table, sides)["adjusted_rand"] for table in (other, current))
        gain = bootstrap_mean(second - first)
        print(f"Adjusted Rand index: {first.mean():.3f}, now {second.mean():.3f}; gain {gain:+.3f}")
