"""Mutation fuzzer for the transcript parsers.

    python benchmarks/fuzz_readers.py SEED_DIRECTORY OUTPUT_DIRECTORY --seconds 600

Each subdirectory of SEED_DIRECTORY has sample files for one parser, and gets one process. An input
that raises anything but `InputError`, or exceeds the CPU timeout, is saved in OUTPUT_DIRECTORY.
"""

import argparse
import io
import json
import multiprocessing
import random
import signal
import tempfile
import time
import traceback
import zipfile
from pathlib import Path
from typing import Any

from sits.core.errors import InputError
from sits.transcripts.collection import parse_files
from sits.transcripts.reading import read_transcripts
from sits.transcripts.settings import ReadSettings

CPU_TIMEOUT_SECONDS = 3
TOKENS = [*"\n\t\f :.,;()[]<>{}\\\"'-#*|/@0", "\n\n", "١", "²", "é", "\u200e", "\xad", "9" * 30]
TOKENS += ["-->", "1e999", "MR. ", "Q. ", "0:01", "Page 1", "(?)", "\\u-1", "\\ud83d", "the "]
JSON_VALUES = [None, True, -1, 1e308, 10**400, "", "a b", "1:00", [], {}, [[]], [{}], {"name": []}]


class CpuTimeout(BaseException):
    """Not an `Exception`, so that no parser's error handling catches it."""


def raise_timeout(*_: object) -> None:
    raise CpuTimeout


def mutate_bytes(rng: random.Random, data: bytes) -> bytes:
    for _ in range(rng.randint(1, 5)):
        start, other = (rng.randint(0, len(data)) for _ in range(2))
        fragment = rng.choice(
            [b"", rng.choice(TOKENS).encode(), data[other : other + rng.randint(1, 60)]]
        )
        repeat_count = rng.choice([1] * 40 + [3, 30, 3000])
        data = data[:start] + fragment * repeat_count + data[start + rng.choice([0, 0, 1, 5, 60]) :]
    return data


def mutate_json(rng: random.Random, value: Any) -> Any:
    if rng.random() < 0.02:
        return rng.choice(JSON_VALUES)
    if isinstance(value, dict):
        return {key: mutate_json(rng, item) for key, item in value.items() if rng.random() > 0.02}
    return [mutate_json(rng, item) for item in value] if isinstance(value, list) else value


def mutate_file(rng: random.Random, suffix: str, data: bytes) -> bytes:
    if suffix == ".json" and rng.random() < 0.7:
        return json.dumps(mutate_json(rng, json.loads(data))).encode()
    if not data.startswith(b"PK") or rng.random() < 0.1:
        return mutate_bytes(rng, data)
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(buffer := io.BytesIO(), "w") as target,
    ):
        for name in source.namelist():
            is_body = name.endswith(("document.xml", "content.xml", "sheet1.xml", ".txt"))
            target.writestr(
                name, mutate_bytes(rng, source.read(name)) if is_body else source.read(name)
            )
    return buffer.getvalue()


def fuzz_parser(seed_directory: Path, output_directory: Path, seconds: float, seed: int) -> None:
    rng = random.Random(seed)
    samples = [(path.suffix, path.read_bytes()) for path in sorted(seed_directory.iterdir())]
    signal.signal(signal.SIGVTALRM, raise_timeout)
    deadline, execution_count, failures = time.monotonic() + seconds, 0, set()
    with tempfile.TemporaryDirectory() as directory:
        while time.monotonic() < deadline:
            suffix, data = rng.choice(samples)
            path = Path(directory, f"input{suffix}")
            path.write_bytes(mutate_file(rng, suffix, data))
            execution_count += 1
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_TIMEOUT_SECONDS)
            try:
                (parse_files if execution_count % 25 else read_transcripts)(path, ReadSettings())
            except InputError:
                pass
            except (Exception, CpuTimeout) as error:
                frames = [
                    f for f in traceback.extract_tb(error.__traceback__) if "sits" in f.filename
                ]
                key = f"{type(error).__name__}-{Path(frames[-1].filename).stem}-{frames[-1].lineno}"
                if key not in failures:
                    failures.add(key)
                    (output_directory / f"{key}{suffix}").write_bytes(path.read_bytes())
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    cpu_seconds = time.process_time()
    print(
        f"{seed_directory.name}: {execution_count} inputs, {cpu_seconds:.0f} CPU s, "
        f"{sorted(failures)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed_directory", type=Path)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    context = multiprocessing.get_context("fork")
    for directory in sorted(arguments.seed_directory.iterdir()):
        options = (directory, arguments.output_directory, arguments.seconds, arguments.seed)
        context.Process(target=fuzz_parser, args=options).start()


if __name__ == "__main__":
    main()
