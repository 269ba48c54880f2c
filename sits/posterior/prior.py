"""The Beta prior that the speakers' tendencies share, fitted to their counts of shifts."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

# Uncertain evidence makes speakers' counts more alike than their rates are, so the fitted prior
# would be too strong. It may weigh at most as much as this many shifts.
MAX_PRIOR_SHIFTS = 1.0
_MEANS = special.expit(np.linspace(-8, 3, 56))
_STRENGTHS = np.geomspace(1, 1000, 19)


def sample_shared_prior(shift_counts: NDArray, turn_counts: NDArray) -> NDArray[np.float64]:
    """Draw the parameters (a, b) from their beta-binomial posterior, once per draw of the shifts.

    The hyperprior is proportional to (a + b) ** -2.5 (Gelman et al. 2013, section 5.3), on a grid
    of the prior's mean and its strength a + b, with a at most MAX_PRIOR_SHIFTS.

    Parameters
    ----------
    shift_counts : int array of shape (n_speakers, n_draws)
    turn_counts : int array of shape (n_speakers,)

    Returns
    -------
    float array of shape (2, n_draws)
    """
    mean, strength = (axis.ravel() for axis in np.meshgrid(_MEANS, _STRENGTHS))
    is_allowed = mean * strength <= MAX_PRIOR_SHIFTS
    mean, strength = mean[is_allowed], strength[is_allowed]
    a, b = mean * strength, (1 - mean) * strength
    log_posterior = (
        np.log(mean * (1 - mean) / np.sqrt(strength))
        + _sum_log_rising_factorials(shift_counts, a)
        + _sum_log_rising_factorials(turn_counts[:, None] - shift_counts, b)
        - _sum_log_rising_factorials(turn_counts[:, None], strength)
    )
    noise = np.random.default_rng(0).gumbel(size=log_posterior.shape)
    chosen = (log_posterior + noise).argmax(axis=1)
    return np.array([a[chosen], b[chosen]])


def _sum_log_rising_factorials(counts: NDArray, base: NDArray) -> NDArray[np.float64]:
    """Return the (draw, base) sum over speakers of log Gamma(base + count) / Gamma(base)."""
    values, index = np.unique(counts, return_inverse=True)
    draw = np.broadcast_to(np.arange(counts.shape[1]), counts.shape)
    histogram = sparse.csr_array((np.ones(counts.size), (draw.ravel(), index.ravel())))
    return histogram @ (special.gammaln(base + values[:, None]) - special.gammaln(base))
