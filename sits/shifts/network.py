"""An ensemble of small networks that gives each sentence's log odds of a shift.

`apply_member` runs on NumPy arrays for prediction and on JAX arrays for training.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sits.shifts.features import stack_features
from sits.shifts.layout import Indices, Sentences, accumulate
from sits.shifts.structure import Features

MAX_STANDARD_SCORE = 4.0
CONTEXT_SENTENCES = 3  # On each side, in the first context layer
CONTEXT_WORDS = 120  # On each side, in the second


@dataclass(frozen=True)
class Network:
    """The members, and a linear correction that `sits train` fits.

    The first member sees only the change of subject. Its odds, which training scales down, are
    added to the others', so that a speaker without questions or cue words can still get a shift.
    """

    names: NDArray[np.str_]  # Per feature
    mean: NDArray[np.float32]
    scale: NDArray[np.float32]
    weights: dict[str, NDArray[np.float32]]  # Those of `apply_member`, stacked over the members
    # The weight of each feature, of the members' output and of 1; all zero until adapted.
    correction: NDArray[np.float32]

    def standardize(self, features: Features) -> NDArray[np.float32]:
        """Return the (sentence, feature) matrix of clipped standard scores."""
        return standardize(stack_features(features, self.names), self.mean, self.scale)

    def combine_members(self, sentences: Sentences, inputs: NDArray) -> NDArray[np.float32]:
        """Return the log odds without the correction, for the output of `standardize`."""
        spans = find_context_spans(sentences)
        subject, *others = (
            apply_member(dict(zip(self.weights, member, strict=True)), inputs, spans)
            for member in zip(*self.weights.values(), strict=True)
        )
        return np.logaddexp(np.mean(others, axis=0), subject)

    def correct(self, log_odds: NDArray, inputs: NDArray) -> NDArray[np.float32]:
        """Apply the correction to the output of `combine_members`."""
        slope, intercept = self.correction[-2:]
        return (1 + slope) * log_odds + inputs @ self.correction[:-2] + intercept


def apply_member(weights: Mapping[str, Any], inputs: Any, spans: Any) -> Any:
    """Return one member's log odds per sentence.

    A dense layer and a residual one are followed by a residual layer per element of `spans`. Those
    also see the mean of a projection of the hidden units before and after the sentence.

    Parameters
    ----------
    weights : mapping of arrays
        With the shapes of `sits.shifts.network_training.list_weight_shapes`.
    inputs : float array of shape (n_sentences, n_features)
    spans : int array of shape (n_context_layers, 2, n_sentences)
        From `find_context_spans`.
    """
    xp = inputs.__array_namespace__()
    index = xp.arange(len(inputs))
    hidden = xp.maximum(inputs @ weights["input"] + weights["input_bias"], 0)
    hidden += xp.maximum(hidden @ weights["local"] + weights["local_bias"], 0) @ weights["residual"]
    for layer, (start, end) in enumerate(spans):
        projected = hidden @ weights["context_projection"][layer]
        sums = xp.cumulative_sum(projected, axis=0, dtype=float, include_initial=True)
        before = (sums[:-1] - sums[start]) / xp.maximum(index - start, 1)[:, None]
        after = (sums[end] - sums[1:]) / xp.maximum(end - index - 1, 1)[:, None]
        context = xp.concatenate([hidden, before, after], axis=1, dtype=inputs.dtype)
        units = context @ weights["context"][layer] + weights["context_bias"][layer]
        hidden += xp.maximum(units, 0) @ weights["context_residual"][layer]
    return (hidden @ weights["output"] + weights["output_bias"])[:, 0]


def find_context_spans(sentences: Sentences) -> Indices:
    """Return the first and the end sentence of each context, shape (layer, 2, sentence)."""
    index, position = np.arange(len(sentences)), accumulate(sentences.word_count.clip(1))
    spans = [
        (index - CONTEXT_SENTENCES, index + 1 + CONTEXT_SENTENCES),
        (
            np.searchsorted(position, position[:-1] - CONTEXT_WORDS, side="right") - 1,
            np.searchsorted(position, position[1:] + CONTEXT_WORDS),
        ),
    ]
    return sentences.clip(np.array(spans))


def standardize(matrix: NDArray, mean: NDArray, scale: NDArray) -> NDArray[np.float32]:
    """Return standard scores, clipped so that unusual conversations cannot extrapolate far."""
    return ((matrix - mean) / scale).clip(-MAX_STANDARD_SCORE, MAX_STANDARD_SCORE)
