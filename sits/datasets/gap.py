"""The Group Affect and Performance corpus: small groups that rank items for winter survival."""

from pathlib import Path

import pandas as pd

from sits.datasets.dataset import PublicDataset, build_speaker_sheet
from sits.datasets.sources import Source
from sits.tables.grid import read_table
from sits.transcripts.turns import number_turns

_NOISE_MARKERS = r"(?i)[$%#]|\[unclear\]"  # laughter, coughs, other noises


def load_gap(directory: Path) -> PublicDataset:
    """Load GAP. An influencer is the member whose ranking is closest to the group's (AII)."""
    source = Source.from_name("gap")
    # One file is in Windows-1252, and the others are ASCII.
    records = pd.concat(
        [
            pd.read_csv(path, sep="\t", encoding="cp1252")
            for path in source.list_files(directory, "*.txt")
        ],
        ignore_index=True,
    )
    utterances = _parse_member_labels(records["Participant"]).assign(
        text=records["Sentence"]
        .fillna("")
        .str.replace(_NOISE_MARKERS, " ", regex=True)
        .str.strip(),
        start=pd.to_timedelta("00:" + records["Start"]).dt.total_seconds(),
        end=pd.to_timedelta("00:" + records["End"]).dt.total_seconds(),
    )
    utterances = number_turns(utterances.sort_values(["conversation", "start"], ignore_index=True))

    scores = read_table(source.list_files(directory, "*.xlsx")[0])
    members, distance = _parse_member_labels(scores["Group Member"]), scores["AII"].astype(float)
    closest = distance == distance.groupby(members["conversation"]).transform("min")
    influencers = members[closest].reset_index(drop=True)
    return PublicDataset(utterances, build_speaker_sheet(utterances), influencers=influencers)


def _parse_member_labels(labels: pd.Series) -> pd.DataFrame:
    """Parse labels such as `1.Pink.7` (group 1, person Pink, utterance 7)."""
    parts = labels.str.split(".")
    group = "group" + parts.str[0].str.zfill(2)
    return pd.DataFrame({"conversation": group, "speaker": group + " " + parts.str[1]})
