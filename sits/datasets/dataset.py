"""The result of loading a public corpus."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class PublicDataset:
    """A parsed corpus. Label tables may have a `series` column; a series shares its speakers."""

    utterances: pd.DataFrame  # Columns conversation, turn, speaker, text and optional ones
    speakers: pd.DataFrame  # The speaker sheet
    # Columns conversation, turn, score. A score of 1 is a boundary; an omitted turn scores 0.
    boundaries: pd.DataFrame | None = None
    influencers: pd.DataFrame | None = None  # Columns conversation, speaker


def build_speaker_sheet(utterances: pd.DataFrame) -> pd.DataFrame:
    """Return one row per speaker, with the role if `utterances` has that column."""
    sheet = utterances.reindex(columns=["speaker", "role"], fill_value="")
    return sheet.drop_duplicates("speaker").sort_values("speaker", ignore_index=True)


def build_boundary_frame(segment_starts: dict[str, set[int]]) -> pd.DataFrame:
    """Build `PublicDataset.boundaries` from each conversation's segment-initial turn numbers.

    A conversation without a boundary gets one row with score 0.
    """
    rows = [
        (conversation, turn, float(turn > 1))
        for conversation, starts in segment_starts.items()
        for turn in sorted(starts - {1}) or [1]
    ]
    return pd.DataFrame(rows, columns=["conversation", "turn", "score"])
