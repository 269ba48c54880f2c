"""QMSum's AMI meetings and committee sittings, with their topic spans."""

import hashlib
import json
import re
from pathlib import Path

import pandas as pd

from sits.datasets.dataset import PublicDataset, build_boundary_frame, build_speaker_sheet
from sits.datasets.sources import Source
from sits.transcripts.turns import number_turns

LEADER_ROLE = "Project Manager"
_MARKERS = re.compile(r"\{\w+\}|\[[^]]*\]")
# As in "The Chair (Hon. Ann Lee (Riding, Party))".
_OFFICE = re.compile(r"(The [^(]*Chair) \((.+)\)")


def load_ami(directory: Path) -> PublicDataset:
    """Load AMI. Each speaker is named by the series and a letter that is independent of role."""
    utterances, boundaries = read_sittings(Source.from_name("ami").list_files(directory))
    utterances["role"] = utterances["speaker"]
    utterances["series"] = utterances["conversation"].str[:-1]
    for series, meetings in utterances.groupby("series"):
        shuffled = sorted(set(meetings["role"]), key=lambda role: _hash_text(f"{series} {role}"))
        names = {role: f"{series} {'ABCD'[index]}" for index, role in enumerate(shuffled)}
        utterances.loc[meetings.index, "speaker"] = meetings["role"].map(names)
    leaders = utterances.loc[
        utterances["role"] == LEADER_ROLE, ["conversation", "speaker", "series"]
    ]
    return PublicDataset(
        utterances.drop(columns=["role", "series"]),
        build_speaker_sheet(utterances),
        boundaries.assign(series=boundaries["conversation"].str[:-1]),
        leaders.drop_duplicates(ignore_index=True),
    )


def load_committees(directory: Path) -> PublicDataset:
    """Load the Welsh and Canadian committee sittings."""
    utterances, boundaries = read_sittings(Source.from_name("committees").list_files(directory))
    return PublicDataset(utterances, build_speaker_sheet(utterances), boundaries)


def _hash_text(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def read_sittings(paths: list[Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Parse QMSum's JSON files.

    Parameters
    ----------
    paths : list of Path
        One file per conversation, which is named by the file's stem.

    Returns
    -------
    utterances : DataFrame
        Columns conversation, turn, speaker and text.
    boundaries : DataFrame
        One boundary at each turn in which a topic span starts.
    """
    frames, segment_starts = [], {}
    for path in paths:
        sitting = json.loads(path.read_text(encoding="utf-8"))
        entries = sitting["meeting_transcripts"]
        columns = {
            "conversation": path.stem,
            "speaker": _normalise_speaker_names([entry["speaker"] for entry in entries]),
            "text": [" ".join(_MARKERS.sub(" ", entry["content"]).split()) for entry in entries],
        }
        frames.append(number_turns(pd.DataFrame(columns)))
        spans = [span for topic in sitting["topic_list"] for span in topic["relevant_text_span"]]
        segment_starts[path.stem] = set(frames[-1]["turn"].iloc[[int(span[0]) for span in spans]])
    return pd.concat(frames, ignore_index=True), build_boundary_frame(segment_starts)


def _normalise_speaker_names(labels: list[str]) -> list[str]:
    """Strip ridings and job titles, and replace an office with its most recently named holder."""
    holders: dict[str, str] = {}
    names = []
    for label in labels:
        if office := _OFFICE.fullmatch(label):
            holders[office[1]] = office[2]
        name = label.partition(" (")[0].replace("The Honourable", "Hon.")
        names.append(holders.get(name, name).partition(" (")[0])
    return names
