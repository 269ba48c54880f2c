"""Scoring an analysis against whichever reference labels a data set has."""

from collections.abc import Callable, Mapping

import pandas as pd

from sits.evaluation.influencers import score_influence
from sits.evaluation.segmentation import score_segmentation
from sits.evaluation.subgroups import score_sides
from sits.posterior.pooling import Posterior


def score_against_labels(
    labels: Mapping[str, pd.DataFrame],
    posterior: Posterior,
    get_influence: Callable[[], pd.DataFrame],
    subgroups: pd.DataFrame | None,
) -> dict[str, pd.DataFrame]:
    """Return a table of scores for each of `boundaries`, `influencers` and `sides` in `labels`."""
    scores = {}
    if "boundaries" in labels:
        scores["segmentation"] = score_segmentation(posterior, labels["boundaries"])
    if "influencers" in labels:
        scores["influence"] = score_influence(get_influence(), labels["influencers"])
    if "sides" in labels and subgroups is not None:
        scores["sides"] = score_sides(subgroups, labels["sides"])
    return scores
