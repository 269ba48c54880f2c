"""The segment priors of `ensemble` with `evidence` false. See docs/ensemble.md."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens
from sits.samplers._kernels.cohesion import compute_span_likelihoods
from sits.samplers.settings import ModelSettings

GRANULARITY = {"coarsest": 0.25, "coarser": 0.5, "auto": 1.0, "finer": 2.0, "finest": 4.0}
COUNT_PRIOR_EXPONENT = 8  # Exponent on the Poisson prior of the shift count
MAX_LOG_ODDS = 5.0  # Bound on the count prior's log odds per shift
SEGMENT_COUNT_PENALTY = 6.0  # Log-odds penalty per shift of deviation from `segments`
COHESION_WEIGHT = 0.5
COHESION_MASS = 1500.0  # Minimum total prior count of a segment, in tokens
COHESION_LOCAL = 0.9  # Mixture weight of the conversation's word frequencies against the corpus's
LENGTH_PENALTY_EXPONENT = 3.0  # Exponent of the penalty on segments under half the expected length
HORIZON = 64  # Maximum span, in turns, over which word repetition counts


def compute_expected_shifts(tokens: Tokens, settings: ModelSettings) -> NDArray[np.float64]:
    """Return the prior mean shift count per conversation, which is sublinear in its length."""
    size = np.diff(tokens.turn_start[tokens.conversation_start])
    free = np.diff(tokens.conversation_start) - 1
    default_count = np.maximum(3.8 * (size / 1000) ** 0.3, size / 1500)
    default_count = np.minimum(default_count, np.minimum(size / 150, free / 3)).clip(0.01)
    if settings.segments is not None:
        target_count = (settings.segments - 1) * default_count / default_count.mean() + 0.5
    else:
        target_count = default_count * GRANULARITY[settings.granularity or "auto"]
    return np.minimum(target_count, 0.9 * free).clip(0.01)


def compute_count_odds(
    tokens: Tokens, expected: NDArray[np.float64], settings: ModelSettings
) -> NDArray[np.float64]:
    """Return `State.count_odds` centred on `expected`; stronger for a user-set granularity."""
    conversation = tokens.turn_conversation
    shifts = np.arange(tokens.n_turns) - tokens.conversation_start[conversation]
    if settings.segments is not None:
        return np.exp(SEGMENT_COUNT_PENALTY * (expected[conversation] - shifts - 1).clip(-10, 10))
    log_odds = COUNT_PRIOR_EXPONENT * np.log(expected[conversation] / (shifts + 1))
    bound_scale = GRANULARITY[settings.granularity or "auto"] ** 2
    return np.exp(
        log_odds.clip(-MAX_LOG_ODDS / min(bound_scale, 1), MAX_LOG_ODDS * max(bound_scale, 1))
    )


@lru_cache(maxsize=1)  # Shared by all restarts
def compute_segment_scores(tokens: Tokens, settings: ModelSettings) -> NDArray[np.float32]:
    """Return `State.segment_scores`: the cohesion and length terms, except in plain P-SITS."""
    expected = compute_expected_shifts(tokens, settings)
    scores = np.zeros((tokens.n_turns, 1), dtype=np.float32)
    if not settings.is_plain:
        scores = compute_cohesion_scores(tokens)
        penalise_short_segments(scores, tokens, expected, LENGTH_PENALTY_EXPONENT)
    return scores


def compute_cohesion_scores(tokens: Tokens) -> NDArray[np.float32]:
    """Return the lexical cohesion of each segment, indexed by (first turn, length - 1).

    Scores are relative to the same words with no preceding shift. That baseline cancels in every
    ratio, and lets a segment longer than the horizon use the last column.
    """
    turn_conversation, turn = tokens.turn_conversation, np.arange(tokens.n_turns)
    conversation = np.repeat(turn_conversation.astype(np.int64), np.diff(tokens.turn_start))
    _, pair, count = np.unique(
        conversation * tokens.n_words + tokens.word, return_inverse=True, return_counts=True
    )
    local = count[pair] / np.bincount(conversation)[conversation]
    overall = np.bincount(tokens.word)[tokens.word] / tokens.n_tokens
    # The mass grows with the conversation's length; otherwise every split would raise the score.
    mass = np.maximum(COHESION_MASS, np.bincount(conversation) / 2)
    base = mass[conversation] * (COHESION_LOCAL * local + (1 - COHESION_LOCAL) * overall)
    scores = compute_span_likelihoods(tokens, base, mass[turn_conversation], HORIZON)

    window_start = np.maximum(tokens.conversation_start[turn_conversation], turn + 1 - HORIZON)
    turn_scores = (
        scores[window_start, turn - window_start]
        - (turn > window_start) * scores[window_start, turn - window_start - 1]
    )
    baseline = np.append(0, turn_scores.cumsum(dtype=np.float64))
    end = tokens.conversation_start[turn_conversation + 1]
    for d in range(HORIZON):
        scores[:, d] -= baseline[np.minimum(turn + d + 1, end)] - baseline[:-1]
    scores *= COHESION_WEIGHT
    return scores


def penalise_short_segments(
    scores: NDArray[np.float32], tokens: Tokens, expected: NDArray[np.float64], exponent: float
) -> None:
    """Lower `scores` in place for short segments, so that an outlier turn is not a segment."""
    conversation, turn = tokens.turn_conversation, np.arange(tokens.n_turns)
    size = np.diff(tokens.turn_start[tokens.conversation_start])
    half_length = (size / (1 + expected) / 2)[conversation]
    end = tokens.conversation_start[conversation + 1]
    for d in range(scores.shape[1] - 1):
        length = tokens.turn_start[np.minimum(turn + d + 1, end)] - tokens.turn_start[:-1]
        scores[:, d] += exponent * np.log(np.minimum(length / half_length, 1))
