"""Copy one shard's conversations out of a corpus, without loading the others."""

import json
from pathlib import Path

from pyarrow import Table, array, compute, parquet

from sits.analysis.roles import select_roles
from sits.pipeline.artifacts import load_participants, load_source, save_transcripts
from sits.pipeline.shard_plan import SIZES

BUFFER_BYTES = 1 << 20


def run(
    output_directory: Path, utterances: Path, metadata: Path, conversations: tuple[int, int, int]
) -> None:
    """`conversations` is the start, stop and step of their indices."""
    sizes = json.loads(utterances.with_name(SIZES).read_bytes())
    names = sizes["conversation"][slice(*conversations)]
    with parquet.ParquetFile(utterances, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
        batches = [
            batch.filter(compute.is_in(batch["conversation"], array(names)))
            for batch in file.iter_batches(use_threads=False)
        ]
    # A speaker's role is resolved over the whole corpus, so that all shards agree on it.
    participants = load_participants(metadata)
    roles = select_roles(participants)
    participants = participants[participants["conversation"].isin(names)][
        ["conversation", "speaker"]
    ]
    if roles is not None:
        participants = participants.merge(roles, how="left").fillna("")
    save_transcripts(
        output_directory,
        Table.from_batches(batches).to_pandas(),
        {"former_names": load_source(metadata).get("former_names")},
        {"participants": participants},
    )
