"""Training of the cue weights: a logistic regression on the n-grams around a sentence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sits.shifts.cues import CUE_STEPS, HASH_SIZE
from sits.shifts.genre import CueSentences, Genre
from sits.shifts.layout import Indices
from sits.shifts.logistic import fit_logistic

NEGATIVE_SAMPLE_SIZE = 12_000  # Sentences without a shift that are sampled from each genre
NEGATIVE_WEIGHT = 1 / 8  # Balances the classes
OPENING_WEIGHT, CLOSING_WEIGHT = 0.8, 0.4  # Of each of the CueSentences
PENALTY = 1.0
FOLD_COUNT = 3
INTERCEPT_SCALE = 3.0  # The value of an intercept's column, which weakens its penalty


def fit_cues(
    genres: Sequence[Genre], examples: CueSentences
) -> tuple[NDArray[np.float32], list[NDArray]]:
    """Return the cue weights, and each genre's (sentence, CUE_STEPS) out-of-fold scores.

    Every other conversation is scored by weights that were fitted without its whole genre, so
    that the networks learn how far to trust the cues in a genre that they have not seen.
    """
    natural = [genre for genre in genres if not genre.is_synthetic]
    occurs = [np.bincount(genre.ngrams.indices, minlength=HASH_SIZE) >= 3 for genre in natural]
    occurs.append(np.bincount(examples.ngrams.indices, minlength=HASH_SIZE) > 0)
    columns = np.flatnonzero(np.sum(occurs, axis=0) >= 2)  # N-grams of one source do not transfer
    parts = []  # Of each source: n-grams, labels, weights, folds and whether a turn starts
    for genre in natural:
        rows, weight = _sample_sentences(genre)
        ngrams, sentences = genre.ngrams[:, columns], genre.sentences
        context = [ngrams[(rows + step).clip(max=len(sentences) - 1)] for step in CUE_STEPS]
        fold, starts_turn = sentences.conversation[rows] % FOLD_COUNT, sentences.offset[rows] == 0
        parts.append((context, genre.is_shift[rows], weight, fold, starts_turn))
    ngrams, ones = examples.ngrams[:, columns], np.ones(len(examples.opens_topic))
    for own_step, label, scale in (
        (0, examples.opens_topic, OPENING_WEIGHT),
        (-1, examples.closes_topic, CLOSING_WEIGHT),
    ):
        context = [ngrams * (step == own_step) for step in CUE_STEPS]
        parts.append((context, label, scale * ones, np.full(len(ones), FOLD_COUNT), ones == 0))
    contexts, *others = zip(*parts, strict=True)
    label, weight, fold, starts_turn = map(np.concatenate, others)
    source = np.repeat(np.arange(len(parts)), [context[0].shape[0] for context in contexts])
    intercepts = INTERCEPT_SCALE * np.column_stack([np.eye(len(parts))[source], starts_turn])
    matrix = sparse.hstack(
        [sparse.block_array(contexts), sparse.csr_array(intercepts)], format="csr", dtype=np.float32
    )
    matrix.eliminate_zeros()

    def fit_weights(is_used: NDArray[np.bool_]) -> NDArray[np.float32]:
        fitted = fit_logistic(matrix[is_used], label[is_used], PENALTY, weights=weight[is_used])
        table = np.zeros((HASH_SIZE, len(CUE_STEPS)), dtype=np.float32)
        table[columns] = fitted[: len(columns) * len(CUE_STEPS)].reshape(len(CUE_STEPS), -1).T
        return table

    fold_weights = [fit_weights(fold != index) for index in range(FOLD_COUNT)]
    scores = []
    for genre in genres:
        conversation = genre.sentences.conversation
        by_fold = np.array([genre.ngrams @ table for table in fold_weights])
        score = by_fold[conversation % FOLD_COUNT, np.arange(len(conversation))]
        if genre in natural:
            foreign = genre.ngrams @ fit_weights(source != natural.index(genre))
            score = np.where(conversation[:, None] % 2 == 0, foreign, score)
        scores.append(score)
    return fit_weights(fold >= 0), scores


def _sample_sentences(genre: Genre) -> tuple[Indices, NDArray[np.float64]]:
    """Return the training sentences, which include every shift, and their weights."""
    sentences, is_shift = genre.sentences, genre.is_shift
    is_hard = sentences.offset == 0
    for step in (-1, 1):
        is_hard |= sentences.lag_sentences(is_shift, step) > 0
    rate = NEGATIVE_SAMPLE_SIZE / len(sentences) * np.where(is_hard, 1.5, 0.8)
    rate = np.where(is_shift, 1, rate.clip(max=1) * (genre.target == 0)) * sentences.is_eligible
    rows = np.flatnonzero(np.random.default_rng(0).random(len(rate)) < rate)
    # A genre's total weight grows only with the fourth root of its number of shifts.
    weight = min(genre.weight, 1) ** 0.5 * (1000 / is_shift[rows].sum()) ** 0.75 / rate[rows]
    return rows, weight * np.where(is_shift[rows], 1, NEGATIVE_WEIGHT)
