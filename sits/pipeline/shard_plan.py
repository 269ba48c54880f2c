"""The assignment of a corpus's conversations to shards."""

import json
import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

SIZES = "sizes.json"  # Beside utterances.parquet: per conversation, its name, turns and characters
SAMPLE = "sample"  # The shard that defines the issues: every n-th conversation, for n shards


class Shard(NamedTuple):
    conversations: range  # Indices, in the order of the corpus
    turn_count: int
    character_count: int


def split_conversations(turn_counts: Sequence[int], shard_turns: int) -> list[range]:
    """Split conversations into runs with about equal numbers of turns, at most about `shard_turns`.

    A conversation is never divided, and no run has under half of the mean, so a run can exceed
    `shard_turns`.
    """
    total = sum(turn_counts)
    target = total / math.ceil(total / shard_turns)
    starts, start_offset = [0], 0
    for index, offset in enumerate(accumulate(turn_counts), 1):
        if (
            offset >= len(starts) * target
            and min(offset - start_offset, total - offset) >= target / 2
        ):
            starts.append(index)
            start_offset = offset
    return [range(*bounds) for bounds in pairwise([*starts, len(turn_counts)])]


@cache
def plan_shards(sizes_path: Path, shard_turns: int) -> dict[str, Shard]:
    """Return the shards by label, from "1", and then SAMPLE; none if the corpus is not split."""
    sizes = json.loads(sizes_path.read_bytes())
    runs = split_conversations(sizes["turns"], shard_turns)
    if len(runs) == 1:
        return {}
    selections = {str(number): run for number, run in enumerate(runs, 1)}
    selections[SAMPLE] = range(0, len(sizes["turns"]), len(runs))
    return {
        label: Shard(
            indices, *(sum(sizes[unit][i] for i in indices) for unit in ("turns", "characters"))
        )
        for label, indices in selections.items()
    }
