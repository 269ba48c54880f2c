"""Posterior state probabilities of a hidden Markov model with uniform switches."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax


def compute_state_probabilities(
    log_likelihood: NDArray, switch_probability: NDArray, is_sequence_start: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Run the forward-backward algorithm on all sequences at once.

    Parameters
    ----------
    log_likelihood : float array of shape (n_steps, n_states)
        The sequences, concatenated.
    switch_probability : float array of shape (n_steps,)
        The positive probability that the state is redrawn uniformly on entering each step.
    is_sequence_start : bool array of shape (n_steps,)

    Returns
    -------
    float array of shape (n_steps, n_states)
    """
    likelihood = softmax(log_likelihood.astype(float), axis=1)
    stay = 1 - switch_probability[:, None]
    switch = switch_probability[:, None] / likelihood.shape[1]
    starts = np.flatnonzero(is_sequence_start)
    position = np.arange(len(likelihood)) - starts[is_sequence_start.cumsum() - 1]
    steps = np.split(position.argsort(kind="stable"), np.bincount(position).cumsum()[:-1])[1:]

    forward, backward = likelihood.copy(), np.ones_like(likelihood)
    for rows in steps:
        forward[rows] = _normalize((forward[rows - 1] * stay[rows] + switch[rows]) * forward[rows])
    for rows in reversed(steps):
        message = _normalize(backward[rows] * likelihood[rows])
        backward[rows - 1] = message * stay[rows] + switch[rows]
    return _normalize(forward * backward)


def _normalize(rows: NDArray) -> NDArray:
    return rows / rows.sum(axis=1, keepdims=True)
