"""Shift rates by the values of one attribute, and their pairwise differences."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr
from threadpoolctl import threadpool_limits

from sits.core.errors import InputError
from sits.posterior.pooling import Posterior
from sits.posterior.tendencies import INTERVAL_QUANTILES
from sits.regression.covariates import KEYS
from sits.regression.formula import validate_columns
from sits.regression.inference import estimate_over_draws, select_clusterings
from sits.regression.turn_draws import TurnDraws
from sits.regression.variables import mask_missing

MAX_GROUPS = 20
_SAMPLE_COUNT = 10_000


def compare_groups(
    posterior: Posterior, participants: pd.DataFrame, column: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Regress shifts on `column`, clustering by speaker and by conversation.

    Such a row has the scope "population". If a group has a single speaker or conversation, there
    is no such interval; its rows have the scope "sample" and treat the turns as independent.

    Parameters
    ----------
    posterior : Posterior
    participants : DataFrame
        From `build_participant_table`. An empty cell belongs to no group.
    column : str

    Returns
    -------
    rates : DataFrame
        A row per group, by descending tendency.
    differences : DataFrame
        A row per pair of groups.
    """
    validate_columns([column], participants.columns, "The comparison")
    draws = TurnDraws.from_posterior(posterior)
    data = draws.turns[[*KEYS, "shift_probability"]].merge(
        participants[KEYS].assign(group=mask_missing(participants[column])), on=KEYS, how="left"
    )
    data = data[draws.is_counted].dropna(subset="group")
    rates = data.groupby("group", as_index=False).agg(
        speakers=("speaker", "nunique"),
        counted_turns=("speaker", "size"),
        shifts=("shift_probability", "sum"),
        tendency=("shift_probability", "mean"),
    )
    rates = rates.sort_values("tendency", ascending=False, kind="stable", ignore_index=True)
    if len(rates) > MAX_GROUPS:
        raise InputError(f"'{column}' has {len(rates):,} values; the limit is {MAX_GROUPS} groups.")
    first, second = np.array(list(combinations(range(len(rates)), 2)), int).reshape(-1, 2).T
    identity = np.eye(len(rates))
    contrasts = np.vstack([identity, identity[first] - identity[second]])
    design = identity[pd.Index(rates["group"]).get_indexer(pd.Index(data["group"]))]
    shifts = draws.shifts[:, data.index]

    with threadpool_limits(1):  # Threaded sums differ in their last bits
        table = _estimate_for_sample(design, contrasts, shifts)
        if units := [unit for unit in KEYS if data[unit].nunique() > 1]:
            clusterings = list(select_clusterings(data, units).values())
            mean_outcome = data["shift_probability"].to_numpy()
            clustered = estimate_over_draws(design, contrasts, clusterings, mean_outcome, shifts)
            clustered["probability"] = stdtr(
                clustered["df"], clustered["estimate"] / clustered["std_error"]
            )
            # A group of one speaker stays a sample even if there are many conversations.
            is_replicated = np.abs(contrasts) @ (rates["speakers"] < 2) == 0
            table.update(clustered.assign(scope="population")[is_replicated].dropna())

    levels, pairs = table[: len(rates)], table[len(rates) :].reset_index(drop=True)
    rates = rates.assign(
        tendency_low=levels["low"].clip(0, rates["tendency"]),
        tendency_high=levels["high"].clip(rates["tendency"], 1),
        scope=levels["scope"],
    )
    names, tendency = rates["group"].to_numpy(), rates["tendency"].to_numpy()
    differences = {
        "a": names[first],
        "b": names[second],
        "difference": tendency[first] - tendency[second],
        "difference_low": pairs["low"].clip(lower=-1),
        "difference_high": pairs["high"].clip(upper=1),
        "probability": pairs["probability"],
        "different": (pairs["low"] > 0) | (pairs["high"] < 0),
        "scope": pairs["scope"],
    }
    return rates, pd.DataFrame(differences)


def _estimate_for_sample(design: NDArray, contrasts: NDArray, shifts: NDArray) -> pd.DataFrame:
    """Summarise the contrasts under each group's mixture of Beta posteriors (Jeffreys prior)."""
    counts = (shifts @ design)[np.arange(_SAMPLE_COUNT) % len(shifts)]
    rates = np.random.default_rng(0).beta(counts + 0.5, design.sum(axis=0) - counts + 0.5)
    samples = rates @ contrasts.T
    low, high = np.quantile(samples, INTERVAL_QUANTILES, axis=0)
    probability = (samples > 0).mean(axis=0)
    return pd.DataFrame({"low": low, "high": high, "probability": probability, "scope": "sample"})
