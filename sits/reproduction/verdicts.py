"""Verdicts on claims, from confidence intervals."""

from collections import Counter
from collections.abc import Collection
from typing import get_args

from sits.evaluation.bootstrap import Estimate
from sits.reproduction.results import Claim, Verdict


def judge_interval(low: float, high: float) -> Verdict:
    """Judge the claim that a quantity with the interval [`low`, `high`] is above zero."""
    return "holds" if low > 0 else "fails" if high <= 0 else "unclear"


def judge_equivalence(low: float, high: float, margin: float) -> Verdict:
    """Judge the claim that a difference with the interval [`low`, `high`] is within `margin` of 0.

    This is the two one-sided tests procedure: an interval that merely covers zero is unclear.
    """
    if -margin < low and high < margin:
        return "holds"
    return "fails" if low >= margin or high <= -margin else "unclear"


def judge_advantages(advantages: Collection[Estimate]) -> Verdict:
    """Judge the claim that a method is better, on several measures.

    Parameters
    ----------
    advantages : collection of Estimate
        One difference per measure, positive where it favours the claim.

    Returns
    -------
    Verdict
        "holds" if all are positive and one interval excludes zero; "fails" if an interval
        is below zero and none above; otherwise "unclear".
    """
    is_ahead = any(advantage.low > 0 for advantage in advantages)
    if is_ahead and all(advantage.value > 0 for advantage in advantages):
        return "holds"
    return (
        "fails"
        if not is_ahead and any(advantage.high < 0 for advantage in advantages)
        else "unclear"
    )


def summarise_verdicts(claims: Collection[Claim]) -> str:
    """Count the verdicts on Nguyen et al.'s claims, and separately those on further checks."""

    def format_counts(is_stated: bool) -> tuple[int, str]:
        counts = Counter(
            claim.verdict
            for claim in claims
            if claim.source.startswith("Nguyen") and claim.is_stated == is_stated
        )
        parts = [f"{name} {counts[name]}" for name in get_args(Verdict) if counts[name]]
        return counts.total(), ", ".join(parts)

    (stated_count, stated), (further_count, further) = format_counts(True), format_counts(False)
    summary = f"Verdicts on {stated_count} checks of the SITS paper's claims: {stated}."
    if further_count:
        summary += (
            f"\nOn {further_count} further checks, of its assumptions and against stronger"
            f" baselines than it used: {further}."
        )
    return summary
