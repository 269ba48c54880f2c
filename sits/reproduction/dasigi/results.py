"""Table 4 of Dasigi et al. (2012) on labelled threads, with our default, and the paper's claims."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from sits.core.errors import InputError
from sits.evaluation.bootstrap import Estimate, bootstrap_mean, bootstrap_statistic
from sits.evaluation.subgroups import score_threads, split_tuning_and_test, summarise_thread_scores
from sits.reproduction.dasigi.methods import DEFAULT, MAX_CUT, MethodOutputs
from sits.reproduction.dasigi.statistics import build_statistics_tables
from sits.reproduction.results import Claim, PaperResults, Table
from sits.reproduction.verdicts import judge_advantages, judge_interval
from sits.subgroups.settings import SubgroupSettings

SOURCE = "Dasigi et al. 2012, section 6"
# Their Table 4: purity, entropy and F on Wikipedia, then on CreateDebate.
PUBLISHED = {
    "RAND": (0.6745, 0.5629, 0.6523, 0.3986, 0.9664, 0.407),
    "SWD": (0.7716, 0.4746, 0.6455, 0.4514, 0.9319, 0.4322),
    "SD": (0.8342, 0.3602, 0.667, 0.8243, 0.3942, 0.5964),
    "SE": (0.8265, 0.3829, 0.6554, 0.7933, 0.4216, 0.5818),
    "SD+SE": (0.8346, 0.3614, 0.6649, 0.82, 0.3851, 0.6039),
    "IA": (0.8527, 0.3209, 0.6993, 0.787, 0.3993, 0.5891),
    "SD+IA": (0.8532, 0.3199, 0.6977, 0.8487, 0.3328, 0.6152),
    "SE+IA": (0.8525, 0.3216, 0.7015, 0.7884, 0.3986, 0.591),
    "SD+SE+IA": (0.8572, 0.3104, 0.7032, 0.8608, 0.3149, 0.6251),
}
_PUBLISHED_COLUMNS = [
    f"paper_{forum}_{measure}" for forum in ("wiki", "cd") for measure in ("purity", "entropy", "f")
]
_PAPER_MEASURES = ("purity", "entropy", "f_measure")
_ATTITUDE_CONDITIONS = list(PUBLISHED)[2:]
# Each statement says that all of the first conditions beat all of the second.
_CLAIMS = {
    "SD, SE and IA each beat word frequencies (SWD).": (["SD", "SE", "IA"], ["SWD"]),
    "Every condition beats random groups.": (["SWD", *_ATTITUDE_CONDITIONS], ["RAND"]),
    "Sentiment towards discussants beats sentiment towards entities.": (["SD"], ["SE"]),
    "In informal debate, explicit attitudes (SD+SE) beat implicit ones (IA).": (["SD+SE"], ["IA"]),
    "All three features together do best.": (["SD+SE+IA"], _ATTITUDE_CONDITIONS[:-1]),
}
_FORMAL_CLAIM = Claim(
    SOURCE,
    "In formal discussion, implicit attitudes beat explicit ones.",
    "The paper's Wikipedia threads and their labels are not public.",
    "untestable",
)
_MISSING_DATA_CAPTION = (
    "This table was not made. The paper's threads are not public, and the Internet Argument "
    "Corpus, which stands in for them, is handed out on request, so sits cannot download it. "
    "Give labelled threads under `forums` in config/paper.yaml; see docs/subgroups.md."
)
_TITLE = "Sides in forum threads (Dasigi et al., Table 4)"
_CAPTION = (
    "Means over {count} threads: every other one of the config's `forums`, from the second. They "
    "stand in for the paper's Wikipedia (wiki) and CreateDebate (cd) threads, whose published "
    "figures are on the right and compare only roughly. VADER stands in for OpinionFinder, "
    "capitalised names for Stanford's recogniser, and {background} for LDA's dictionaries. "
    "Entropy is in bits and lower is better; F counts pairs. `sits_lead` is the paired difference "
    "in the adjusted Rand index. Intervals are 95%, by a bootstrap over threads."
)


def build_dasigi_results(
    outputs: MethodOutputs, sides: pd.DataFrame, settings: SubgroupSettings
) -> PaperResults:
    """Score every method on the test half of the labelled threads, and judge the claims.

    Parameters
    ----------
    outputs : MethodOutputs
        Output of `group_by_every_method`.
    sides : DataFrame
        Output of `read_sides`.
    settings : SubgroupSettings
        The settings of `outputs`, for the caption.
    """
    predictions = outputs.predictions
    test_sides = sides[sides["conversation"].isin(split_tuning_and_test(sides["conversation"])[1])]
    scores = {method: score_threads(groups, test_sides) for method, groups in predictions.items()}
    if scores[DEFAULT].empty:
        raise InputError(
            "forums: every second thread is scored, and none of those has two labelled speakers. "
            "Give more labelled threads."
        )
    rows = []
    for method, score in scores.items():
        difference = bootstrap_mean(scores[DEFAULT]["adjusted_rand"] - score["adjusted_rand"])
        rows.append(
            {"method": method, "groups": score["groups"].mean()}
            | summarise_thread_scores(score)
            | dict(zip(("sits_lead", "sits_lead_low", "sits_lead_high"), difference, strict=True))
            | dict(zip(_PUBLISHED_COLUMNS, PUBLISHED.get(method, ()), strict=False))
        )
    background = "a background text" if settings.background else "the threads themselves"
    caption = _CAPTION.format(count=len(scores[DEFAULT]), background=background)
    tables = [
        Table("subgroups", _TITLE, caption, pd.DataFrame(rows)),
        _build_calibration_table(predictions[DEFAULT], test_sides),
        *build_statistics_tables(outputs.thread_counts, sides),
    ]
    return PaperResults(tables, _judge_claims(scores))


def _judge_claims(scores: dict[str, pd.DataFrame]) -> list[Claim]:
    def estimate_margin(measure: str, better: list[str], worse: list[str]) -> Estimate:
        sign = -1 if measure == "entropy" else 1
        first, second = (
            sign * np.array([scores[method][measure] for method in methods])
            for methods in (better, worse)
        )
        return bootstrap_statistic(
            lambda units: first[:, units].mean(axis=1).min() - second[:, units].mean(axis=1).max(),
            first.shape[1],
        )

    claims = []
    for statement, conditions in _CLAIMS.items():
        purity, entropy, f_measure = (
            estimate_margin(name, *conditions) for name in _PAPER_MEASURES
        )
        finding = (
            "On stand-in threads the narrowest margins in favour of the claim are, by the paper's "
            f"measures: purity {purity:+.3f}, entropy {entropy:+.3f} and F {f_measure:+.3f}. By "
            f"the adjusted Rand index it is {estimate_margin('adjusted_rand', *conditions):+.3f}."
        )
        verdict = judge_advantages([purity, entropy, f_measure])
        claims.append(Claim(SOURCE, statement, finding, verdict))
    margin = estimate_margin("adjusted_rand", [DEFAULT], [*PUBLISHED, MAX_CUT])
    default_claim = Claim(
        "sits",
        "The default finds sides better than all nine conditions and a max-cut without text.",
        f"Its adjusted Rand index is {bootstrap_mean(scores[DEFAULT]['adjusted_rand']):.3f}, "
        f"ahead of the best of them by {margin:+.3f}.",
        judge_interval(margin.low, margin.high),
    )
    return [*claims, _FORMAL_CLAIM, default_claim]


def _build_calibration_table(predicted: pd.DataFrame, sides: pd.DataFrame) -> Table:
    speakers = sides.merge(predicted[predicted["group"] >= 0])
    is_correct = pd.Series(False, index=speakers.index)
    for _, rows in speakers.groupby("conversation"):
        counts = pd.crosstab(rows["group"], rows["side"])
        groups, labels = linear_sum_assignment(counts, maximize=True)
        matching = dict(zip(counts.index[groups], counts.columns[labels], strict=True))
        is_correct[rows.index] = rows["group"].map(matching) == rows["side"]
    bins = pd.cut(
        speakers["confidence"].round(6),
        [0, 0.65, 0.8, 0.89, np.inf],
        right=False,
        labels=["under 0.65", "0.65 to 0.8", "0.8 to 0.89", "0.89 or more"],
    )
    grouped = speakers.assign(right=is_correct).groupby(bins, observed=True)
    frame = grouped.agg(
        people=("right", "size"), mean_confidence=("confidence", "mean"), right=("right", "mean")
    )
    caption = (
        "The share of people on their labelled side, by the confidence that sits gave them. "
        "Groups are matched one to one with sides. The labels have errors of their own."
    )
    table = frame.reset_index().astype({"confidence": str})
    return Table("subgroups_confidence", "How far a confidence can be trusted", caption, table)


def build_published_results() -> PaperResults:
    """Return the published figures only, for a run without labelled threads."""
    published = pd.DataFrame(PUBLISHED, index=_PUBLISHED_COLUMNS).T.rename_axis("method")
    caption = f"{_MISSING_DATA_CAPTION} These are the published figures alone."
    claims = [
        Claim(SOURCE, text, "No labelled threads were given.", "untestable") for text in _CLAIMS
    ]
    return PaperResults(
        [Table("subgroups", _TITLE, caption, published.reset_index())], [*claims, _FORMAL_CLAIM]
    )
