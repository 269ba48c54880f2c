"""Construction of the lattice: blocks of sentences, and the weights of segments between them."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from sits.shifts._windows import compute_span_cohesion
from sits.shifts.lattice import Lattice, find_group_maxima
from sits.shifts.layout import Indices, Sentences, accumulate, expand_offsets
from sits.shifts.span_vectors import SpanVectors

BLOCK_MASS = 0.06  # The summed shift probability of a block's sentences
HORIZON = 64  # Blocks; the score of a longer segment is that of its first HORIZON blocks
MIN_LOG_ODDS = -15.0
# docs/ensemble.md says on which conversations the following constants were chosen.
SHARPNESS = 1.6  # The log odds in the lattice are SHARPNESS * (the network's) + BIAS
BIAS = 0.6
BIAS_WITHOUT_VECTORS = 0.35  # The vectors' score opposes shifts on average, and BIAS offsets that
# The first turn cannot shift, and its reply gets some of the change from a welcome to a topic.
SECOND_TURN_BIAS = -1.25
RATE_EXPONENT = 0.5  # On a conversation's rate of shifts, relative to the usual one
USUAL_SEGMENT_WORDS = 800
RATE_PRIOR_SHIFTS = 2.0
SIZE_EXPONENT = -0.45  # On a conversation's words: the longer it is, the broader its main topics
SIZE_RANGE = (4000, 10_000, 40_000)  # Words: the smallest that counts, the neutral, the largest
WORD_WEIGHT = 0.03
WORD_PRIOR_MASS = 3000.0  # Content words
VECTOR_WEIGHT = 1.5
VECTOR_PRIOR_MASS = 55.0  # Content words
VECTOR_COMPLEXITY = 1.8  # Half the effective number of dimensions


def build_lattice(sentences: Sentences, log_odds: NDArray, vectors: NDArray | None) -> Lattice:
    """Combine the evidence for a shift at each sentence with the weights of whole segments.

    Parameters
    ----------
    sentences : Sentences
    log_odds : float array of shape (n_sentences,)
        From `ShiftModel.predict`.
    vectors : float array of shape (n_sentences, n_dimensions), or None
        `Inputs.vectors`.
    """
    conversation, first = sentences.conversation, sentences.first_sentence
    log_odds = np.where(sentences.is_eligible, log_odds.clip(MIN_LOG_ODDS, -MIN_LOG_ODDS), -np.inf)
    probability = expit(log_odds.astype(float))
    block_start = _find_blocks(sentences, probability)
    block_conversation = conversation[block_start]
    # A segment runs from block i to block end[i, d], and is measured between their `cut` sentences.
    cut = np.append(find_group_maxima(probability, block_start), len(sentences))
    end = np.arange(len(block_start))[:, None] + np.arange(1, HORIZON + 1)
    end = np.minimum(end, np.searchsorted(block_start, first)[block_conversation + 1, None])

    cohesion = WORD_WEIGHT * score_word_cohesion(sentences, cut, end)
    if vectors is not None:
        cohesion += VECTOR_WEIGHT * _score_vector_cohesion(sentences, vectors, cut, end)
    scores = _subtract_baseline(cohesion, end)
    log_odds = SHARPNESS * log_odds + (BIAS_WITHOUT_VECTORS if vectors is None else BIAS)
    log_odds += SECOND_TURN_BIAS * sentences.is_second_turn
    log_odds += _compute_conversation_bias(sentences, log_odds)[conversation]
    return Lattice(
        log_odds=log_odds.clip(2 * MIN_LOG_ODDS).astype(np.float32),
        offset=sentences.offset,
        turn_start=sentences.turn_start,
        speaker=sentences.speaker,
        conversation_start=sentences.conversation_start,
        block_start=block_start,
        segment_scores=scores.astype(np.float32),
    )


def _compute_conversation_bias(sentences: Sentences, log_odds: NDArray) -> NDArray[np.float64]:
    """Return the log of a factor on each conversation's odds, from its shifts and its size.

    Where the topic clearly shifts often, a doubtful shift is likelier too. Without that step of
    empirical Bayes, differences between conversations are attenuated.
    """
    word_count = np.bincount(sentences.conversation, sentences.word_count)
    shift_count = np.bincount(sentences.conversation, expit(log_odds))
    usual_count = word_count / USUAL_SEGMENT_WORDS
    rate = (shift_count + RATE_PRIOR_SHIFTS) / (usual_count + RATE_PRIOR_SHIFTS)
    smallest, neutral, largest = SIZE_RANGE
    size = word_count.clip(smallest, largest) / neutral
    return RATE_EXPONENT * np.log(rate) + SIZE_EXPONENT * np.log(size)


def score_word_cohesion(sentences: Sentences, cut: Indices, end: Indices) -> NDArray[np.float32]:
    """Return the log likelihood ratio of the sentences from cut[i] to cut[end[i, d]].

    The ratio is that of a Dirichlet-multinomial around the conversation's own discounted word
    frequencies to the multinomial with those frequencies.
    """
    conversation = sentences.conversation[expand_offsets(sentences.token_start)]
    word, count = sentences.conversation_words
    prior = WORD_PRIOR_MASS * (count[word] - 0.7) / np.bincount(conversation)[conversation]
    return compute_span_cohesion(word, prior, WORD_PRIOR_MASS, sentences.token_start[cut], end)


def _score_vector_cohesion(
    sentences: Sentences, vectors: NDArray, cut: Indices, end: Indices
) -> NDArray[np.float64]:
    """Score segments as if their vectors were Gaussian around a mean of the segment's own."""
    first, conversation = sentences.first_sentence[:-1], sentences.conversation
    mass = np.linalg.norm(vectors, axis=1)
    mean = np.add.reduceat(vectors, first) / np.add.reduceat(mass, first).clip(1e-9)[:, None]
    centered = vectors - mass[:, None] * mean[conversation]
    size = np.diff(sentences.token_start[sentences.first_sentence])
    variance = np.add.reduceat(np.vecdot(centered, centered), first) / size.clip(1)
    centered /= np.sqrt(variance.clip(1e-3))[conversation, None]
    sums, position = accumulate(centered)[cut], sentences.token_start[cut]
    start = np.arange(len(end)).repeat(HORIZON)
    squared_norms = SpanVectors(sums, start, end.ravel()).squared_norms.reshape(end.shape)
    count = position[end] - position[:-1, None]
    fit = squared_norms / (count + VECTOR_PRIOR_MASS)
    return fit - VECTOR_COMPLEXITY * np.log1p(count / VECTOR_PRIOR_MASS)


def _find_blocks(sentences: Sentences, probability: NDArray) -> Indices:
    """Return each block's first sentence. A likely sentence has a block to itself."""
    total = accumulate(probability)
    level = (total[1:] - total[sentences.first_sentence[sentences.conversation]]) // BLOCK_MASS
    starts = (np.diff(level, prepend=-1) != 0) | (np.roll(probability, 1) > BLOCK_MASS)
    starts |= sentences.is_eligible & ~np.roll(sentences.is_eligible, 1)
    starts[sentences.first_sentence[:-1]] = True
    return np.flatnonzero(starts)


def _subtract_baseline(scores: NDArray, end: Indices) -> NDArray[np.float64]:
    """Subtract what each block adds to the longest segment that reaches it.

    Every segmentation loses the same total, and a segment beyond the horizon gains nothing more.
    """
    index = np.arange(len(end))
    first = np.searchsorted(end[:, -1], index, side="right")
    gain = scores[first, index - first] - (index > first) * scores[first, index - first - 1]
    baseline = accumulate(gain)
    return scores - (baseline[end] - baseline[:-1, None])
