"""Table 2: finding the speaker of an adjacency pair's first part."""

from functools import partial

import numpy as np
import pandas as pd

from sits.agreement.arrays import IntArray, take_or_default
from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.maxent import UNSMOOTHED_PRIOR_VARIANCE, Ranker
from sits.agreement.models.networks import load_packaged_networks
from sits.agreement.predict import predict_antecedents
from sits.agreement.settings import GalleySettings
from sits.reproduction.galley.statistics import BootstrapStatistic, build_claim
from sits.reproduction.results import PaperResults, Table

LAST_STARTED_RULE = "rule: last other speaker to start"
LAST_SPEAKING_RULE = "rule: last other person speaking"
LAST_SUBSTANTIAL_RULE = f"{LAST_SPEAKING_RULE}, skipping spurts under 3 words"
BACKWARD_ONLY = "all, backward-looking only"
UNSMOOTHED = "all, no smoothing"
SELECTED = "all, with feature selection"
PUBLISHED_ACCURACY = {
    LAST_STARTED_RULE: 0.7980,
    "structural": 0.8397,
    "durational": 0.8471,
    "lexical": 0.7543,
    "structural + durational": 0.8788,
    "all": 0.8938,
    BACKWARD_ONLY: 0.8699,
    SELECTED: 0.9020,
}


def build_addressee_results(
    train: LabelledSpurts, test: LabelledSpurts, selected_ranker: Ranker, settings: GalleySettings
) -> PaperResults:
    """Build Table 2 and its claims.

    Parameters
    ----------
    train, test : LabelledSpurts
    selected_ranker : Ranker
        Fitted on `train` with feature selection. The other rankers are fitted here.
    settings : GalleySettings
    """
    candidates, _ = test.build_ranking_cases()
    spurts, (candidate, _) = test.spurts, candidates.pairs
    fit_ranker = partial(Ranker.fit, train, settings)
    rankers = {
        name: fit_ranker(groups=tuple(name.split(" + ")))
        for name in ("structural", "durational", "lexical", "structural + durational")
    }
    rankers |= {
        "all": fit_ranker(),
        BACKWARD_ONLY: fit_ranker(look_ahead=False),
        UNSMOOTHED: fit_ranker(prior_variance=UNSMOOTHED_PRIOR_VARIANCE),
        SELECTED: selected_ranker,
    }
    network = load_packaged_networks(True).ranker
    substantial_end = take_or_default(spurts.end, spurts.last_substantial[candidate], -1)
    predictions = {
        LAST_STARTED_RULE: candidates.select_best(candidate),
        LAST_SPEAKING_RULE: candidates.select_best(spurts.end[candidate]),
        LAST_SUBSTANTIAL_RULE: candidates.select_best(substantial_end),
        **{name: ranker.predict(candidates) for name, ranker in rankers.items()},
        "packaged network": predict_antecedents(network, spurts, candidates.queries)[0],
    }

    def compute_accuracy(antecedents: IntArray) -> BootstrapStatistic:
        is_correct = spurts.get_speaker_ids(antecedents) == test.addressee_ids[candidates.queries]
        return BootstrapStatistic.from_proportion(
            is_correct, np.ones_like(is_correct), spurts.conversation_ids[candidates.queries]
        )

    accuracy = {name: compute_accuracy(antecedents) for name, antecedents in predictions.items()}
    rule_errors = 1 - accuracy[LAST_SUBSTANTIAL_RULE].values
    rule_errors[rule_errors == 0] = np.nan  # The ratio is undefined if the rule makes no error
    rows = [
        {
            "method": name,
            "accuracy": f"{statistic:.3f}",
            "errors saved": f"{BootstrapStatistic(1 - (1 - statistic.values) / rule_errors):.2f}",
            "published": f"{PUBLISHED_ACCURACY[name]:.3f}" if name in PUBLISHED_ACCURACY else "",
        }
        for name, statistic in accuracy.items()
    ]
    meeting_count = spurts.conversation_ids.max() + 1
    caption = (
        f"The {len(candidates.queries):,} spurts of {meeting_count} test meetings of"
        " MRDA in which a pair's second part begins, with 95% intervals over meetings. Errors saved"
        " is the share of the errors of the strongest rule, which skips short spurts."
        " The paper split by"
        " pair, not by meeting, and smoothed only its best model; here every ranker but one has the"
        " Gaussian prior. The packaged network is ours, and also sees punctuation."
    )
    comparisons = [
        (
            "The ranker finds the addressee better than the most recent speaker.",
            SELECTED,
            LAST_STARTED_RULE,
        ),
        ("The ranker also beats the strongest simple rule.", SELECTED, LAST_SUBSTANTIAL_RULE),
        ("Features that look forward help to find the addressee.", "all", BACKWARD_ONLY),
        ("Smoothing and feature selection improve the ranker.", SELECTED, UNSMOOTHED),
    ]
    return PaperResults(
        [Table("galley_table2", "Galley et al., Table 2: addressees", caption, pd.DataFrame(rows))],
        [
            build_claim(
                "Table 2", statement, "Gain in accuracy", accuracy[better] - accuracy[worse]
            )
            for statement, better, worse in comparisons
        ],
    )
