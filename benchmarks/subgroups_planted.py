"""Recovery of planted subgroups by thread style, and on a thread of 2,000 speakers.

python benchmarks/subgroups_planted.py [SEED_COUNT]
"""

import resource
import sys
import time

import numpy as np

from sits.evaluation.subgroups import compute_cluster_metrics
from sits.simulation.threads import STYLES, simulate_thread
from sits.subgroups.detect import detect_subgroups
from sits.subgroups.settings import SubgroupSettings


def measure_recovery(sizes, style, seed, posts_per_speaker):
    """Return the predicted number of subgroups and the adjusted Rand index."""
    posts = simulate_thread(sizes, style, seed, posts_per_speaker)
    predicted = detect_subgroups(posts).merge(posts[["speaker", "side"]].drop_duplicates())
    metrics = compute_cluster_metrics(predicted["side"], predicted["group"])
    return predicted["sides"][0], metrics["adjusted_rand"]


def print_recovery_table(seed_count):
    print("Threads with the correct number of sides, and the mean adjusted Rand index\n")
    print("| Style | 1 side | 2 sides | 3 sides | 4 sides |\n|---|---|---|---|---|")
    for name, style in STYLES.items():
        cells = []
        for count in range(1, 5):
            sizes = [5] * count if count > 1 else [10]
            runs = [measure_recovery(sizes, style, 100 + seed, 10) for seed in range(seed_count)]
            predicted, rand = np.array(runs).T
            cells.append(f"{(predicted == count).sum()}/{seed_count}, {rand.mean():.2f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def measure_large_thread():
    start = time.process_time()
    count, rand = measure_recovery([900, 700, 400], STYLES["outspoken"], 0, 5)
    print(f"\n2,000 speakers: {count} sides, {rand:.2f}, {time.process_time() - start:.0f} CPU s")
    posts = simulate_thread([1000, 1000], STYLES["quoting"], 0)
    detect_subgroups(posts, None, SubgroupSettings(method="sd+se+ia"))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    print_recovery_table(int(sys.argv[1]) if sys.argv[1:] else 3)
    measure_large_thread()
