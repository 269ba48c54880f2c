"""The claims of section 5.2.

As in the paper, a model's score is its mean over chains at its best K. Intervals resample the
conversations, the same ones for every model, and the chains.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from sits.evaluation.bootstrap import RESAMPLE_COUNT, Estimate, draw_resamples
from sits.reproduction.nguyen.summary import POOLED, DatasetSummary, select_run
from sits.reproduction.results import Claim
from sits.reproduction.verdicts import judge_advantages

SOURCE = "Nguyen et al. 2014, 5.2"
NO_SPEAKER_MODELS = ["p-nospeaker-single", "p-nospeaker-all"]
PROBABILISTIC_MODELS = [*NO_SPEAKER_MODELS, "p-sits", "np-hmm", "np-sits"]
# Heading -> (score column, whether the segment count is known, format specification).
_MEASURES = {
    "Pk": ("pk", False, "+.3f"),
    "WD": ("window_diff", False, "+.3f"),
    "Pk with the count known": ("pk", True, "+.3f"),
    "EMD-hat": ("emd_hat", False, "+,.0f"),
}

Replicates = NDArray[np.float64]  # The point estimate, followed by one value per resample


def build_segmentation_claims(summaries: dict[str, DatasetSummary]) -> list[Claim]:
    """Test the paper's comparisons of models on ICSI and the debates.

    Parameters
    ----------
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config.

    Returns
    -------
    list of Claim
        A claim is untestable if a data set or run that it needs is missing.
    """
    by_corpus = {summary.public or name: summary for name, summary in summaries.items()}
    icsi = by_corpus.get("icsi") or by_corpus.get("icsi75")
    debates = by_corpus.get("coded-debates") or by_corpus.get("debates2008")
    claims = []
    for corpus_name, summary in (("ICSI", icsi), ("the debates", debates)):
        claims += [
            _test_ranking_claim(
                f"Every probabilistic model beats TextTiling on {corpus_name}.",
                summary,
                PROBABILISTIC_MODELS,
                ["texttiling"],
            ),
            _test_ranking_claim(
                f"Knowing the speakers helps on {corpus_name}:"
                " P-SITS beats both P-NoSpeaker models.",
                summary,
                ["p-sits"],
                NO_SPEAKER_MODELS,
            ),
            _test_ranking_claim(
                f"NP-SITS beats NP-HMM on {corpus_name}.", summary, ["np-sits"], ["np-hmm"]
            ),
        ]
    other_models = ["texttiling", *PROBABILISTIC_MODELS[:-1]]
    return [
        *claims,
        _test_speaker_effect_claim(debates, icsi),
        _test_ranking_claim(
            "NP-SITS does best of all on the debates.", debates, ["np-sits"], other_models
        ),
    ]


def _test_ranking_claim(
    statement: str, summary: DatasetSummary | None, winners: Sequence[str], losers: Sequence[str]
) -> Claim:
    """Test whether the worst of `winners` scores better than the best of `losers`."""
    if summary is None:
        return _build_untestable_claim(statement)

    def compute_advantage(measure: str, count_known: bool) -> Replicates:
        loser_scores, winner_scores = (
            [_bootstrap_score(summary, model, measure, count_known) for model in models]
            for models in (losers, winners)
        )
        return np.min(loser_scores, axis=0) - np.max(winner_scores, axis=0)

    return _build_claim(statement, "Ahead by", compute_advantage, summary.boundary_note)


def _test_speaker_effect_claim(
    debates: DatasetSummary | None, icsi: DatasetSummary | None
) -> Claim:
    statement = "Knowing the speakers helps more on the debates than on ICSI."
    if debates is None or icsi is None:
        return _build_untestable_claim(statement)

    def compute_advantage(measure: str, count_known: bool) -> Replicates:
        in_debates, in_icsi = (
            _bootstrap_score(summary, "p-sits", measure, count_known)
            / _bootstrap_score(summary, "p-nospeaker-all", measure, count_known)
            for summary in (debates, icsi)
        )
        return in_icsi - in_debates

    quantity = "P-SITS's error as a share of P-NoSpeaker-all's, ICSI less the debates"
    return _build_claim(statement, quantity, compute_advantage, debates.boundary_note, "+.2f")


def _build_claim(
    statement: str,
    quantity: str,
    compute_advantage: Callable[[str, bool], Replicates],
    note: str,
    number_format: str | None = None,
) -> Claim:
    estimates, texts = [], []
    for heading, (measure, count_known, default_format) in _MEASURES.items():
        values = compute_advantage(measure, count_known)
        if np.isfinite(values[0]):
            estimates.append(Estimate.from_replicates(values[0], values[1:]))
            texts.append(f"{heading} {estimates[-1]:{number_format or default_format}}")
    if not estimates:
        return _build_untestable_claim(statement)
    finding = f"{quantity}: {'; '.join(texts)}. {note}".strip()
    return Claim(SOURCE, statement, finding, judge_advantages(estimates))


def _build_untestable_claim(statement: str) -> Claim:
    return Claim(SOURCE, statement, "The config lacks a run that this needs.", "untestable")


def _bootstrap_score(
    summary: DatasetSummary, model: str, measure: str, count_known: bool
) -> Replicates:
    """Return replicates of the score at the best K; all NaN if `model` has no such score."""
    runs = summary.paper_runs
    scores = summary.segmentation
    scores = scores[scores["run"].isin(runs["run"][runs["model"] == model])]
    scores = scores[(scores["chain"] != POOLED) & (scores["count_known"] == count_known)]
    if scores.empty:
        return np.full(1 + RESAMPLE_COUNT, np.nan)
    best_run = str(scores.groupby("run")[measure].mean().idxmin())
    values = (
        select_run(scores, best_run)
        .pivot(index="chain", columns="conversation")[measure]
        .to_numpy()
    )
    rng = np.random.default_rng(list(model.encode()))  # Models' chains are independent
    chains = rng.integers(len(values), size=(RESAMPLE_COUNT, len(values), 1))
    replicates = values[chains, draw_resamples(values.shape[1])[:, np.newaxis]].mean(axis=(1, 2))
    return np.append(values.mean(), replicates)
