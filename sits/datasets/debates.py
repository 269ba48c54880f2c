"""The US debates: presidential ones of 1960-2016, the 2012 primaries, and the authors' corpus."""

from pathlib import Path

import pandas as pd

from sits.core.paths import get_resource_path
from sits.datasets.dataset import PublicDataset
from sits.datasets.sources import Source
from sits.datasets.topic_codes import compute_reference_scores
from sits.tables import read_csv
from sits.transcripts.reading import Reading, read_transcripts
from sits.transcripts.settings import ReadSettings
from sits.transcripts.turns import number_turns

_SECOND_HALVES = {"17_1992": "16_1992", "21_1992": "20_1992"}
# Transcription errors, by (file, line).
_DUPLICATE_LINES = [("36_2008.txt", 2)]
_MISLABELLED = {("34_2008.txt", 116): "Biden"}  # Labelled PALIN, but says "Barack and I"
_QUESTIONER_ROLES = ["moderator", "audience"]
# Document numbers are in chronological order, except for this pair.
_OUT_OF_ORDER = {"96659": "96660", "96660": "96659"}


def load_presidential(directory: Path, pattern: str = "*.txt") -> PublicDataset:
    """Load the presidential and vice-presidential debates whose file names match `pattern`."""
    reading = _read_debates(Source.from_name("debates").list_files(directory, pattern), "debates")
    utterances = reading.utterances
    locations = pd.MultiIndex.from_frame(utterances[["file", "line"]])
    for location, speaker in _MISLABELLED.items():
        utterances.loc[locations.isin([location]), "speaker"] = speaker
    utterances = utterances[~locations.isin(_DUPLICATE_LINES)].replace(
        {"conversation": _SECOND_HALVES}
    )
    return PublicDataset(number_turns(utterances), reading.speakers)


def read_line_codes(utterances: pd.DataFrame) -> pd.DataFrame:
    """Return one of the 2008 debates' `utterances` per line, with its model-labelled `codes`."""
    codes = read_csv(get_resource_path("labels", "debates2008_topics.csv"), text=["codes"])
    # If a line has a second speaker label, its codes are assigned to the longer part.
    longest_first = utterances.sort_values("text", key=lambda text: -text.str.len(), kind="stable")
    return longest_first.drop_duplicates(["file", "line"]).merge(codes, on=["file", "line"])


def load_2008(directory: Path) -> PublicDataset:
    """Load the 2008 debates, with reference boundaries from model-labelled topic codes."""
    debates = load_presidential(directory, "*_2008.txt")
    utterances, sheet = debates.utterances, debates.speakers
    lines = read_line_codes(utterances)
    turns = (
        lines.groupby(["conversation", "turn", "speaker"]).agg({"codes": " ".join}).reset_index()
    )
    is_question = turns["speaker"].isin(sheet["speaker"][sheet["role"].isin(_QUESTIONER_ROLES)])
    boundaries = compute_reference_scores(
        turns.assign(type=is_question.map({True: "Q", False: "R"}))
    )
    return PublicDataset(utterances, sheet, boundaries)


def load_primaries(directory: Path) -> PublicDataset:
    """Load the 2012 Republican primary debates in chronological order."""
    reading = _read_debates(Source.from_name("primaries").list_files(directory), "primaries")
    utterances = reading.utterances.sort_values(
        "conversation",
        key=lambda name: name.replace(_OUT_OF_ORDER),
        kind="stable",
        ignore_index=True,
    )
    return PublicDataset(utterances, reading.speakers)


def load_authors(directory: Path) -> PublicDataset:
    """Load the 2008 debates as Nguyen et al. preprocessed them: tokenised, without stop words."""
    reading = read_transcripts(Source.from_name("sits2008").list_files(directory))
    return PublicDataset(reading.utterances, reading.speakers)


def _read_debates(paths: list[Path], sheet: str) -> Reading:
    return read_transcripts(
        paths, ReadSettings(speakers=get_resource_path("speakers", f"{sheet}.csv"))
    )
