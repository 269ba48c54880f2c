"""The memory and run time of the jobs that go to a cluster, estimated from their input."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sits.corpus.tokens import Tokens
from sits.pipeline.shard_plan import Shard
from sits.samplers.run import count_planned_sweeps
from sits.samplers.settings import ModelSettings

# Upper estimates, meant to hold on a slow node. Each retry doubles the request.
BASE_MB = 500  # Snakemake and Python
BYTES_PER_TOKEN = 200
BYTES_PER_COUNT = 24
NONPARAMETRIC_TOPIC_COUNT = 300
NANOSECONDS_PER_TOKEN = 100
NANOSECONDS_PER_TOPIC = 2
STARTUP_MINUTES = 3
MAX_GROUPED_MINUTES = 2  # Shorter chains share a cluster job
SHARD_BASE_MB = 1000  # Snakemake, Python, the libraries and the shipped weights
SHARD_BYTES_PER_TURN = 4000
SHARD_BYTES_PER_CHARACTER = 40
SHARD_MICROSECONDS_PER_CHARACTER = 20


@dataclass(frozen=True)
class JobResources:
    megabytes: float
    minutes: float

    def get_mem_mb(self, attempt: int) -> int:
        return math.ceil(self.megabytes * 2 ** (attempt - 1))

    def get_runtime(self, attempt: int) -> int:
        return math.ceil((STARTUP_MINUTES + self.minutes) * 2 ** (attempt - 1))

    @property
    def group(self) -> str | None:
        return "short" if self.minutes < MAX_GROUPED_MINUTES else None


@cache
def estimate_chain_resources(tokens_path: Path, settings: ModelSettings) -> JobResources:
    """Estimate one chain's needs. `tokens_path` is missing only while a graph is drawn."""
    if not tokens_path.exists():
        return JobResources(BASE_MB, MAX_GROUPED_MINUTES)
    tokens, topic_count = Tokens.load(tokens_path), settings.topics or NONPARAMETRIC_TOPIC_COUNT
    count_bytes = BYTES_PER_COUNT * topic_count * (tokens.n_words + tokens.n_turns)
    sweep_count = count_planned_sweeps(tokens, settings)
    draw_bytes = 3 * (tokens.n_turns * sweep_count // (settings.lag or 1))
    memory_bytes = BYTES_PER_TOKEN * tokens.n_tokens + count_bytes + draw_bytes
    sweep_ns = tokens.n_tokens * (NANOSECONDS_PER_TOKEN + NANOSECONDS_PER_TOPIC * topic_count)
    return JobResources(BASE_MB + memory_bytes / 1e6, sweep_count * sweep_ns / 60e9)


def estimate_shard_resources(shard: Shard) -> JobResources:
    """Estimate the needs of the most demanding job on `shard`, other than its chains."""
    memory_bytes = (
        SHARD_BYTES_PER_TURN * shard.turn_count + SHARD_BYTES_PER_CHARACTER * shard.character_count
    )
    minutes = SHARD_MICROSECONDS_PER_CHARACTER * shard.character_count / 60e6
    return JobResources(SHARD_BASE_MB + memory_bytes / 1e6, minutes)
