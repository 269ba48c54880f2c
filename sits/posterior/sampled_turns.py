"""The turns that the columns of a chain's draws stand for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.corpus.corpus import Corpus


@dataclass(frozen=True)
class SampledTurns:
    """All turns for the default model, and the modelled turns for the others."""

    rows: NDArray[np.intp]  # Per sampled turn: its row in `Corpus.turns`
    speaker: NDArray[np.integer]  # Per sampled turn: its index in `Corpus.speakers`
    is_first: NDArray[np.bool_]  # True at a conversation's first, which counts for no speaker

    @classmethod
    def from_corpus(cls, corpus: Corpus, *, all_turns: bool) -> SampledTurns:
        if not all_turns:
            return cls(corpus.modelled_rows, corpus.tokens.speaker, corpus.tokens.is_first_turn)
        speaker = pd.Index(corpus.speakers).get_indexer(pd.Index(corpus.turns["speaker"]))
        is_first = ~corpus.turns["conversation"].duplicated().to_numpy()
        return cls(np.arange(len(speaker)), speaker, is_first)
