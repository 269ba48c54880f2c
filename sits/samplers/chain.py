"""The output of one chain job, and its .npz file format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sits.io.arrays import load_arrays, save_arrays
from sits.samplers.settings import ModelSettings

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Chain:
    """The kept draws of a Markov chain or, for `ensemble`, of several independent restarts."""

    settings: ModelSettings
    seed: int
    index: int
    shifts: NDArray[np.bool_]  # Shape (n_draws, n_turns); True at every conversation's first turn
    restart: NDArray[np.int32]  # Per draw: index of its restart within this chain
    from_many: NDArray[np.bool_]  # Per draw: whether its restart was initialised with many shifts
    traces: dict[str, NDArray[np.float64]]  # Per draw: hyperparameters and topic count, by name
    # Shape (n_topics, n_words): mean counts over the last restart's draws. Empty if the
    # conversations share no topics.
    topic_words: NDArray[np.float32]
    covers_all_turns: bool = False  # Whether `shifts` has a column for short turns too

    def save(self, path: Path) -> None:
        """Write the chain to the .npz file `path`, atomically."""
        arrays = {
            "settings": self.settings.model_dump_json(exclude_none=True),
            "seed": str(self.seed),
            "index": self.index,
            "n_turns": self.shifts.shape[1],
            "shifts": np.packbits(self.shifts, axis=1),
            "restart": self.restart,
            "from_many": self.from_many,
            "topic_words": self.topic_words,
            "covers_all_turns": self.covers_all_turns,
        }
        traces = {f"trace_{name}": trace for name, trace in self.traces.items()}
        save_arrays(path, FORMAT_VERSION, arrays | traces)

    @classmethod
    def load(cls, path: Path) -> Chain:
        """Read the chain at `path`; raise InputError if it is damaged or of another version."""
        arrays = load_arrays(path, FORMAT_VERSION)
        return cls(
            settings=ModelSettings.model_validate_json(str(arrays["settings"])),
            seed=int(str(arrays["seed"])),
            index=int(arrays["index"]),
            shifts=np.unpackbits(arrays["shifts"], axis=1, count=int(arrays["n_turns"])).view(bool),
            restart=arrays["restart"],
            from_many=arrays["from_many"],
            traces={
                name.removeprefix("trace_"): trace
                for name, trace in arrays.items()
                if name.startswith("trace_")
            },
            topic_words=arrays["topic_words"],
            covers_all_turns=bool(arrays.get("covers_all_turns", False)),
        )
