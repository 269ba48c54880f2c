"""Section 6: who shifts the topic (Tables 6 and 7), and the claims about the 2008 debates."""

from collections.abc import Callable
from functools import partial
from textwrap import shorten

import pandas as pd

from sits.evaluation.bootstrap import Estimate, bootstrap_mean
from sits.reproduction.nguyen.summary import PRIMARY_CANDIDATES, DatasetSummary, select_run
from sits.reproduction.results import Claim, PaperResults, Table, Verdict
from sits.reproduction.verdicts import judge_equivalence, judge_interval
from sits.samplers.registry import MODELS

SOURCE = "Nguyen et al. 2014, 6.1"
PRIMARY_SOURCE = "Nguyen et al. 2014, 6.3"
EQUIVALENCE_MARGIN = 0.1  # Tendencies that differ by less count as indistinguishable
MIN_FREQUENT_TURNS = 30
TOP_SPEAKER_COUNT = 20
EXAMPLE_SPEAKER_COUNT = 5
MAX_EXCERPT_LENGTH = 280  # characters
MODERATORS = ["Lehrer", "Brokaw", "Schieffer"]
NOMINEES = ["Obama", "McCain"]
RUNNING_MATES = ["Biden", "Palin"]


def build_tendency_results(summaries: dict[str, DatasetSummary]) -> PaperResults:
    """Tabulate the speakers' shift tendencies and example shifts.

    Parameters
    ----------
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config.

    Returns
    -------
    PaperResults
        Two tables per data set of debates, and the claims of section 6.
    """
    tables, claims = [], []
    for name, summary in summaries.items():
        if summary.public == "debates2008":
            tables += [_build_run_table(name, summary), _build_example_table(name, summary)]
            for run in filter(None, map(summary.find_run, ("p-sits", "np-sits"))):
                claims += _test_debate_claims(summary, run)
        elif summary.public in ("debates", "primaries", None):
            tables += [_build_top_speaker_table(name, summary), _build_example_table(name, summary)]
        if summary.public == "primaries":
            claims += _test_primary_claims(summary)
    return PaperResults(tables, claims)


def select_frequent_speakers(summary: DatasetSummary, run: str) -> pd.DataFrame:
    """Return the speakers of `run` with `MIN_FREQUENT_TURNS`, with roles, by falling tendency."""
    speakers = select_run(summary.speakers, run).dropna(subset="tendency")
    roles = summary.sheet.reindex(columns=["speaker", "role"], fill_value="").drop_duplicates(
        "speaker"
    )
    speakers = speakers[speakers["turns"] >= MIN_FREQUENT_TURNS].merge(
        roles, how="left", on="speaker"
    )
    return speakers.sort_values("tendency", ascending=False, kind="stable")


def _build_run_table(name: str, summary: DatasetSummary) -> Table:
    order = select_run(summary.speakers, summary.runs["run"].iloc[0]).sort_values("tendency")[
        "speaker"
    ]
    table = summary.speakers.pivot(index="run", columns="speaker", values="tendency")
    with_speakers = [
        not (MODELS[model].ignores_speakers or MODELS[model].is_deterministic)
        for model in summary.runs["model"]
    ]
    table = table.loc[summary.runs["run"][with_speakers], order[::-1]]
    table["three moderators lead"] = _compute_moderator_margin(table) > 0
    caption = (
        "Posterior means, chains pooled. The last column says whether Lehrer, Brokaw and Schieffer"
        " are each above both Obama and McCain."
    )
    title = f"Tendencies in every run: {summary.title} (Fig. 5)"
    return Table(f"tendencies_{name}", title, caption, table.reset_index())


def _build_top_speaker_table(name: str, summary: DatasetSummary) -> Table:
    top = select_frequent_speakers(summary, summary.main_run).head(TOP_SPEAKER_COUNT)
    columns = ["speaker", "role", "turns", "modelled_turns"]
    interval = {"tendency_low": "5%", "tendency_high": "95%"}
    frame = top[[*columns, "tendency", *interval]].rename(
        columns=interval | {"modelled_turns": "modelled turns"}
    )
    caption = (
        f"Of the speakers with {MIN_FREQUENT_TURNS} or more turns;"
        f" {summary.main_run}, chains pooled."
    )
    if summary.public:
        caption += " These debates stand in for Crossfire, which is not public."
    return Table(f"top_speakers_{name}", f"Top speakers: {summary.title} (Table 7)", caption, frame)


def _build_example_table(name: str, summary: DatasetSummary) -> Table:
    top = select_frequent_speakers(summary, summary.main_run).head(EXAMPLE_SPEAKER_COUNT)[
        ["speaker"]
    ]
    shifts = top.merge(select_run(summary.examples, summary.main_run), on="speaker")

    def format_excerpts(prefix: str) -> list[str]:
        utterances = zip(shifts[f"{prefix}speaker"], shifts[f"{prefix}text"], strict=True)
        return [
            f"{speaker}: {shorten(text, MAX_EXCERPT_LENGTH, placeholder=' …')}"
            for speaker, text in utterances
        ]

    frame = shifts[["conversation", "turn"]].assign(
        before=format_excerpts("previous_"),
        shift=format_excerpts(""),
        probability=shifts["shift_probability"],
    )
    caption = (
        f"The most probable shifts of the {len(top)} frequent speakers with the highest tendency"
        f" ({summary.main_run}), each after the modelled turn before it. Chosen by rule."
    )
    return Table(f"examples_{name}", f"Example shifts: {summary.title} (Table 6)", caption, frame)


