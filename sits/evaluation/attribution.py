"""Measures of whether shift probabilities find the right turn, count and speaker."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

ATTRIBUTION_MEASURES = ["average_precision", "count_ratio", "misattribution"]


def score_attribution(
    turns: pd.DataFrame, is_shift: ArrayLike, probability: ArrayLike
) -> dict[str, float]:
    """Return ATTRIBUTION_MEASURES, which are NaN without a labelled shift.

    Parameters
    ----------
    turns : DataFrame
        The scored turns, with conversation and speaker. Leave out conversations' first turns.
    is_shift : bool array of shape (n_turns,)
    probability : float array of shape (n_turns,)

    Returns
    -------
    dict
        average_precision is over all turns together. count_ratio is expected over labelled shifts.
        misattribution is the total variation distance between the speakers' shares of expected and
        of labelled shifts, averaged over the conversations that have both.
    """
    from sklearn.metrics import average_precision_score  # Imported lazily: it takes a second

    table = turns.assign(labelled=np.asarray(is_shift), expected=np.asarray(probability, float))
    if not table["labelled"].any():
        return dict.fromkeys(ATTRIBUTION_MEASURES, np.nan)
    counts = table.groupby(["conversation", "speaker"])[["labelled", "expected"]].sum()
    shares = (counts / counts.groupby("conversation").transform("sum")).dropna()
    distances = (shares["labelled"] - shares["expected"]).abs().groupby("conversation").sum() / 2
    return {
        "average_precision": float(average_precision_score(table["labelled"], table["expected"])),
        "count_ratio": table["expected"].sum() / table["labelled"].sum(),
        "misattribution": distances.mean(),
    }
