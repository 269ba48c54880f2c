"""Evaluation of a corpus's segmentation against a reference and three trivial baselines.

`boundaries` has the columns conversation, turn and optionally score. A score of 1 is a boundary,
an unlisted turn scores 0, and only the listed conversations are evaluated.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.evaluation.attribution import score_attribution
from sits.evaluation.bootstrap import bootstrap_mean, get_series
from sits.evaluation.metrics import (
    Emd,
    compute_boundary_f1,
    compute_emd_hat,
    compute_pk,
    compute_window_diff,
)
from sits.posterior.pooling import Posterior

F1_TOLERANCE = 2  # turns
RANDOM_DRAW_COUNT = 20
MEASURES = ["pk", "window_diff", "f1", "emd_hat", "emd_transport", "emd_extra_mass", "segments"]
BASELINES = {"no boundaries": False, "evenly spaced": True, "random": True}  # Uses the true count


class Reference:
    """The reference scores of the labelled conversations, aligned with the rows of `turns`."""

    def __init__(self, turns: pd.DataFrame, boundaries: pd.DataFrame) -> None:
        keys = pd.MultiIndex.from_frame(turns[["conversation", "turn"]])
        boundary_rows = keys.get_indexer(
            pd.MultiIndex.from_frame(boundaries[["conversation", "turn"]])
        )
        if (boundary_rows < 0).any():
            missing = boundaries[boundary_rows < 0].iloc[0]
            raise InputError(
                f"The boundaries name turn {missing['turn']} of '{missing['conversation']}', which"
                " the transcripts lack. Number the turns as `sits read` does."
            )
        self.scores = np.zeros(len(turns))
        self.scores[boundary_rows] = boundaries.get("score", 1.0)
        labelled = set(boundaries["conversation"])
        self.rows: dict[str, NDArray[np.intp]] = {
            str(name): np.asarray(rows)
            for name, rows in turns.groupby("conversation", sort=False).indices.items()
            if name in labelled and len(rows) > 1
        }
        if not self.rows:
            raise InputError("The boundaries name no conversation of two or more turns.")

    def count_segments(self) -> dict[str, int]:
        """Return the number of reference segments by conversation."""
        return {
            name: 1 + int((self.scores[rows[1:]] == 1).sum()) for name, rows in self.rows.items()
        }

    def score(self, predicted: NDArray, probability: NDArray | None = None) -> pd.DataFrame:
        """Return a row of MEASURES per labelled conversation.

        Parameters
        ----------
        predicted : bool array of shape (n_turns,)
        probability : float array of shape (n_turns,), optional
            Shift probabilities; without them EMD-hat is NaN.
        """
        scores = [
            _compute_measures(
                self.scores[rows],
                predicted[rows],
                None if probability is None else probability[rows],
            )
            for rows in self.rows.values()
        ]
        return pd.DataFrame(scores, index=list(self.rows), columns=MEASURES)

    def score_baselines(self) -> dict[str, pd.DataFrame]:
        """Return the scores of each of BASELINES; for `random`, the mean over seeded draws."""
        scores: dict[str, list[NDArray]] = {baseline: [] for baseline in BASELINES}
        for name, count in self.count_segments().items():
            reference_scores = self.scores[self.rows[name]]
            for baseline, predictions in zip(
                BASELINES, _generate_baselines(len(reference_scores), count), strict=True
            ):
                scores[baseline].append(
                    np.mean(
                        [
                            _compute_measures(reference_scores, prediction, prediction)
                            for prediction in predictions
                        ],
                        axis=0,
                    )
                )
        return {
            baseline: pd.DataFrame(rows, index=list(self.rows), columns=MEASURES)
            for baseline, rows in scores.items()
        }


def score_turns(turns: pd.DataFrame, boundaries: pd.DataFrame) -> pd.DataFrame:
    """Score the model and the baselines: means over conversations, with 95% intervals.

    Parameters
    ----------
    turns : DataFrame
        With conversation, turn, speaker, shift_probability and boundary. An optional column
        boundary_known, decoded with the reference segment counts, adds a row.
    boundaries : DataFrame
        The reference.
    """
    reference = Reference(turns, boundaries)
    probability = turns["shift_probability"].to_numpy()
    scores = {("model", False): reference.score(turns["boundary"].to_numpy(), probability)}
    if "boundary_known" in turns:
        scores["model", True] = reference.score(turns["boundary_known"].to_numpy())
    scores |= {
        (name, BASELINES[name]): frame for name, frame in reference.score_baselines().items()
    }
    series = get_series(boundaries)
    scored = np.concatenate([rows[1:] for rows in reference.rows.values()])
    is_shift = pd.Series(reference.scores[scored] == 1)
    # A random boundary falls on each turn with the conversation's labelled rate.
    rate = is_shift.groupby(turns["conversation"].to_numpy()[scored]).transform("mean")
    attribution = {
        key: score_attribution(turns.iloc[scored], is_shift, values)
        for key, values in {
            ("model", False): probability[scored],
            ("random", True): rate.to_numpy(),
        }.items()
    }
    rows = [
        {"method": method, "count_known": known, **_average_scores(frame, series)}
        | attribution.get((method, known), {})
        for (method, known), frame in scores.items()
    ]
    return pd.DataFrame(rows)


def score_segmentation(posterior: Posterior, boundaries: pd.DataFrame) -> pd.DataFrame:
    """Return `score_turns` of `posterior`, with the segment counts both unknown and known."""
    turns = posterior.turns
    counts = Reference(turns, boundaries).count_segments()
    known = predict_boundaries(posterior, counts)
    return score_turns(turns.assign(boundary_known=known), boundaries)


def predict_boundaries(
    posterior: Posterior, counts: dict[str, int] | None = None
) -> NDArray[np.bool_]:
    """Decode a boundary indicator for every turn, modelled or not.

    Parameters
    ----------
    posterior : Posterior
    counts : dict of str to int, optional
        Segment counts by conversation; an unlisted conversation gets one segment.

    Returns
    -------
    bool array of shape (n_turns,)
    """
    return posterior.predict_boundaries(counts)


def _average_scores(scores: pd.DataFrame, series: pd.Series) -> dict[str, float]:
    means = {}
    for measure in MEASURES:
        means[measure] = scores[measure].mean(skipna=False)
        if measure in ("pk", "window_diff"):
            estimate = bootstrap_mean(scores[measure], series[scores.index])
            means |= {f"{measure}_low": estimate.low, f"{measure}_high": estimate.high}
    return means


def _compute_measures(
    reference_scores: NDArray, predicted: NDArray, probability: NDArray | None
) -> list[float]:
    try:
        emd = (
            Emd(np.nan, np.nan)
            if probability is None
            else compute_emd_hat(reference_scores, probability)
        )
    except InputError:  # Above MAX_EMD_BINS; the other measures have no limit
        emd = Emd(np.nan, np.nan)
    is_boundary = reference_scores == 1
    windows = [compute_pk(is_boundary, predicted), compute_window_diff(is_boundary, predicted)]
    segments = 1 + int(np.count_nonzero(predicted[1:]))
    return [
        *windows,
        compute_boundary_f1(is_boundary, predicted, F1_TOLERANCE),
        emd.total,
        *emd,
        segments,
    ]


def _generate_baselines(turn_count: int, segments: int) -> Iterator[NDArray[np.bool_]]:
    """Yield the predictions of each of BASELINES, shape (n_predictions, turn_count)."""
    yield np.zeros((1, turn_count), dtype=bool)
    yield np.isin(np.arange(turn_count), np.arange(1, segments) * turn_count // segments)[
        np.newaxis
    ]
    gaps = np.tile(np.arange(1, turn_count) < segments, (RANDOM_DRAW_COUNT, 1))
    yield np.pad(np.random.default_rng(turn_count).permuted(gaps, axis=1), ((0, 0), (1, 0)))
