"""A sample of the turn-level draws, as arrays and as a tidy table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.issues.moves import select_draws
from sits.posterior.pooling import Posterior

MAX_DRAWS = 50
MAX_ROWS = 1_000_000  # Of the tidy table, unless that would leave fewer than MIN_DRAWS
MIN_DRAWS = 5
TURN_KEYS = ["conversation", "turn"]


@dataclass(frozen=True, eq=False)
class TurnDraws:
    """The input of a regression. A posterior and a result directory give the same one."""

    turns: pd.DataFrame  # Every turn, as in `Posterior.turns`
    is_counted: NDArray[np.bool_]  # Per turn: whether the model lets it shift
    shifts: NDArray[np.bool_]  # (draw, turn)

    @classmethod
    def from_posterior(cls, posterior: Posterior) -> Self:
        """Sample at most MAX_DRAWS of the draws of `posterior`."""
        row_limit = MAX_ROWS // max(1, int(posterior.is_counted.sum()))
        draws = select_draws(len(posterior.turn_shifts), min(max(row_limit, MIN_DRAWS), MAX_DRAWS))
        return cls(posterior.turns, posterior.is_counted, posterior.turn_shifts[draws])

    @classmethod
    def from_table(cls, turns: pd.DataFrame, table: pd.DataFrame) -> Self:
        """Invert `to_table`, given the `turns` of the same analysis."""
        rows = find_turn_rows(turns, table)
        if (rows < 0).any():
            raise InputError("turn_draws.csv does not match turns.csv. Run the analysis again.")
        draw, draws = pd.factorize(table["draw"], sort=True)
        shifts = np.zeros((len(draws), len(turns)), dtype=bool)
        shifts[draw, rows] = table["shift"]
        return cls(turns, np.bincount(rows, minlength=len(turns)) > 0, shifts)

    def to_table(self) -> pd.DataFrame:
        """Return a row per draw and counted turn: conversation, turn, speaker, draw and shift."""
        return pd.concat(self.iterate_tables(), ignore_index=True)

    def iterate_tables(self) -> Iterator[pd.DataFrame]:
        """Yield the rows of `to_table`, a draw at a time."""
        counted = self.turns.loc[self.is_counted, [*TURN_KEYS, "speaker"]]
        for draw, shifts in enumerate(self.shifts, 1):
            yield counted.assign(draw=draw, shift=shifts[self.is_counted].astype(np.int8))


def build_turn_draws(posterior: Posterior) -> pd.DataFrame:
    """Return the tidy table of the turn-level draws of `posterior`."""
    return TurnDraws.from_posterior(posterior).to_table()


def find_turn_rows(turns: pd.DataFrame, table: pd.DataFrame) -> NDArray[np.intp]:
    """Return the row in `turns` of each row of `table`, by conversation and turn, or else -1."""
    index = pd.MultiIndex.from_frame(turns[TURN_KEYS])
    return np.asarray(index.get_indexer(pd.MultiIndex.from_frame(table[TURN_KEYS])))
