"""Partially pooled tendencies of each speaker in each conversation.

Given a draw, the counts follow a hierarchical beta-binomial model:

    speaker mean          ~ Beta(corpus mean, speaker concentration)
    participant tendency  ~ Beta(speaker mean, conversation concentration)
    shifts                ~ Binomial(counted turns, participant tendency)

A Gibbs sampler on grids moves through the draws, one sweep each. Since the corpus mean and both
concentrations are estimated, a speaker with few turns is shrunk towards the others, not to 0.5.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc, betaln, softmax
from threadpoolctl import threadpool_limits

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.issues.moves import select_draws
from sits.posterior.pooling import MAX_COMPARED_GROUPS, Posterior
from sits.posterior.tendencies import INTERVAL_QUANTILES, Comparison
from sits.regression.covariates import KEYS

# Equal cells on the arcsine scale, on which a proportion's standard error is constant.
_MEAN_EDGES = np.sin(np.linspace(0, np.pi / 2, 161)) ** 2
_MEANS = (_MEAN_EDGES[1:] + _MEAN_EDGES[:-1]) / 2
_CONCENTRATIONS = np.geomspace(2, 1000, 10)
_MAX_PRIOR_SPEAKERS = 1000  # A random sample of this many determines the corpus-level parameters
_BURN_IN = 20
_SWEEP_RANGE = (100, 400)
_MAX_PARTICIPANT_SWEEPS = 40_000  # A larger corpus gets fewer sweeps, down to _SWEEP_RANGE[0]
_SAMPLES_PER_SWEEP = 20
_BATCH_SIZE = 1000  # Participants sampled at a time


class ConversationTendencies:
    """The posterior of each participant's tendency, from the draws of any model."""

    def __init__(self, posterior: Posterior) -> None:
        turns = posterior.corpus.turns[KEYS]
        participant = turns.groupby(KEYS, sort=False).ngroup().to_numpy()
        self._participants = turns.drop_duplicates(ignore_index=True)
        count = len(self._participants)
        self._turn_counts = np.bincount(participant[posterior.is_counted], minlength=count)
        shifts = posterior.turn_shifts
        self._mean_shifts = np.bincount(participant, shifts.mean(axis=0), count)
        sweep_count = int(np.clip(_MAX_PARTICIPANT_SWEEPS // count, *_SWEEP_RANGE))
        draws = select_draws(len(shifts), sweep_count)
        draws = draws[np.arange(sweep_count) * len(draws) // sweep_count]
        shift_counts = np.array(
            [np.bincount(participant[shifts[d]], minlength=count) for d in draws]
        )
        speaker = pd.factorize(self._participants["speaker"])[0]
        with threadpool_limits(1):  # Threaded sums differ in their last bits
            sweeps = list(_sample_priors(shift_counts, self._turn_counts, speaker))
        prior_mean, concentration = map(np.array, zip(*sweeps, strict=True))
        # The parameters of the conditional Beta posteriors, shape (sweep, participant)
        self._alpha = prior_mean * concentration[:, None] + shift_counts
        self._beta = concentration[:, None] + self._turn_counts - self._alpha
        self._means = (self._alpha / (self._alpha + self._beta)).mean(axis=0)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per conversation and speaker. Without a counted turn, the estimates are NaN."""
        indices = np.arange(len(self._participants))
        batches = np.split(indices, indices[_BATCH_SIZE::_BATCH_SIZE])
        low, high = np.hstack(
            [np.quantile(self._sample(batch), INTERVAL_QUANTILES, axis=0) for batch in batches]
        )
        estimates = {"tendency": self._means, "tendency_low": low, "tendency_high": high}
        return self._participants.assign(
            counted_turns=self._turn_counts,
            shifts=self._mean_shifts,
            **{
                name: np.where(self._turn_counts, value, np.nan)
                for name, value in estimates.items()
            },
        )

    def compare(self, conversation: str) -> pd.DataFrame:
        """Compare each pair of speakers by their tendencies in `conversation`."""
        conversations, names = self._participants["conversation"], self._participants["speaker"]
        is_present = (conversations == str(conversation)).to_numpy()
        if not is_present.any():
            known = format_truncated_list(conversations.unique())
            raise InputError(f"There is no conversation '{conversation}'. Choose from {known}.")
        indices = np.flatnonzero(is_present & (self._turn_counts > 0))
        if len(indices) > MAX_COMPARED_GROUPS:
            raise InputError(
                f"'{conversation}' has {len(indices):,} speakers; at most {MAX_COMPARED_GROUPS} "
                "can be compared in pairs. Read the table of tendencies by conversation instead."
            )
        indices = indices[np.argsort(-self._means[indices], kind="stable")]
        samples = zip(names[indices], self._means[indices], self._sample(indices).T, strict=True)
        pairs = [Comparison.from_samples(a, b) for a, b in combinations(samples, 2)]
        return pd.DataFrame(pairs, columns=Comparison._fields)

    def _sample(self, indices: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return joint samples of shape (n_samples, len(indices))."""
        alpha, beta = (
            np.repeat(values[:, indices], _SAMPLES_PER_SWEEP, axis=0)
            for values in (self._alpha, self._beta)
        )
        return np.random.default_rng(0).beta(alpha, beta)


def _sample_priors(
    shift_counts: NDArray, turn_counts: NDArray, speaker: NDArray[np.intp]
) -> Iterator[tuple[NDArray, float]]:
    """Yield, per row of `shift_counts`, each participant's speaker mean and the concentration.

    The speaker means are integrated out of the other three updates, which avoids slow mixing when
    a concentration is large.
    """
    rng = np.random.default_rng(0)
    alpha = _CONCENTRATIONS[:, None, None] * _MEANS[:, None]
    beta = _CONCENTRATIONS[:, None, None] - alpha
    # (speaker concentration, corpus mean, speaker mean)
    prior = np.diff(betainc(alpha, beta, _MEAN_EDGES), axis=2).clip(1e-200)
    stride = int(turn_counts.max()) + 1
    pairs, pair_index = np.unique(shift_counts * stride + turn_counts, return_inverse=True)
    successes, trials = np.divmod(pairs, stride)
    log_likelihood = betaln(alpha + successes, beta + trials - successes) - betaln(alpha, beta)
    log_likelihood = np.ascontiguousarray(log_likelihood.reshape(-1, len(pairs)).T)

    def sample_index(log_weights: NDArray) -> NDArray:
        cumulative = softmax(log_weights, axis=-1).cumsum(axis=-1)[..., :-1]
        return (cumulative < rng.random((*log_weights.shape[:-1], 1))).sum(axis=-1)

    spread, center = (
        0,
        len(_MEANS) // 2,
    )  # Grid indices of the speaker concentration and corpus mean
    shape = speaker.max() + 1, len(pairs)
    prior_speakers = rng.permutation(shape[0])[:_MAX_PRIOR_SPEAKERS]
    for sweep, draw_pairs in enumerate([pair_index[0]] * _BURN_IN + list(pair_index)):
        occurrences = sparse.csr_array((np.ones(len(speaker)), (speaker, draw_pairs)), shape=shape)
        by_speaker = (occurrences[prior_speakers] @ log_likelihood).reshape(-1, *alpha.shape[:2])
        offset = by_speaker.max(axis=2, keepdims=True)
        scaled = np.exp(by_speaker - offset)  # (speaker, conversation concentration, speaker mean)
        level = sample_index((np.log(scaled @ prior[spread, center]) + offset[..., 0]).sum(axis=0))
        likelihood = scaled[:, level]
        center = int(sample_index(np.log(likelihood @ prior[spread].T).sum(axis=0)))
        spread = int(sample_index(np.log(likelihood @ prior[:, center].T).sum(axis=0)))
        if sweep >= _BURN_IN:
            log_weights = occurrences @ log_likelihood.reshape(-1, *alpha.shape[:2])[:, level]
            means = _MEANS[sample_index(log_weights + np.log(prior[spread, center]))]
            yield means[speaker], _CONCENTRATIONS[level]
