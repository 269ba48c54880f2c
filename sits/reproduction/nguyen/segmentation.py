"""Section 5: how well each model segments (Table 5)."""

import pandas as pd

from sits.evaluation.bootstrap import bootstrap_mean
from sits.evaluation.segmentation import BASELINES, F1_TOLERANCE, MEASURES, RANDOM_DRAW_COUNT
from sits.reproduction.nguyen.segmentation_claims import build_segmentation_claims
from sits.reproduction.nguyen.summary import POOLED, DatasetSummary
from sits.reproduction.results import PaperResults, Table

_RUN_KEYS = ["count_known", "run"]
_TRAINING_NOTES = {
    "ami": "The classifier of ensemble was trained on most of these meetings, so its rows are"
    " in-sample.",
    "committees": "The classifier of ensemble was trained on half of the committee sittings, so its"
    " rows may be optimistic.",
    "icsi": "The classifier of ensemble was not trained on ICSI, but half of these meetings helped"
    " to set its constants.",
    "debates2008": "The classifier of ensemble was not trained on these debates, but they helped to"
    " set its constants.",
}


def build_segmentation_results(summaries: dict[str, DatasetSummary]) -> PaperResults:
    """Score every run against the reference boundaries.

    Parameters
    ----------
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config. Those without boundaries are skipped.

    Returns
    -------
    PaperResults
        A window table and an EMD table per data set, and the claims of section 5.2.
    """
    scored = {
        name: summary for name, summary in summaries.items() if not summary.segmentation.empty
    }
    tables = [table for name, summary in scored.items() for table in _build_tables(name, summary)]
    return PaperResults(tables, build_segmentation_claims(scored))


def _build_tables(name: str, summary: DatasetSummary) -> list[Table]:
    scores = summary.scored_segmentation
    by_chain = scores.groupby([*_RUN_KEYS, "chain"], sort=False)[MEASURES].mean(skipna=False)
    pooled = by_chain.xs(POOLED, level="chain").sort_index(level=0, sort_remaining=False)
    chains = by_chain.drop(POOLED, level="chain").groupby(_RUN_KEYS)
    mean, sd = chains.mean().reindex(pooled.index), chains.std().reindex(pooled.index)

    def get_columns(measure: str, heading: str) -> dict[str, pd.Series]:
        return {
            f"{heading} pooled": pooled[measure],
            f"{heading} mean": mean[measure],
            f"{heading} sd": sd[measure],
        }

    def build_frame(values: dict[str, pd.Series]) -> pd.DataFrame:
        table = pd.DataFrame(values, index=pooled.index).reset_index()
        table.insert(0, "method", table.pop("run"))
        return table.rename(columns={"count_known": "count known"})

    window_scores = build_frame(
        {"best K": _mark_best_topic_count(summary, mean["pk"])}
        | get_columns("pk", "Pk")
        | get_columns("window_diff", "WD")
        | {"F1": pooled["f1"], "segments": pooled["segments"], "Pk gain": _format_pk_gains(scores)}
    )
    parts = {"transport": pooled["emd_transport"], "extra mass": pooled["emd_extra_mass"]}
    totals = get_columns("emd_hat", "EMD-hat") | parts
    emd = build_frame(
        {heading: values.round().astype("Int64") for heading, values in totals.items()}
    )
    emd = emd[~emd["count known"] | emd["method"].isin(BASELINES)]

    title = summary.title if summary.has_tuning_split else f"{summary.title} (Table 5)"
    split_note = ", outside the tuning half" if summary.has_tuning_split else ""
    scope = f"Means over {scores['conversation'].nunique()} conversations{split_note}."
    common_caption = (
        "Mean and sd are over chains scored one by one."
        f" {_TRAINING_NOTES.get(summary.public or '', '')} {summary.boundary_note}"
    ).strip()
    return [
        Table(
            f"segmentation_{name}",
            f"Segmentation: {title}",
            f"{scope} Lower Pk and WindowDiff (WD) are better. F1 allows {F1_TOLERANCE} turns. Pk"
            " gain is how far the pooled Pk lies below that of no boundaries, with a paired 95%"
            " interval. The best K has the lowest mean Pk on these same conversations. Random"
            f" averages {RANDOM_DRAW_COUNT} draws. {common_caption}",
            window_scores,
        ),
        Table(
            f"emd_{name}",
            f"EMD-hat: {title}",
            f"{scope} Lower is better. The pooled EMD-hat of the shift probabilities is the sum of"
            " transport, in turns, and extra mass, which costs the conversation's length for each"
            f" boundary too many or too few. {common_caption}",
            emd,
        ),
    ]


def _mark_best_topic_count(summary: DatasetSummary, pk: pd.Series) -> pd.Series:
    """Mark the lowest Pk among runs that differ only in their topic count."""
    runs = pk.dropna().reset_index().merge(summary.runs, on="run")
    comparable_pk = runs.groupby(["count_known", "model", "paths", "start"])["pk"]
    best = (runs["pk"] == comparable_pk.transform("min")) & (comparable_pk.transform("size") > 1)
    return pd.Series("best", pd.MultiIndex.from_frame(runs.loc[best, _RUN_KEYS])).reindex(
        pk.index, fill_value=""
    )


def _format_pk_gains(scores: pd.DataFrame) -> pd.Series:
    pooled = scores[scores["chain"] == POOLED].set_index("conversation")
    baseline_pk = pooled.loc[pooled["run"] == "no boundaries", "pk"]
    gains = {
        key: f"{bootstrap_mean(baseline_pk[rows.index] - rows['pk'], rows['series']):+.3f}"
        for key, rows in pooled[pooled["run"] != "no boundaries"].groupby(_RUN_KEYS)
    }
    return pd.Series(gains)
