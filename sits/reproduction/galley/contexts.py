"""Tables 4 and 5: tag probabilities given context tags, using gold pairs, without backchannels."""

from itertools import product

import numpy as np
import pandas as pd

from sits.agreement.arrays import take_or_default
from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.dependencies import CONTEXTS, find_context_links
from sits.agreement.tags import AGREE, BACKCHANNEL, DISAGREE, LABELS, OTHER, UNLABELLED
from sits.reproduction.galley.statistics import BootstrapStatistic, build_claim
from sits.reproduction.results import PaperResults, Table

TAGS = (AGREE, OTHER, DISAGREE)
# A row for each given tag and tag, in the order of TAGS; a column for each context.
PUBLISHED_TABLE_4 = [
    (0.213, 0.250, 0.175),
    (0.713, 0.643, 0.737),
    (0.073, 0.107, 0.088),
    (0.187, 0.115, 0.177),
    (0.714, 0.784, 0.710),
    (0.098, 0.100, 0.113),
    (0.139, 0.087, 0.234),
    (0.651, 0.652, 0.638),
    (0.209, 0.261, 0.128),
]
# By the tags of X to A and of B to X, in the order of TAGS.
PUBLISHED_TABLE_5 = {
    (AGREE, AGREE): (0.225, 0.658, 0.117),
    (AGREE, DISAGREE): (0.147, 0.677, 0.177),
    (DISAGREE, AGREE): (0.131, 0.683, 0.186),
    (DISAGREE, DISAGREE): (0.152, 0.668, 0.180),
}


def build_context_results(splits: list[LabelledSpurts]) -> PaperResults:
    """Build Tables 4 and 5 and their claims from the pooled `splits`."""
    cases = pd.concat(map(_build_cases, splits), ignore_index=True)
    meeting_ids = pd.factorize(cases["meeting"])[0]

    def estimate_probability(tag: int, given: dict[str, int]) -> BootstrapStatistic:
        condition = (cases[list(given)] == list(given.values())).all(axis=1).to_numpy()
        return BootstrapStatistic.from_proportion(
            cases["tag"].to_numpy() == tag, condition, meeting_ids
        )

    def estimate_difference(
        context: str, tag: int, given: int, reference: int
    ) -> BootstrapStatistic:
        return estimate_probability(tag, {context: given}) - estimate_probability(
            tag, {context: reference}
        )

    def build_chain_condition(x_to_a: int, b_to_x: int) -> dict[str, int]:
        return {"X to A": x_to_a, "B to X": b_to_x}

    table4 = []
    for (given, tag), published in zip(product(TAGS, TAGS), PUBLISHED_TABLE_4, strict=True):
        row = {"tag": LABELS[tag], "given": LABELS[given]}
        for context, published_value in zip(CONTEXTS, published, strict=False):
            row[context] = f"{estimate_probability(tag, {context: given}):.3f}"
            row[f"{context}, published"] = f"{published_value:.3f}"
        table4.append(row)
    table5 = [
        {name: LABELS[given] for name, given in build_chain_condition(*pair).items()}
        | {
            "tag": LABELS[tag],
            "probability": f"{estimate_probability(tag, build_chain_condition(*pair)):.3f}",
        }
        | {"published": f"{published_value:.3f}"}
        for pair, published in PUBLISHED_TABLE_5.items()
        for tag, published_value in zip(TAGS, published, strict=True)
    ]

    def format_proportions(tags: pd.Series) -> str:
        return ", ".join(f"{LABELS[tag]} {(tags == tag).mean():.3f}" for tag in TAGS)

    source = (
        f"All {meeting_ids.max() + 1} meetings of MRDA, with 95% intervals over meetings. Tags are"
        " derived from dialogue acts, in place of the paper's own labels."
    )
    caption4 = (
        f"P(tag | the context's tag). {source} Without backchannels the shares are"
        f" {format_proportions(cases['tag'])} (published: 0.188, 0.706, 0.106). The last two"
        " contexts need a gold pair, and among such spurts the shares are"
        f" {format_proportions(cases['tag'][cases['paired']])}."
    )
    caption5 = f"X spoke to A, then B to X, and now B speaks to A. {source}"
    tables = [
        Table("galley_table4", "Galley et al., Table 4: contexts", caption4, pd.DataFrame(table4)),
        Table(
            "galley_table5", "Galley et al., Table 5: transitivity", caption5, pd.DataFrame(table5)
        ),
    ]
    claims = [
        build_claim(
            "Table 4",
            "A disagreement is more likely just after a disagreement.",
            "P(disagree) after a disagreement, less that after an agreement",
            estimate_difference("previous", DISAGREE, DISAGREE, AGREE),
        ),
        build_claim(
            "Table 4",
            "Someone who disagreed with a person tends to disagree with them again.",
            "P(disagree) after one's own disagreement, less that after one's own agreement",
            estimate_difference("same interactants", DISAGREE, DISAGREE, AGREE),
        ),
        build_claim(
            "Table 4",
            "Someone is more likely to agree with a person who has just disagreed with them.",
            "P(agree) after their disagreement, less that after their agreement",
            estimate_difference("reflexivity", AGREE, DISAGREE, AGREE),
        ),
        build_claim(
            "Table 5",
            "Agreement is transitive: B agrees more with A after agreeing with X, who did so.",
            "P(agree) when X agreed with A, less that when X disagreed",
            estimate_probability(AGREE, build_chain_condition(AGREE, AGREE))
            - estimate_probability(AGREE, build_chain_condition(DISAGREE, AGREE)),
        ),
    ]
    return PaperResults(tables, claims)


def _build_cases(labelled: LabelledSpurts) -> pd.DataFrame:
    """Return one row per spurt: its meeting, its tag and its context tags, at any lag."""
    spurts = labelled.spurts
    indices = np.flatnonzero(~np.isin(labelled.tags, [BACKCHANNEL, UNLABELLED]))
    tags, addressee = labelled.tags[indices], labelled.addressee_ids[indices]
    starts_meeting = np.diff(spurts.conversation_ids[indices], prepend=-1) != 0
    previous = np.where(starts_meeting, -1, np.arange(len(indices)) - 1)
    links = find_context_links(
        previous, spurts.speaker_ids[indices], addressee, window=len(indices)
    )
    return pd.DataFrame(take_or_default(tags, links, UNLABELLED), columns=list(CONTEXTS)).assign(
        meeting=spurts.table["conversation"].to_numpy()[indices], tag=tags, paired=addressee >= 0
    )
