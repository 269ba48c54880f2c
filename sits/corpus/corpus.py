"""A prepared corpus, and its storage in a directory."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.corpus.settings import PrepareSettings
from sits.corpus.tokens import Tokens
from sits.io.atomic import write_text

FORMAT_VERSION = 1
NO_SHIFT_NOTE = "No shift can be found in"  # Starts a note that does not apply to the default model
_OPTIONAL_TABLES = ("utterances", "participants")


@dataclass(frozen=True, eq=False)
class Corpus:
    """The turns of a data set, with the token arrays and settings derived from them."""

    # One row per turn, grouped by conversation. Columns: conversation, turn, speaker, text, words
    # (total count), tokens (kept count), modelled, and where known start, end, id and reply_to.
    turns: pd.DataFrame
    tokens: Tokens
    vocabulary: list[str]  # Indexed by `tokens.word`
    speakers: list[str]  # Indexed by `tokens.speaker`: all speakers with a turn, sorted
    settings: PrepareSettings
    notes: list[str]  # Warnings from preprocessing
    # The timed utterances that make up `turns`, for agreement tagging; None if there are no times.
    utterances: pd.DataFrame | None = None
    # The input table's other columns, such as role, by conversation and speaker.
    participants: pd.DataFrame | None = None

    @property
    def n_tokens(self) -> int:
        return self.tokens.n_tokens

    @cached_property
    def modelled_rows(self) -> NDArray[np.intp]:
        """The row in `turns` of each modelled turn."""
        return np.flatnonzero(self.turns["modelled"])

    def __repr__(self) -> str:
        return (
            f"<Corpus: {self.turns['conversation'].nunique():,} conversations, "
            f"{len(self.speakers):,} speakers, {len(self.turns):,} turns "
            f"({self.tokens.n_turns:,} modelled), {self.n_tokens:,} tokens>"
        )

    def save(self, folder: Path | str) -> None:
        """Write corpus.json and tokens.npz, the only input of a sampler, to `folder`."""
        stored = {
            "format_version": FORMAT_VERSION,
            "settings": self.settings.model_dump(mode="json"),
            "notes": self.notes,
            "speakers": self.speakers,
            "vocabulary": self.vocabulary,
            "turns": {name: column.tolist() for name, column in self.turns.items()},
        }
        for name in _OPTIONAL_TABLES:
            if (table := getattr(self, name)) is not None:
                stored[name] = table.to_dict("list")
        write_text(Path(folder, "corpus.json"), json.dumps(stored))
        self.tokens.save(Path(folder, "tokens.npz"))

    @classmethod
    def load(cls, folder: Path | str) -> Corpus:
        """Read a saved corpus; raise InputError if it is missing, damaged or of another version."""
        path = Path(folder, "corpus.json")
        try:
            stored = json.loads(path.read_bytes())
            version = stored.pop("format_version")
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path}: missing or damaged. Prepare the corpus again.") from error
        if version != FORMAT_VERSION:
            raise InputError(
                f"{path}: format version {version}, but this sits reads version {FORMAT_VERSION}. "
                "Prepare the corpus again."
            )
        stored["turns"] = pd.DataFrame(stored["turns"])
        stored |= {name: pd.DataFrame(stored[name]) for name in _OPTIONAL_TABLES if name in stored}
        stored["settings"] = PrepareSettings(**stored["settings"])
        tokens = Tokens.load(Path(folder, "tokens.npz"))
        if tokens.row is None:  # Saved by release 0.1.0
            from sits.corpus.evidence import compute_lattice

            row = np.flatnonzero(stored["turns"]["modelled"])
            lattice = compute_lattice(stored["turns"], stored["settings"])
            tokens = replace(tokens, row=row, lattice=lattice)
        return cls(**stored, tokens=tokens)
