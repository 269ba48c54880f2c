"""The rows of the influence table, and sums and shares over them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Floats = NDArray[np.float64]


class Participants:
    """One row per conversation and speaker of `turns`, in order of first appearance."""

    def __init__(self, turns: pd.DataFrame) -> None:
        grouped = turns.groupby(["conversation", "speaker"], sort=False, observed=True)
        self.index = grouped.size().index
        self.turn_rows = grouped.ngroup().to_numpy()
        self.conversations = pd.factorize(self.index.get_level_values(0))[0]
        self.equal_shares = 1 / np.bincount(self.conversations)[self.conversations]

    def sum_turns(self, values: NDArray | None = None) -> Floats:
        """Return per row the sum of the per-turn `values`, or the number of turns."""
        return np.bincount(self.turn_rows, values, len(self.index)).astype(float)

    def sum_conversations(self, totals: Floats) -> Floats:
        """Return per row the sum of `totals` over the rows of its conversation."""
        return np.bincount(self.conversations, totals)[self.conversations]

    def compute_shares(self, totals: Floats) -> Floats:
        """Divide `totals` by their conversation's sum; equal shares where that is zero."""
        sums = self.sum_conversations(totals)
        return np.divide(totals, sums, out=self.equal_shares.copy(), where=sums > 0)
