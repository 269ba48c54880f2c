"""Adaptation of the evidence model to a few labels: a ridge correction, and the granularity."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit

from sits.shifts.blocks import build_lattice
from sits.shifts.layout import Sentences
from sits.shifts.logistic import fit_logistic
from sits.shifts.network import Network

SLOPE_PENALTY = 20.0  # On the change in the weight of the network's own output
MAX_BIAS_CHANGE = 8.0


@dataclass(frozen=True)
class Examples:
    """Whole conversations, of which some or all turns are labelled."""

    sentences: Sentences
    inputs: NDArray[np.float32]  # (sentence, feature), from `ShiftModel.standardize`
    log_odds: NDArray[np.float32]  # From `Network.combine_members`
    vectors: NDArray[np.float32] | None  # `Inputs.vectors`
    is_shift_turn: NDArray[np.bool_]  # Per turn
    is_located: NDArray[np.bool_]  # Per sentence: a shift whose offset the labels give

    def predict_turns(self, network: Network, bias: float = 0) -> NDArray[np.float64]:
        """Return each turn's expected number of shifts, at most 1, after `network`'s correction."""
        log_odds = network.correct(self.log_odds, self.inputs) + bias
        lattice = build_lattice(self.sentences, log_odds, self.vectors)
        return np.bincount(self.sentences.turn, lattice.compute_probabilities()).clip(max=1)


def adapt_network(
    network: Network,
    examples: Examples,
    is_labelled: NDArray[np.bool_],
    penalty: float,
) -> Network:
    """Fit a linear correction to the turns `is_labelled`, then match their number of shifts.

    Where a shift's sentence is not given, the turn's sentences share the label in proportion to
    their probabilities. `penalty` is on the weight of each standardized feature.
    """
    sentences, log_odds = examples.sentences, examples.log_odds
    turn, probability = sentences.turn, expit(log_odds.astype(float))
    is_unlocated = examples.is_shift_turn & (np.bincount(turn, examples.is_located) == 0)
    share = probability / np.bincount(turn, probability)[turn]
    rows = is_labelled[turn]
    target = np.where(is_unlocated[turn], share, examples.is_located)[rows]
    inputs = np.column_stack([examples.inputs[rows], log_odds[rows], np.ones(rows.sum())])
    # Centering on the shifts makes the intercept nearly independent of the other weights.
    center = target @ inputs[:, :-1] / target.sum()
    inputs[:, :-1] -= center
    penalties = np.append(np.full(len(network.names), penalty), [SLOPE_PENALTY, 0.1])
    fitted = fit_logistic(inputs, target, penalties, offset=log_odds[rows])
    fitted[-1] -= fitted[:-1] @ center
    network = replace(network, correction=fitted.astype(np.float32))

    def compute_excess(bias: float) -> float:
        predicted = examples.predict_turns(network, bias)
        return float((predicted - examples.is_shift_turn)[is_labelled].sum())

    if compute_excess(-MAX_BIAS_CHANGE) * compute_excess(MAX_BIAS_CHANGE) >= 0:
        return network
    fitted[-1] += brentq(compute_excess, -MAX_BIAS_CHANGE, MAX_BIAS_CHANGE, xtol=0.01)
    return replace(network, correction=fitted.astype(np.float32))
