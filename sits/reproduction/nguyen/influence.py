"""Section 7: finding influencers (Table 9), and our own score beside the paper's."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sits.evaluation.bootstrap import Estimate, bootstrap_statistic, select_held_out
from sits.evaluation.influencers import (
    MEASURES,
    PAPER_BASELINES,
    STRUCTURAL,
    TOPIC_CHANGE,
    Rankings,
    get_estimates,
)
from sits.influence.scores import SHIFT_FREE_COMPONENTS
from sits.reproduction.nguyen.summary import POOLED, DatasetSummary, select_run
from sits.reproduction.results import Claim, PaperResults, Table
from sits.reproduction.verdicts import judge_advantages, judge_interval

SOURCE = "Nguyen et al. 2014, 7.4"
SITS_SOURCE = "sits"
PAPER_METHODS = [*STRUCTURAL, *TOPIC_CHANGE, "shift_share"]
MAX_SMALL_SD = 0.02  # Threshold for the paper's "relatively small" variation
TARGET_AUC_LEAD = 0.05  # Of `influence` over every structural ranking
_HEADINGS = dict(zip(MEASURES, ["F1", "AUC-ROC", "AUC-PR"], strict=True))


def build_influence_results(summaries: dict[str, DatasetSummary]) -> PaperResults:
    """Score the rankings of speakers against the influencer labels.

    Parameters
    ----------
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config. Those without labels are skipped.

    Returns
    -------
    PaperResults
        Two tables per data set, and the claims of section 7.4 and about the influence
        score.
    """
    labelled = {name: data for name, data in summaries.items() if not data.influence.empty}
    tables: list[Table] = []
    claims: list[Claim] = []
    for name, summary in labelled.items():
        tables += [_build_paper_table(name, summary), _build_score_table(name, summary)]
        claims += [*_test_paper_claims(name, summary), *_test_score_claims(name, summary)]
    return PaperResults(tables, [*claims, _test_weighting_claim(labelled)])


def build_rankings(
    summary: DatasetSummary, run: str, chain: int = POOLED, held_out: bool = False
) -> Rankings:
    """Pair one run's influence table with the influencer labels.

    Parameters
    ----------
    summary : DatasetSummary
    run : str
    chain : int
        The chain number, from 1, or `POOLED`.
    held_out : bool
        Use only the conversations on which no default was tuned.

    Returns
    -------
    Rankings
    """
    table = select_run(summary.influence, run)
    labels = (
        select_held_out(summary.influencers)
        if held_out and summary.has_tuning_split
        else summary.influencers
    )
    return Rankings(table[table["chain"] == chain], labels)


def _score_chains(summary: DatasetSummary, methods: Sequence[str]) -> np.ndarray:
    """Return the main run's scores, of shape (n_chains, n_methods, n_measures)."""
    run = summary.main_run
    chains = range(1, select_run(summary.influence, run)["chain"].max() + 1)
    rankings = (build_rankings(summary, run, chain) for chain in chains)
    return np.array([[ranking.score(method) for method in methods] for ranking in rankings])


def _format_scores(ranking: Rankings, method: str) -> dict[str, object]:
    cells: dict[str, object] = {"ranking": method}
    for measure, estimate in ranking.compute_estimates(method).items():
        cells[_HEADINGS[measure]] = estimate.value
        cells[f"{_HEADINGS[measure]}, 95%"] = f"{estimate.low:.2f} to {estimate.high:.2f}"
    return cells


def _build_paper_table(name: str, summary: DatasetSummary) -> Table:
    pooled = build_rankings(summary, summary.main_run)
    frame = pd.DataFrame([_format_scores(pooled, method) for method in PAPER_METHODS])
    by_chain = _score_chains(summary, PAPER_METHODS)
    for index, heading in enumerate(_HEADINGS.values()):
        scores = pd.DataFrame(by_chain[:, :, index])
        spread = [f"{values.mean():.3f} ± {values.std():.3f}" for _, values in scores.items()]
        sampled = ~frame["ranking"].isin(STRUCTURAL)
        frame.insert(3 + 3 * index, f"{heading}, by chain", np.where(sampled, spread, ""))
    caption = (
        f"{summary.main_run}, chains pooled, on all {pooled.table['conversation'].nunique()}"
        f" labelled conversations; higher is better. Intervals resample {pooled.n_units}"
        " independent units. By chain is the mean and sd of chains scored one by one. F1 cuts at"
        " the true number of influencers. The shares, of a conversation, are not in the paper."
        f" {summary.influencer_note}"
    )
    title = f"Influencer detection: {summary.title} (Table 9)"
    return Table(f"influencers_{name}", title, caption.strip(), frame)