def _compute_moderator_margin(tendency: pd.DataFrame) -> pd.Series:
    return tendency[MODERATORS].min(axis=1) - tendency[NOMINEES].max(axis=1)


def _compute_mean_difference(
    tendency: pd.DataFrame, above: list[str], below: list[str]
) -> pd.Series:
    return tendency[above].mean(axis=1) - tendency[below].mean(axis=1)


def _get_tendency_draws(summary: DatasetSummary, run: str) -> pd.DataFrame:
    draws = select_run(summary.draws, run).query("quantity == 'tendency'")
    return draws.pivot(index=["chain", "draw"], columns="speaker", values="value")


def _test_contrast(
    summary: DatasetSummary,
    run: str,
    source: str,
    statement: str,
    quantity: str,
    contrast: Callable[[pd.DataFrame], pd.Series],
    rule: Callable[[float, float], Verdict] = judge_interval,
) -> Claim:
    """Judge by the pooled draws; also report the paper's interval over chain means."""
    sampled = _get_tendency_draws(summary, run)
    means = select_run(summary.speakers, run).set_index("speaker")[["tendency"]].T
    estimate = Estimate.from_replicates(contrast(means).iloc[0], contrast(sampled))
    by_chain = bootstrap_mean(contrast(sampled.groupby("chain").mean()))
    finding = f"{quantity}: {estimate:+.2f} over draws, {by_chain:+.2f} over chain means."
    return Claim(source, f"{statement} ({run})", finding, rule(estimate.low, estimate.high))


def _test_primary_claims(summary: DatasetSummary) -> list[Claim]:
    *challengers, front_runner = PRIMARY_CANDIDATES
    if summary.draws.empty or not set(PRIMARY_CANDIDATES) <= set(summary.draws["speaker"]):
        statement = "Paul and Santorum shift the topic more readily than Romney."
        return [Claim(PRIMARY_SOURCE, statement, "The data lack one of them.", "untestable")]

    def test_candidate(name: str) -> Claim:
        return _test_contrast(
            summary,
            summary.main_run,
            PRIMARY_SOURCE,
            f"{name} shifts the topic more readily than {front_runner}.",
            f"On {len(summary.conversations)} debates, not the paper's nine,"
            f" {name} less {front_runner}",
            lambda tendency: tendency[name] - tendency[front_runner],
        )

    return [test_candidate(name) for name in challengers]


def _test_debate_claims(summary: DatasetSummary, run: str) -> list[Claim]:
    sampled = _get_tendency_draws(summary, run)
    speakers = select_run(summary.speakers, run).set_index("speaker")
    test_contrast = partial(_test_contrast, summary, run, SOURCE)
    chain_sd = sampled.groupby("chain").std()
    excess_sd = bootstrap_mean(chain_sd["Audience"] - chain_sd.median(axis=1))
    candidates = NOMINEES + RUNNING_MATES
    return [
        test_contrast(
            "Moderators shift the topic more readily than candidates.",
            "The moderators' mean tendency less the candidates'",
            lambda tendency: _compute_mean_difference(tendency, [*MODERATORS, "Ifill"], candidates),
        ),
        test_contrast(
            "Lehrer, Brokaw and Schieffer are each significantly above Obama and McCain.",
            "The lowest of the three less the higher of the two",
            _compute_moderator_margin,
        ),
        Claim(
            SOURCE,
            f"The audience's tendency has a relatively high variance. ({run})",
            f"Its sd within a chain less the median speaker's: {excess_sd:+.2f}.",
            judge_interval(excess_sd.low, excess_sd.high),
        ),
        test_contrast(
            "Ifill leads her candidates by only a small margin.",
            "The other moderators' lead over their candidates, less hers",
            lambda tendency: (
                _compute_mean_difference(tendency, MODERATORS, NOMINEES)
                - _compute_mean_difference(tendency, ["Ifill"], RUNNING_MATES)
            ),
        ),
        test_contrast(
            "Ifill is indistinguishable from Palin.",
            f"Ifill less Palin, which must lie within ±{EQUIVALENCE_MARGIN}",
            lambda tendency: tendency["Ifill"] - tendency["Palin"],
            partial(judge_equivalence, margin=EQUIVALENCE_MARGIN),
        ),
        test_contrast(
            "Every candidate sets the topic at some point.",
            "The fewest shifts that a candidate's tendency implies, less one",
            lambda tendency: (tendency * speakers["counted_turns"])[candidates].min(axis=1) - 1,
        ),
        test_contrast(
            "Obama is slightly above McCain.",
            "Obama less McCain",
            lambda tendency: tendency["Obama"] - tendency["McCain"],
        ),
    ]
