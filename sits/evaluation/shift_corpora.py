"""The labelled conversations that train and measure the shift model, and their fixed split."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sits.core.errors import InputError
from sits.core.paths import ROOT
from sits.datasets import catalogue
from sits.transcripts.turns import merge_into_turns

DEBATE_LABELS_PATH = ROOT / "resources" / "labels" / "debates_segments.csv"
TABLE_GENRES = ("ami", "optech", "tiage", "scose", "vcsum", "lex")  # shifts_NAME.csv.gz
# The public corpora of each genre that is labelled in DEBATE_LABELS_PATH.
SEGMENTED_DEBATES = {"debates": ["debates", "primaries"], "segments2008": ["debates2008"]}
# For a corpus without a split of its own: the parts, dealt in turn to its sorted conversations.
_SPLIT_CYCLES = {
    "optech": ["test", "train", "unused", "train", "validation", "train", "unused", "train"],
    "scose": ["train"],
    "lex": ["validation", "test"],
    "icsi": ["validation", "test"],
    "committees": ["train", "test"],
    "debates2008": ["test"],
    "segments2008": ["test"],
    "debates": ["train", "test", "train", "train", "validation", "train", "train"],
}
_SPLIT_NAMES = {
    "": "train",
    "training": "train",
    "development": "validation",
    "dev": "validation",
    "unseen": "test",
}


@dataclass(frozen=True)
class LabelledTurns:
    """Conversations with their topic shifts."""

    turns: pd.DataFrame  # conversation, turn, speaker, text, split; start and end where known
    shifts: pd.DataFrame  # conversation, turn, shift_offset

    def select(self, *splits: str) -> LabelledTurns:
        """Return the conversations of the parts `splits`: train, validation or test."""
        return self.select_conversations(
            self.turns["conversation"][self.turns["split"].isin(splits)]
        )

    def select_conversations(self, names: pd.Series | list[str]) -> LabelledTurns:
        """Return the conversations `names`."""
        turns, shifts = (
            table[table["conversation"].isin(names)].reset_index(drop=True)
            for table in (self.turns, self.shifts)
        )
        return LabelledTurns(turns, shifts)

    @property
    def boundaries(self) -> pd.DataFrame:
        """The reference for `score_turns`, which lists every conversation's first turn too."""
        first_turns = self.turns.drop_duplicates("conversation")
        return pd.concat([first_turns, self.shifts])[["conversation", "turn"]].drop_duplicates()


def load_genre(
    name: str, data_directory: Path, labelled_directory: Path, *, fine: bool = False
) -> LabelledTurns:
    """Load one genre.

    Parameters
    ----------
    name : str
        One of TABLE_GENRES or SEGMENTED_DEBATES, or icsi, committees or debates2008.
    data_directory : Path
        The downloaded public corpora.
    labelled_directory : Path
        The tables of TABLE_GENRES; docs/ensemble.md gives their format and sources.
    fine : bool
        For ami and debates: include the shifts between sub-topics.
    """
    if name in TABLE_GENRES:
        turns, shifts = _read_table(labelled_directory / f"shifts_{name}.csv.gz", fine)
    elif name in SEGMENTED_DEBATES:
        turns, shifts = _read_debates(SEGMENTED_DEBATES[name], data_directory, fine)
    else:
        dataset = catalogue.load(name, data_directory)
        assert dataset.boundaries is not None
        turns, shifts = merge_into_turns(dataset.utterances), dataset.boundaries
        shifts = shifts[(shifts["turn"] > 1) & (shifts.get("score", 1) == 1)].assign(shift_offset=0)
    if name in _SPLIT_CYCLES:
        index, cycle = pd.factorize(turns["conversation"], sort=True)[0], _SPLIT_CYCLES[name]
        turns["split"] = np.array(cycle)[index % len(cycle)]
    turns["split"] = turns["split"].replace(_SPLIT_NAMES)
    if name == "ami":  # A letter names one person within a series of four meetings
        turns["speaker"] = turns["conversation"].str[:6] + " " + turns["speaker"]
    elif name in ("tiage", "scose", "vcsum"):
        turns["speaker"] = turns["conversation"] + " " + turns["speaker"]
    turns = turns.filter(["conversation", "turn", "speaker", "text", "start", "end", "split"])
    return LabelledTurns(turns, shifts[["conversation", "turn", "shift_offset"]])


def read_debate_segments() -> pd.DataFrame:
    """Return the model-labelled segments that resources/labels/README.md describes.

    The added column has_new_code compares a segment with the one before it.
    """
    segments = pd.read_csv(DEBATE_LABELS_PATH, dtype={"conversation": str})
    return segments.assign(has_new_code=segments["code"].diff() != 0)


def _read_debates(
    names: list[str], data_directory: Path, fine: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    segments = read_debate_segments()
    segments = segments[segments["corpus"].isin(names)]
    corpora = [catalogue.load(name, data_directory) for name in names]
    turns = merge_into_turns(pd.concat([corpus.utterances for corpus in corpora]))
    turns = turns[turns["conversation"].isin(segments["conversation"])].reset_index(drop=True)
    kind = segments["kind"]
    is_main = (kind == "question") | ((kind == "pivot") & segments["has_new_code"])
    return turns, segments[(is_main | fine) & (segments["turn"] > 1)]


def _read_table(path: Path, fine: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not path.is_file():
        raise InputError(f"{path}: missing. docs/ensemble.md describes the labelled tables.")
    turns = pd.read_csv(path, dtype=str, keep_default_na=False)
    turns = turns.astype(dict.fromkeys(turns.columns.intersection(["start", "end"]), float))
    turns["turn"] = turns.groupby("conversation").cumcount() + 1
    offsets = turns["fine_shift_offsets" if fine else "shift_offsets"]
    shifts = turns.assign(shift_offset=offsets.str.split(";"))[offsets != ""]
    return turns, shifts.explode("shift_offset").astype({"shift_offset": int})