def _build_score_table(name: str, summary: DatasetSummary) -> Table:
    rows = []
    for index, run in enumerate(summary.runs["run"]):
        ranking = build_rankings(summary, run, held_out=True)
        for method in ranking.methods:
            needs_chains = method not in [*STRUCTURAL, *SHIFT_FREE_COMPONENTS]
            if needs_chains or index == 0:
                rows.append({"run": run if needs_chains else ""} | _format_scores(ranking, method))
    frame = pd.DataFrame(rows).sort_values("run", key=lambda run: run != "", kind="stable")
    split_note = ", the half on which no default was chosen" if summary.has_tuning_split else ""
    caption = (
        f"Chains pooled, on {ranking.table['conversation'].nunique()} conversations{split_note}."
        f" Intervals resample {ranking.n_units} independent units. Rankings without a run need no"
        " sampler."
        f" {summary.influencer_note}"
    )
    title = f"The influence score and its parts: {summary.title}"
    return Table(f"influence_score_{name}", title, caption.strip(), frame)


def _build_lead_claim(source: str, statement: str, leads: dict[str, Estimate], note: str) -> Claim:
    figures = "; ".join(f"{_HEADINGS[measure]} {lead:+.3f}" for measure, lead in leads.items())
    finding = f"Ahead by: {figures}. {note}".strip()
    return Claim(source, statement, finding, judge_advantages(leads.values()))


def _test_paper_claims(name: str, summary: DatasetSummary) -> Iterator[Claim]:
    ranking, note = build_rankings(summary, summary.main_run), summary.influencer_note
    scope = f"({summary.main_run}, {name})"
    yield _build_lead_claim(
        SOURCE,
        f"Both topic-change rankings beat counting turns or words, by a large margin. {scope}",
        ranking.estimate_lead(TOPIC_CHANGE, PAPER_BASELINES),
        f"Any margin counts here. {note}",
    )
    yield _build_lead_claim(
        f"{SOURCE} (stronger baselines)",
        f"They also beat the shares of turns and words. {scope}",
        ranking.estimate_lead(TOPIC_CHANGE, STRUCTURAL),
        note,
    )
    yield _build_lead_claim(
        SOURCE,
        f"Weighted shifts rank better than total shifts. {scope}",
        ranking.estimate_lead(["weighted_shifts"], ["total_shifts"]),
        note,
    )
    statement = f"The topic-change rankings vary little between chains. {scope}"
    scores = _score_chains(summary, TOPIC_CHANGE)
    if len(scores) < 3:
        yield Claim(SOURCE, statement, "This takes three chains or more.", "untestable")
        return
    spread = bootstrap_statistic(
        lambda chains: scores[chains].std(axis=0, ddof=1).max(), len(scores)
    )
    finding = (
        f"The largest sd of any measure is {spread:.3f}; we take under {MAX_SMALL_SD} as little."
    )
    yield Claim(
        SOURCE,
        statement,
        finding,
        judge_interval(MAX_SMALL_SD - spread.high, MAX_SMALL_SD - spread.low),
    )


def _test_weighting_claim(summaries: dict[str, DatasetSummary]) -> Claim:
    statement = "Weighting the shifts gains more on Crossfire than on the Wikipedia discussions."
    if not {"crossfire", "wikipedia"} <= summaries.keys():
        return Claim(SOURCE, statement, "Neither corpus is public.", "untestable")
    gains = []
    for name in ("crossfire", "wikipedia"):
        ranking = build_rankings(summaries[name], summaries[name].main_run)
        gains.append(
            ranking.compute_replicates("weighted_shifts")
            - ranking.compute_replicates("total_shifts")
        )
    return _build_lead_claim(SOURCE, statement, get_estimates(gains[0] - gains[1]), "")


def _test_score_claims(name: str, summary: DatasetSummary) -> Iterator[Claim]:
    if not (run := summary.find_run("ensemble")):
        return
    ranking = build_rankings(summary, run, held_out=True)
    scope = f"({run}, {name}{', held-out half' if summary.has_tuning_split else ''})"
    lead = ranking.estimate_lead(["influence"], STRUCTURAL)["auc_roc"]
    yield Claim(
        SITS_SOURCE,
        f"The influence score beats every structural ranking by {TARGET_AUC_LEAD} in AUC-ROC."
        f" {scope}",
        f"Ahead of the best by {lead:+.3f}. {summary.influencer_note}".strip(),
        judge_interval(lead.low - TARGET_AUC_LEAD, lead.high - TARGET_AUC_LEAD),
    )
    yield _build_lead_claim(
        SITS_SOURCE,
        f"Topic control and agreement add to holding the floor. {scope}",
        ranking.estimate_lead(["influence"], ["floor"]),
        summary.influencer_note,
    )
