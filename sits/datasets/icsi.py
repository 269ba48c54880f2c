"""The ICSI meetings: MRDA's utterances and dialogue acts, and Galley et al.'s segments."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from sits.datasets.dataset import PublicDataset, build_boundary_frame, build_speaker_sheet
from sits.datasets.sources import Source
from sits.transcripts.turns import number_turns

DROPPED_SEGMENTS = {"cut", "digits"}  # as in Eisenstein and Barzilay 2008
# Placeholders for untranscribed speech, and the separator between two dialogue acts.
_MARKERS = re.compile(r"DIGIT_TASK|BLEEPED|[@|]+")
_COLUMNS = ["conversation", "speaker", "text", "start", "end", "id", "word_times", "act", "pairs"]


def load_whole(directory: Path) -> PublicDataset:
    """Load all 75 meetings in full. The `split` column is train, val or test."""
    utterances = number_turns(pd.concat(_read_meetings(directory), ignore_index=True))
    return PublicDataset(utterances, build_speaker_sheet(utterances))


def load_segmented(directory: Path, include_unsegmented: bool = False) -> PublicDataset:
    """Load the 25 segmented meetings, excluding DROPPED_SEGMENTS, and optionally the other 50."""
    segments = {
        path.stem: _read_segments(path)
        for path in Source.from_name("icsi_segments").list_files(directory)
    }
    meetings, segment_starts = [], {}
    for meeting in _read_meetings(directory, None if include_unsegmented else set(segments)):
        name = meeting["conversation"].iloc[0]
        if name in segments:
            meeting, segment_starts[name] = _apply_segments(meeting, *segments[name])
        meetings.append(meeting)
    utterances = number_turns(pd.concat(meetings, ignore_index=True))
    return PublicDataset(
        utterances, build_speaker_sheet(utterances), build_boundary_frame(segment_starts)
    )


def _read_meetings(directory: Path, names: set[str] | None = None) -> list[pd.DataFrame]:
    source = Source.from_name("mrda")
    split = {
        name: path.stem.removesuffix("_split")
        for path in source.list_files(directory, "*_split.txt")
        for name in path.read_text(encoding="ascii").split()
    }
    files = zip(
        source.list_files(directory, "*.dadb"), source.list_files(directory, "*.trans"), strict=True
    )
    return [
        _read_meeting(database, transcript).assign(split=split[database.stem])
        for database, transcript in files
        if names is None or database.stem in names
    ]


def _read_meeting(database: Path, transcript: Path) -> pd.DataFrame:
    rows = []
    lines = (path.read_text(encoding="ascii").splitlines() for path in (database, transcript))
    for record, punctuated in zip(*lines, strict=True):
        start, end, key, _, words, act, _, speaker, _, pairs = record.split(",")[:10]
        text = " ".join(_MARKERS.sub(" ", punctuated.split(",")[1]).replace("==", "--").split())
        timing = (float(start), float(end), key, _parse_word_times(words))
        rows.append((database.stem, speaker, text, *timing, act, pairs))
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values("start", kind="stable")


def _parse_word_times(field: str) -> list[tuple[float, float]]:
    """Return (start, end) for each word that is aligned to the recording."""
    parts = (word.split("+", 2) for word in field.split("|") if word and "XXXX" not in word)
    return [(float(start), float(end)) for start, end, _ in parts]


def _read_segments(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return each segment's start time, and whether it is kept."""
    lines = [line.split() for line in path.read_text(encoding="ascii").splitlines() if line.strip()]
    kept = [DROPPED_SEGMENTS.isdisjoint(line) for line in lines]
    return np.array([float(line[0]) for line in lines]), np.array(kept)


def _apply_segments(
    meeting: pd.DataFrame, starts: np.ndarray, kept: np.ndarray
) -> tuple[pd.DataFrame, set[int]]:
    """Return the kept segments' utterances, and the turn that starts nearest to each boundary."""
    segment = np.searchsorted(starts[1:], meeting["start"], side="right")
    meeting = meeting[kept[segment]].reset_index(drop=True)
    turn_start = number_turns(meeting).groupby("turn")["start"].first()
    return meeting, {int((turn_start - time).abs().idxmin()) for time in starts[kept][1:]}
