"""Sampling diagnostics.

Markov chains get R-hat and the effective sample size. Independent restarts are not meant to
converge, so they get the Monte Carlo error of their mean and the gap between their initialisations.
"""

from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.posterior.tendencies import Tendencies
from sits.samplers.registry import ModelSpec

MAX_RHAT = 1.05
MIN_ESS = 100
MAX_MONTE_CARLO_ERROR = 0.02  # Of a tendency
MAX_START_GAP = 0.08  # Of a tendency
MAX_SEGMENT_RATIO = 1.5  # Between the segment counts of the two initialisations


def build_diagnostic_table(
    spec: ModelSpec,
    draw_index: pd.DataFrame,
    traces: dict[str, NDArray],
    tendencies: Tendencies,
    speakers: list[str],
) -> pd.DataFrame:
    """Build the diagnostics of the segment count, the hyperparameters and the tendencies.

    Parameters
    ----------
    spec : ModelSpec
    draw_index : DataFrame
        From `build_draw_index`.
    traces : dict of arrays of shape (n_draws,)
    tendencies : Tendencies
    speakers : list of str

    Returns
    -------
    DataFrame
        A row per quantity; docs/estimates.md lists the columns.
    """
    varying = {name: trace for name, trace in traces.items() if np.ptp(trace) or name == "segments"}
    speaker_indices = np.flatnonzero(tendencies.turn_counts).tolist()
    rows = chain(
        varying.values(), (tendencies.compute_means([speaker]) for speaker in speaker_indices)
    )
    values = np.fromiter(
        rows, np.dtype((float, len(draw_index))), len(varying) + len(speaker_indices)
    )
    diagnose = _diagnose_restarts if spec.pools_restarts else _diagnose_chains
    return pd.DataFrame(
        {
            "quantity": [*varying] + ["tendency"] * len(speaker_indices),
            "speaker": [""] * len(varying) + [speakers[index] for index in speaker_indices],
            "mean": values.mean(axis=1),
            **diagnose(values, draw_index),
        }
    )


def _diagnose_restarts(values: NDArray, draw_index: pd.DataFrame) -> dict[str, NDArray]:
    keys = [draw_index[name] for name in ("start", "chain", "restart")]
    restarts = pd.DataFrame(values.T, copy=False).groupby(keys).mean()
    by_start = restarts.groupby(level="start")
    # The restarts are stratified by initialisation, so the gap is not part of the variance.
    variance = by_start.var().mul(by_start.size(), axis=0).sum(skipna=False) / len(restarts) ** 2
    few, many = by_start.mean().reindex(["few", "many"]).to_numpy()
    return {
        "mc_error": np.sqrt(variance.to_numpy()),
        "from_few": few,
        "from_many": many,
        "start_gap": many - few,
    }


def _diagnose_chains(values: NDArray, draw_index: pd.DataFrame) -> dict[str, NDArray]:
    by_chain = values.reshape(len(values), draw_index["chain"].max(), -1)
    _, chain_count, draw_count = by_chain.shape
    error, rhat, ess = np.full((3, len(values)), np.nan)
    if chain_count > 1:
        # From the chains' means, which are independent whether or not the chains have converged.
        error = by_chain.mean(axis=2).std(axis=1, ddof=1) / np.sqrt(chain_count)
    varying = np.ptp(values, axis=1) > 0
    if chain_count > 1 and draw_count >= 4 and varying.any():
        from arviz_stats.base import array_stats  # Imported lazily: it takes seconds

        with np.errstate(divide="ignore", invalid="ignore"):
            rhat[varying] = array_stats.rhat(by_chain[varying])
            ess[varying] = array_stats.ess(by_chain[varying])
    return {"mc_error": error, "rhat": rhat, "ess": ess}


def list_sampling_warnings(
    spec: ModelSpec, table: pd.DataFrame, ranked_speakers: pd.Series
) -> list[str]:
    """Return a message for each diagnostic that exceeds its threshold.

    Parameters
    ----------
    spec : ModelSpec
    table : DataFrame
        From `build_diagnostic_table`.
    ranked_speakers : Series of str
        Only these speakers' tendencies and the segment count are checked.
    """
    if spec.is_deterministic:
        return [
            "TextTiling gives one segmentation, so the intervals take its boundaries as certain."
        ]
    speakers = table[(table["quantity"] == "tendency") & table["speaker"].isin(ranked_speakers)]
    if spec.pools_restarts:
        return _list_restart_warnings(table, speakers)
    monitored = pd.concat([table[table["quantity"] == "segments"], speakers])
    if monitored["rhat"].isna().all():
        return [
            "Convergence could not be checked: that takes two or more chains of four or more "
            "draws, in which the shifts move."
        ]
    if monitored["rhat"].max() > MAX_RHAT:
        worst = monitored.iloc[monitored["rhat"].argmax()]
        quantity = (
            f"the tendency of {worst['speaker']}" if worst["speaker"] else "the segment count"
        )
        return [
            f"The chains disagree: R-hat is {worst['rhat']:.2f} for {quantity}, and should be "
            f"under {MAX_RHAT}. The figures average chains that have not converged, and "
            "depend on where those started and how long they ran."
        ]
    if monitored["ess"].min() < MIN_ESS:
        return [
            f"The effective sample size is as low as {monitored['ess'].min():.0f}, so the ends of "
            "the intervals are rough. Run more chains or more iterations."
        ]
    return []


def _list_restart_warnings(table: pd.DataFrame, speakers: pd.DataFrame) -> list[str]:
    if table[["mc_error", "start_gap"]].isna().any(axis=None):
        return ["There are too few restarts to tell how much they vary. Run more chains."]
    warnings = []
    few, many = table.set_index("quantity").loc[["segments"], ["from_few", "from_many"]].iloc[0]
    if max(few, many) > MAX_SEGMENT_RATIO * min(few, many):
        warnings.append(
            f"The restarts disagree on the number of segments: {few:,.0f} when they start from few "
            f"shifts, {many:,.0f} from many. More iterations may narrow that gap."
        )
    gaps = speakers["start_gap"].abs()
    if divergent_count := (gaps > MAX_START_GAP).sum():
        worst = speakers.iloc[gaps.argmax()]
        warnings.append(
            f"For {divergent_count:,} of the {len(speakers):,} ranked speakers the restarts "
            f"disagree by more than {MAX_START_GAP:.0%} of turns, most for {worst['speaker']}: "
            f"{worst['from_few']:.0%} when they start from few shifts, "
            f"{worst['from_many']:.0%} from many. The intervals "
            "include that gap; more iterations may narrow it."
        )
    if speakers["mc_error"].max() > MAX_MONTE_CARLO_ERROR:
        warnings.append(
            f"A tendency's Monte Carlo error is as large as {speakers['mc_error'].max():.3f}, so "
            "another seed would give other figures. Run more chains or restarts."
        )
    return warnings
