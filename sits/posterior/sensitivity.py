"""Sensitivity of the speaker ranking to the settings of `list_variants`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

BASELINE_LABEL = "chosen"


def build_sensitivity_table(
    chosen: pd.DataFrame, others: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """Compare the speaker ranking of each variant with that of the chosen settings.

    Only speakers ranked in both runs are compared, so an unranked one changes no other's rank.

    Parameters
    ----------
    chosen : DataFrame
        `Posterior.speakers` under the chosen settings.
    others : mapping of str to DataFrame
        `Posterior.speakers` by variant label.

    Returns
    -------
    DataFrame
        A row per variant and speaker. `rank_change` is positive for a speaker who rises.
    """
    baseline_ranks = chosen.set_index("speaker")["rank"].dropna().astype(float)
    tables = []
    for label, speakers in {BASELINE_LABEL: chosen, **others}.items():
        variant_ranks = speakers.set_index("speaker")["rank"].dropna().astype(float)
        old, new = (ranks.rank() for ranks in baseline_ranks.align(variant_ranks, join="inner"))
        varies = old.nunique() > 1 and new.nunique() > 1
        table = speakers[["speaker", "tendency", "tendency_low", "tendency_high", "rank"]].assign(
            rank_change=speakers["speaker"].map(old - new).astype(float),
            rank_correlation=old.corr(new) if varies else np.nan,
        )
        table.insert(0, "variant", label)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def format_sensitivity_verdict(table: pd.DataFrame) -> str:
    """Return a prose summary of a `table` from `build_sensitivity_table`."""
    ranked = table[table["rank"].notna()]
    others = ranked[ranked["variant"] != BASELINE_LABEL]
    if others["rank_correlation"].isna().all():
        return "Too few speakers are ranked to tell how the ranking depends on the settings."
    leaders = ranked[ranked["rank"] == 1].groupby("variant", sort=False)["speaker"].first()
    leader, variant_count = leaders[BASELINE_LABEL], len(leaders) - 1
    other_leaders = leaders[leaders != leader]
    if other_leaders.empty:
        verdict = f"{leader} ranks first under all {variant_count} other settings too."
    else:
        description = ", ".join(
            f"{speaker} with {variant}" for variant, speaker in other_leaders.items()
        )
        verdict = (
            f"First place depends on the settings: it goes to {leader} with the chosen ones, "
            f"but to {description}."
        )
    worst = others.iloc[others["rank_correlation"].argmin()]
    if worst["rank_correlation"] > 1 - 1e-9:
        return f"{verdict} No speaker changes places."
    return (
        f"{verdict} The ranking moves most with {worst['variant']}, where Spearman's correlation "
        f"with the chosen one is {worst['rank_correlation']:.2f}."
    )
