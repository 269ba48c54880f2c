"""Evaluation of speaker rankings against labelled influencers (Nguyen et al., 7.3 and 7.4).

All speakers of all labelled conversations form one ranking. Intervals resample the labels'
`series` if there is such a column, and else the conversations.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.evaluation.bootstrap import Estimate, draw_resamples, get_series

PAPER_BASELINES = ["turns", "words"]
STRUCTURAL = [*PAPER_BASELINES, "turn_share", "word_share"]
TOPIC_CHANGE = ["total_shifts", "weighted_shifts"]
INFLUENCE_SCORES = [
    "shift_share",
    "uptake",
    "word_uptake",
    "proposal_uptake",
    "agreement_drawn",
    "floor",
    "influence_without_floor",
    "influence_beyond_talk",
    "influence",
]
MEASURES = ["f1", "auc_roc", "auc_pr"]
_BATCH_SIZE = 100  # Resamples per batch; bounds memory


class Rankings:
    """The speaker rankings of the labelled conversations.

    Parameters
    ----------
    influence : DataFrame
        A row per conversation and speaker, and a column per ranking method.
    influencers : DataFrame
        A row per influencer: conversation, speaker and optionally series.
    """

    def __init__(self, influence: pd.DataFrame, influencers: pd.DataFrame) -> None:
        self.table = influence[influence["conversation"].isin(influencers["conversation"])]
        speaker_keys = pd.MultiIndex.from_frame(self.table[["conversation", "speaker"]])
        influencer_keys = pd.MultiIndex.from_frame(influencers[["conversation", "speaker"]])
        if len(missing := influencer_keys.difference(speaker_keys)):
            conversation, speaker = missing[0]
            raise InputError(
                f"The influencers name '{speaker}' in '{conversation}', who does not speak there."
                " Spell both as `sits read` does."
            )
        self.label = speaker_keys.isin(influencer_keys)
        if self.label.all():
            raise InputError("The influencers must name some of the speakers, and not all.")
        self.unit_index = pd.factorize(self.table["conversation"].map(get_series(influencers)))[0]
        self.n_units = int(self.unit_index.max()) + 1
        self.methods = [
            method
            for method in [*STRUCTURAL, *TOPIC_CHANGE, *INFLUENCE_SCORES]
            if method in self.table and self.table[method].notna().any()
        ]

    def score(self, method: str) -> NDArray[np.float64]:
        """Return the MEASURES of the column `method`, shape (3,)."""
        return _compute_measures(*self._count_above_thresholds(method, np.ones((1, self.n_units))))[
            0
        ]

    def compute_replicates(self, method: str) -> NDArray[np.float64]:
        """Return the MEASURES, shape (1 + n_resamples, 3). Row 0 is the observed sample."""
        counts = [
            np.bincount(units, minlength=self.n_units) for units in draw_resamples(self.n_units)
        ]
        weights = np.array([np.ones(self.n_units), *counts])
        batches = np.split(weights, range(_BATCH_SIZE, len(weights), _BATCH_SIZE))
        scores = np.concatenate(
            [_compute_measures(*self._count_above_thresholds(method, batch)) for batch in batches]
        )
        if self.n_units < 2:
            scores[1:] = np.nan
        return scores

    def compute_estimates(self, method: str, minus: str | None = None) -> dict[str, Estimate]:
        """Estimate each measure of `method`, or its paired difference from the method `minus`."""
        return (
            self.estimate_lead([method], [minus])
            if minus
            else get_estimates(self.compute_replicates(method))
        )

    def estimate_lead(self, winners: Sequence[str], losers: Sequence[str]) -> dict[str, Estimate]:
        """Estimate, per measure, the minimum over `winners` minus the maximum over `losers`."""
        winner_scores, loser_scores = (
            [self.compute_replicates(method) for method in methods] for methods in (winners, losers)
        )
        return get_estimates(np.min(winner_scores, axis=0) - np.max(loser_scores, axis=0))

    def compute_curve(self, method: str) -> pd.DataFrame:
        """Return the points of the ROC and precision-recall curves of `method`."""
        true_positives, false_positives = (
            counts[0] for counts in self._count_above_thresholds(method, np.ones((1, self.n_units)))
        )
        points = {
            "false_positive_rate": false_positives / false_positives[-1],
            "recall": true_positives / true_positives[-1],
        }
        with np.errstate(invalid="ignore"):
            return pd.DataFrame(
                {
                    "method": method,
                    **points,
                    "precision": true_positives / (true_positives + false_positives),
                }
            )

    def _count_above_thresholds(self, method: str, weights: NDArray) -> tuple[NDArray, NDArray]:
        """Count true and false positives at each distinct score, per row of `weights`."""
        scores = self.table[method].fillna(0).to_numpy(dtype=float)
        order = np.argsort(-scores, kind="stable")
        thresholds = np.flatnonzero(np.diff(scores[order], append=-np.inf))
        weight, label = weights[:, self.unit_index[order]], self.label[order]
        true_positives, false_positives = (
            np.cumsum(weight * mask, axis=1)[:, thresholds] for mask in (label, ~label)
        )
        return np.pad(true_positives, ((0, 0), (1, 0))), np.pad(false_positives, ((0, 0), (1, 0)))


def get_estimates(replicates: NDArray[np.float64]) -> dict[str, Estimate]:
    """Return an `Estimate` per measure from `replicates` of shape (1 + n_resamples, 3)."""
    return {
        measure: Estimate.from_replicates(replicates[0, i], replicates[1:, i])
        for i, measure in enumerate(MEASURES)
    }


def score_influence(influence: pd.DataFrame, influencers: pd.DataFrame) -> pd.DataFrame:
    """Return F1, AUC-ROC and AUC-PR with 95% intervals per method; parameters as `Rankings`."""
    rankings = Rankings(influence, influencers)
    rows = [
        {"method": method}
        | {
            measure + suffix: value
            for measure, estimate in rankings.compute_estimates(method).items()
            for suffix, value in zip(("", "_low", "_high"), estimate, strict=True)
        }
        for method in rankings.methods
    ]
    return pd.DataFrame(rows)


def _compute_measures(true_positives: NDArray, false_positives: NDArray) -> NDArray[np.float64]:
    """Return the MEASURES. F1 selects as many speakers as there are positives, prorating ties."""
    positives, negatives, selected = (
        true_positives[:, -1:],
        false_positives[:, -1],
        true_positives + false_positives,
    )
    added_positives, added_selected = np.diff(true_positives), np.diff(selected)
    selected_fraction = np.clip(
        (positives - selected[:, :-1]) / np.maximum(added_selected, 1), 0, 1
    )
    f1 = (added_positives * selected_fraction).sum(axis=1)
    average_precision = (
        added_positives * true_positives[:, 1:] / np.maximum(selected[:, 1:], 1)
    ).sum(axis=1)
    roc = np.trapezoid(true_positives, false_positives) / np.where(negatives > 0, negatives, np.nan)
    return np.column_stack([f1, roc, average_precision]) / positives
