"""The index and the label-invariant scalar quantities of the pooled draws."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.posterior.tendencies import Tendencies
from sits.samplers.chain import Chain

MAX_ROWS = 250_000


def build_draw_index(chains: Sequence[Chain]) -> pd.DataFrame:
    """Return a row per pooled draw with its chain, restart, start and draw (1-based)."""
    sizes = [len(chain.shifts) for chain in chains]
    return pd.DataFrame(
        {
            "chain": np.repeat(np.arange(1, len(chains) + 1), sizes),
            "restart": np.concatenate([chain.restart for chain in chains]) + 1,
            "start": np.where(np.concatenate([chain.from_many for chain in chains]), "many", "few"),
            "draw": np.concatenate([np.arange(1, size + 1) for size in sizes]),
        }
    )


def concatenate_traces(chains: Sequence[Chain]) -> dict[str, NDArray]:
    """Return the segment count and the samplers' traces, each of shape (n_draws,)."""
    segments = np.array([np.count_nonzero(row) for chain in chains for row in chain.shifts])
    traces = {
        name: np.concatenate([chain.traces[name] for chain in chains]) for name in chains[0].traces
    }
    return {"segments": segments} | traces


def build_draw_table(
    draw_index: pd.DataFrame,
    traces: dict[str, NDArray],
    tendencies: Tendencies,
    speakers: list[str],
) -> pd.DataFrame:
    """Build the long-form table of draws, thinning each chain equally to fit MAX_ROWS.

    Parameters
    ----------
    draw_index : DataFrame
        From `build_draw_index`.
    traces : dict of arrays of shape (n_draws,)
    tendencies : Tendencies
    speakers : list of str

    Returns
    -------
    DataFrame
        The columns of `draw_index`, and quantity, speaker and value.
    """
    speaker_indices = np.flatnonzero(tendencies.turn_counts).tolist()
    by_chain = draw_index.groupby("chain").indices.values()
    max_draws = max(1, MAX_ROWS // ((len(traces) + len(speaker_indices)) * len(by_chain)))
    kept_draws = np.concatenate(
        [
            rows[np.linspace(0, len(rows) - 1, min(max_draws, len(rows)), dtype=int)]
            for rows in by_chain
        ]
    )
    values = [trace[kept_draws] for trace in traces.values()]
    values += [tendencies.sample([speaker], kept_draws) for speaker in speaker_indices]
    return (
        draw_index.iloc[np.repeat(kept_draws, len(values))]
        .reset_index(drop=True)
        .assign(
            quantity=([*traces] + ["tendency"] * len(speaker_indices)) * len(kept_draws),
            speaker=([""] * len(traces) + [speakers[index] for index in speaker_indices])
            * len(kept_draws),
            value=np.array(values, dtype=float).T.ravel(),
        )
    )
