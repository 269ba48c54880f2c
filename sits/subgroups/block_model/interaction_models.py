"""The alternative likelihoods over which the block model averages.

In the adversarial model replies tend to cross subgroups, and "I agree" is rare and often a
concession. In the literal models attitudes indicate subgroups, and replies may be assortative,
disassortative or neither.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, gammaln, logsumexp

from sits.subgroups.block_model.graph import Graph

# The adversarial model. The values were chosen on the tuning half of the forum threads.
_ADVERSARIAL_ASSORTATIVITY, _STYLE_WEIGHT, _STYLE_BIAS = -0.5, 1.2, -0.45
_ATTITUDE_PRIOR = np.array([7.0, 8.0, 75.0])  # Dirichlet: replies that agree, disagree, neither
_QUOTING_RATES, _ADVERSARIAL_LOG_PRIORS = (0.0, 0.5), (1.5, 9.0)  # Interpolation knots
_ONE_SUBGROUP_ODDS, _EXTRA_SUBGROUP_ODDS = 0.003, 0.003  # Prior odds against two subgroups

# The literal models. Beta priors on the fraction of attitudes that agree: (allies, opponents).
_STRICT_PRIORS, _NOISY_PRIORS = ((4.0, 0.04), (0.08, 3.0)), ((5.0, 0.7), (0.8, 4.0))
_POLITE_PRIORS = (8.0, 1.5), (3.0, 4.0)  # In speech, opponents also say "yes" and "right"
_LITERAL_ASSORTATIVITIES = (0.0, -3.0, 2.0)
_LITERAL_EXTRA_SUBGROUP_ODDS = 0.4
_SPOKEN_EXTRA_SUBGROUP_FACTOR = 0.1  # Per subgroup beyond two: predicted addressees are noisy
_STYLE_MIXTURES = np.linspace(-1, 1, 9)


@dataclass(frozen=True)
class InteractionModel:
    """The terms of the log posterior that `posterior` defines."""

    is_adversarial: bool
    couplings: NDArray[np.float64]  # Per pair: the log likelihood gain of sharing a subgroup
    offset: float  # Log likelihood if no pair shares a subgroup, plus the model's log prior
    assortativity: float  # Log ratio of the reply rates within and across subgroups
    count_log_prior: NDArray[np.float64]  # Log probability of 1, 2, ... subgroups


def build_interaction_models(graph: Graph, max_subgroups: int) -> list[InteractionModel]:
    """Return the candidate models of `graph`, with priors on 1 to `max_subgroups` subgroups."""
    if graph.is_spoken:  # Outside debates, the order of speakers is not evidence.
        return _build_literal_models(graph, max_subgroups, (0.0,), 0.0)
    agree, disagree = graph.agreements.sum(), graph.disagreements.sum()
    neither = np.maximum(graph.replies - graph.agreements - graph.disagreements, 0).sum()
    # Relative to all pairs, a pair's style has the density 2 sigmoid(log_odds) for allies and
    # 2 sigmoid(-log_odds) for opponents. The literal models mix the two for any assignment.
    log_odds = _STYLE_WEIGHT * graph.style + _STYLE_BIAS * (graph.replies > 0)
    mixtures = np.log1p(np.outer(_STYLE_MIXTURES, np.tanh(log_odds / 2))).sum(axis=1)
    count_odds = np.append(_ONE_SUBGROUP_ODDS, _EXTRA_SUBGROUP_ODDS ** np.arange(max_subgroups - 1))
    adversarial = InteractionModel(
        is_adversarial=True,
        couplings=log_odds + graph.wording,
        offset=np.interp(graph.quoting_rate, _QUOTING_RATES, _ADVERSARIAL_LOG_PRIORS)
        + (np.log(2) - np.logaddexp(0, log_odds)).sum()
        + _compute_log_marginal(np.array([agree, disagree, neither]), _ATTITUDE_PRIOR),
        assortativity=_ADVERSARIAL_ASSORTATIVITY,
        count_log_prior=_compute_log_probabilities(count_odds),
    )
    offset = logsumexp(mixtures, b=1 / len(mixtures)) + betaln(1 + agree + disagree, 1 + neither)
    literal = _build_literal_models(graph, max_subgroups, _LITERAL_ASSORTATIVITIES, offset)
    return [adversarial, *literal]


def _build_literal_models(
    graph: Graph, max_subgroups: int, assortativities: tuple[float, ...], offset: float
) -> list[InteractionModel]:
    count_odds = _LITERAL_EXTRA_SUBGROUP_ODDS ** np.arange(max_subgroups)
    if graph.is_spoken:
        count_odds[2:] *= _SPOKEN_EXTRA_SUBGROUP_FACTOR ** np.arange(1, max_subgroups - 1)
    log_prior = _compute_log_probabilities(count_odds)
    variants = [_STRICT_PRIORS, _NOISY_PRIORS, *([_POLITE_PRIORS] if graph.is_spoken else [])]
    models = []
    for priors in variants:
        allied, opposed = (
            betaln(a + graph.agreements, b + graph.disagreements) - betaln(a, b) for a, b in priors
        )
        couplings = allied - opposed + graph.wording + graph.stance
        model_offset = offset + opposed.sum() - np.log(len(variants) * len(assortativities))
        models += [
            InteractionModel(False, couplings, model_offset, assortativity, log_prior)
            for assortativity in assortativities
        ]
    return models


def _compute_log_probabilities(weights: NDArray) -> NDArray[np.float64]:
    return np.log(weights / weights.sum())


def _compute_log_marginal(counts: NDArray[np.float64], prior: NDArray[np.float64]) -> float:
    """Return the Dirichlet-categorical log likelihood of a sequence with these `counts`."""
    terms = gammaln(counts + prior) - gammaln(prior)
    return float(terms.sum() + gammaln(prior.sum()) - gammaln(prior.sum() + counts.sum()))
