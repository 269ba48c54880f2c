"""What sharding costs in accuracy, and what it saves in memory.

python benchmarks/shards.py accuracy DATA_DIRECTORY LABELLED_DIRECTORY [GENRE...] [--shards 4]
python benchmarks/shards.py memory [--shard-turns 8000] [--turns 16000 64000]

Both run `sits analyze` with and without shards. `accuracy` uses each corpus whole, the shift
model's training part included, to get the largest shards. `memory` uses simulated text, and as
many draws as the default model keeps on a large corpus from a sixth of the sweeps.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from stages import run_in_process, write_transcripts

from sits.evaluation.bootstrap import bootstrap_mean
from sits.evaluation.segmentation import Reference, score_turns
from sits.evaluation.shift_corpora import load_genre
from sits.pipeline.job_client import ADDRESS_VARIABLE
from sits.pipeline.launch import WORKDIR
from sits.pipeline.workdir import read_statuses
from sits.report.formats import format_markdown_table

SHORT_RUN = {"iterations": 20, "burn_in": 0, "lag": 1, "restarts": 1}


def run_analysis(transcripts: Path, config: dict, **environment: str) -> Path:
    """Analyse `transcripts` on one core, and return the new output directory beside them."""
    output_directory = Path(tempfile.mkdtemp(dir=transcripts.parent))
    config_path = output_directory.with_suffix(".yaml")
    config_path.write_text(json.dumps(config))
    options = ["--config", config_path, "--out", output_directory, "--cores", "1"]
    command = [sys.executable, "-P", "-m", "sits", "analyze", transcripts, *options]
    subprocess.run(command, env=os.environ | environment, stdout=subprocess.DEVNULL, check=True)
    return output_directory


def measure_accuracy(directory: Path, arguments: argparse.Namespace) -> pd.DataFrame:
    rows = []
    for name in arguments.genres:
        genre = load_genre(name, arguments.data_directory, arguments.labelled_directory)
        path = directory / f"{name}.csv"
        genre.turns.drop(columns="split").to_csv(path, index=False)
        config = {"agreement": False, "subgroups": False, "chains": arguments.chains}
        for shard_count in 1, arguments.shards:
            shard_turns = -(-len(genre.turns) // shard_count)
            results = run_analysis(path, config | {"shard_turns": shard_turns})
            turns = pd.read_parquet(results / "turns.parquet")
            if turns["turn"].tolist() != genre.turns["turn"].tolist():
                sys.exit(f"{name}: the turns as read differ from the labelled turns.")
            scores = score_turns(turns, genre.boundaries).set_index("method").loc["model"]
            shards = json.loads((results / "provenance.json").read_bytes()).get("shards", 1)
            row = {"genre": name, "turns": len(turns), "shards": shards}
            row |= {"AP": scores["average_precision"], "Pk": scores["pk"]}
            pk = Reference(turns, genre.boundaries).score(turns["boundary"].to_numpy(bool))["pk"]
            if shard_count == 1:
                unsharded_pk = pk
            else:  # Paired, over conversations
                cost = bootstrap_mean(pk - unsharded_pk)
                row |= {"Pk cost, low": cost.low, "Pk cost, high": cost.high}
            rows.append(row)
    return pd.DataFrame(rows)


def measure_memory(directory: Path, arguments: argparse.Namespace) -> pd.DataFrame:
    """Return the peak MB of each command's largest job. As on a cluster, jobs share no server."""
    columns = {}
    for turn_count in arguments.turns:
        (study := directory / str(turn_count)).mkdir()
        run_in_process(write_transcripts, study, turn_count // 200, 200, turn_count // 80)
        for label, shard_turns in {"sharded": arguments.shard_turns, "whole": turn_count}.items():
            config = {"shard_turns": shard_turns, "runs": [SHORT_RUN]}
            results = run_analysis(study / "transcripts", config, **{ADDRESS_VARIABLE: ""})
            jobs = pd.DataFrame(read_statuses(results / WORKDIR))
            columns[f"{turn_count:,} turns, {label}"] = jobs.groupby("command")["peak_mb"].max()
    return pd.DataFrame(columns).reset_index(names="command")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    accuracy = commands.add_parser("accuracy")
    accuracy.add_argument("data_directory", type=Path)
    accuracy.add_argument("labelled_directory", type=Path)
    accuracy.add_argument("genres", nargs="*", default=["ami", "lex"])
    accuracy.add_argument("--shards", type=int, default=4)
    accuracy.add_argument("--chains", type=int, default=4)
    accuracy.set_defaults(measure=measure_accuracy, digits=3)
    memory = commands.add_parser("memory")
    memory.add_argument("--shard-turns", type=int, default=8000)
    memory.add_argument("--turns", type=int, nargs="+", default=[16_000, 64_000])
    memory.set_defaults(measure=measure_memory, digits=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        table = arguments.measure(Path(directory), arguments)
    print(format_markdown_table(table, arguments.digits))


if __name__ == "__main__":
    main()
