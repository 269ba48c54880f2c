"""A prose summary of the speaker ranking and its uncertainty."""

import pandas as pd

from sits.posterior.tendencies import INTERVAL_QUANTILES, MIN_TOKENS, MIN_TURNS

CERTAIN_THRESHOLD = INTERVAL_QUANTILES[1]  # P(rank 1) from which no qualifier is used
PROBABLE_THRESHOLD = 0.75
MIN_SHIFTS = 3  # With fewer, the prior alone can rank a speaker with few turns first


def format_ranking_verdict(
    speakers: pd.DataFrame, token_count: int, covers_all_turns: bool = False
) -> str:
    """Describe which speaker has the highest tendency, and with what probability.

    Parameters
    ----------
    speakers : DataFrame
        `Posterior.speakers`.
    token_count : int
        The size of the corpus.
    covers_all_turns : bool
        Whether short turns count towards a tendency.
    """
    ranked = speakers[speakers["rank"].notna()].sort_values("p_top", ascending=False, kind="stable")
    if ranked.empty:
        eligible_count = (speakers["counted_turns"] >= MIN_TURNS).sum()
        return (
            "There is too little text to tell who steers, so nobody is ranked. That takes "
            f"{MIN_TOKENS} words other than stop words, and two speakers with {MIN_TURNS} turns"
            f"{'' if covers_all_turns else ' long enough to model'}; here there are "
            f"{token_count:,} such words and {eligible_count} "
            f"such speaker{'' if eligible_count == 1 else 's'}. "
            "Read the intervals, not the order."
        )
    leader = ranked.iloc[0]
    rate = (
        f"in {leader['tendency']:.0%} of {'their' if covers_all_turns else 'modelled'} turns "
        f"(90% interval {leader['tendency_low']:.0%} to {leader['tendency_high']:.0%})"
    )
    if leader["shifts"] < MIN_SHIFTS:
        verdict = (
            f"There are too few topic shifts to tell who steers. {leader['speaker']} is the "
            f"likeliest to rank first, but on about {leader['shifts']:.1f} shifts in "
            f"{leader['counted_turns']:,} turns, so that place may come from the prior alone."
        )
    elif leader["p_top"] >= PROBABLE_THRESHOLD:
        qualifier = "" if leader["p_top"] >= CERTAIN_THRESHOLD else " probably"
        verdict = (
            f"{leader['speaker']}{qualifier} changes the topic most readily, {rate}. The chance "
            f"that this is the highest tendency of the {len(ranked):,} ranked speakers is "
            f"{_format_probability(leader['p_top'])}."
        )
    else:
        candidates = ", ".join(
            f"{row['speaker']} ({_format_probability(row['p_top'])})"
            for _, row in ranked.head(3).iterrows()
        )
        verdict = (
            "The text does not single out one speaker as the readiest to change the topic. The "
            f"likeliest, with their chances of ranking first, are {candidates}."
        )
    if unranked_count := len(speakers) - len(ranked):
        subject = "1 speaker has" if unranked_count == 1 else f"{unranked_count:,} speakers have"
        verdict += f" {subject} under {MIN_TURNS} turns to judge by, and no rank."
    return verdict


def _format_probability(probability: float) -> str:
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"
