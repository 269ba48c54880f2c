"""The samplers' input: flat arrays over the modelled turns of a corpus."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sits.io.arrays import load_arrays, save_arrays
from sits.shifts.lattice import Lattice

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)  # Hashed by identity, for use as a cache key
class Tokens:
    """The modelled turns. Every turn has at least one token, and every conversation one turn."""

    word: NDArray[np.int32]  # Per token: vocabulary index
    position: NDArray[np.int32]  # Per token: word offset in its conversation, with stop words
    turn_start: NDArray[np.int32]  # Shape (n_turns + 1,): offset of each turn's first token
    conversation_start: NDArray[np.int32]  # Shape (n_conversations + 1,): turn offsets
    speaker: NDArray[np.int32]  # Per turn: speaker index
    n_words: int
    n_speakers: int
    # The default model's input, which covers short turns too. Release 0.1.0 stored neither.
    row: NDArray[np.intp] | None = None  # Per turn: its index among all turns
    lattice: Lattice | None = None

    @property
    def n_tokens(self) -> int:
        return len(self.word)

    @property
    def n_turns(self) -> int:
        return len(self.speaker)

    @property
    def n_conversations(self) -> int:
        return len(self.conversation_start) - 1

    @property
    def is_first_turn(self) -> NDArray[np.bool_]:
        """True at each conversation's first turn, which always shifts and counts for no speaker."""
        is_first = np.zeros(self.n_turns, dtype=bool)
        is_first[self.conversation_start[:-1]] = True
        return is_first

    @property
    def turn_conversation(self) -> NDArray[np.int32]:
        """The conversation index of each turn."""
        return np.cumsum(self.is_first_turn, dtype=np.int32) - 1

    def project_shifts(self, shifts: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Move each shift on the last axis, which covers all turns, to the next modelled turn."""
        assert self.row is not None
        starts = np.append(0, self.row[:-1] + 1)
        return np.logical_or.reduceat(shifts[..., : self.row[-1] + 1], starts, axis=-1)

    def select_conversation(self, index: int) -> Tokens:
        """Return conversation `index` as a separate corpus with a reindexed vocabulary."""
        first, last = self.conversation_start[index : index + 2]
        span = slice(self.turn_start[first], self.turn_start[last])
        used, word = np.unique(self.word[span], return_inverse=True)
        return Tokens(
            word=word.astype(np.int32),
            position=self.position[span],
            turn_start=self.turn_start[first : last + 1] - span.start,
            conversation_start=np.array([0, last - first], dtype=np.int32),
            speaker=self.speaker[first:last],
            n_words=len(used),
            n_speakers=self.n_speakers,
        )

    def save(self, path: Path) -> None:
        """Write the arrays to the .npz file `path`, atomically."""
        arrays = _get_fields(self)
        if lattice := arrays.pop("lattice", None):
            arrays |= {f"lattice.{name}": array for name, array in _get_fields(lattice).items()}
        save_arrays(path, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Tokens:
        """Read the arrays at `path`; raise InputError if it is damaged or of another version."""
        arrays = load_arrays(path, FORMAT_VERSION)
        n_words, n_speakers = int(arrays.pop("n_words")), int(arrays.pop("n_speakers"))
        arrays.pop("evidence", None)  # The cue scores of release 0.1.0
        lattice = None
        if "lattice.log_odds" in arrays:
            lattice = Lattice(*(arrays.pop(f"lattice.{field.name}") for field in fields(Lattice)))
        return cls(**arrays, n_words=n_words, n_speakers=n_speakers, lattice=lattice)


def _get_fields(instance: Tokens | Lattice) -> dict[str, Any]:
    values = {field.name: getattr(instance, field.name) for field in fields(instance)}
    return {name: value for name, value in values.items() if value is not None}
