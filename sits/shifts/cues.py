"""Cue wording in English: hashed n-grams of a sentence, and features of their trained scores."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sits.embeddings.vectors import load_english_vectors
from sits.shifts.layout import Sentences, accumulate, compute_group_means, expand_offsets
from sits.shifts.structure import Features

HASH_SIZE = 2**18
MAX_CUE_TOKENS = 24  # Only the start of a long sentence is read
MAX_COMMON_WEIGHT = 0.95  # Rarer tokens count as one placeholder, so that no subject is a cue
CUE_STEPS = (0, -1, 1)  # The cue model reads a sentence, the previous one and the next one
_IGNORED = "uh um er erm ah , - . ' ’ \" “ ”"  # Transcribers differ in these
_MULTIPLIER = 1_000_003


@cache
def _build_token_classes() -> NDArray[np.int64]:
    """Per token: 0 if it is ignored, 1 if it is rare, and otherwise a class of its own."""
    vectors = load_english_vectors()
    classes = np.where(vectors.weights < MAX_COMMON_WEIGHT, np.arange(len(vectors.weights)) + 2, 1)
    classes[vectors.count_tokens([_IGNORED]).indices] = 0
    return classes


def hash_ngrams(tokens: sparse.csr_array) -> sparse.csr_array:
    """Return the (sentence, HASH_SIZE) n-gram features of `WordVectors.count_tokens` output."""
    token, row = _build_token_classes()[tokens.indices], expand_offsets(tokens.indptr)
    is_kept = (token > 0) & ~((token == 1) & (np.roll(token, 1) == 1) & (np.roll(row, 1) == row))
    token, row = token[is_kept], row[is_kept]
    index = np.arange(len(row)) - np.searchsorted(row, row)
    token, row, index = (values[index < MAX_CUE_TOKENS] for values in (token, row, index))
    bigram = token * _MULTIPLIER + np.where(index > 0, np.roll(token, 1), 0) + 1
    trigram = bigram * _MULTIPLIER + np.where(index > 1, np.roll(token, 2), 0) + 1
    opening = -token * 7919
    is_opening = index < 4
    keys = np.concatenate([token, bigram, trigram, opening[is_opening]])
    rows = np.concatenate([row, row, row, row[is_opening]])
    columns = (keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(46)).astype(int)
    shape = (tokens.shape[0], HASH_SIZE)
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    sizes = np.diff(matrix.indptr)
    matrix.data = np.repeat((sizes + 10.0) ** -0.35, sizes).astype(np.float32)
    return matrix


def compute_cue_features(sentences: Sentences, scores: NDArray) -> Features:
    """Return features of `scores`, which has a row per sentence and a column per CUE_STEPS."""
    centered = [
        column - compute_group_means(column, sentences.conversation, 20) for column in scores.T
    ]
    opens, closes, follows = centered
    total = sum(
        map(sentences.lag_sentences, centered, CUE_STEPS, strict=True), np.zeros(len(sentences))
    )
    turn, turn_start = sentences.turn, sentences.turn_start
    turn_best = np.maximum.reduceat(total, turn_start[:-1])
    features = {"cue_total": total, "cue_uncentered": scores[:, 0], "cue_closes": closes}
    for step in range(-2, 4):
        features[f"cue_opens{step:+}"] = sentences.lag_sentences(opens, step)
    for step in (-2, -1):
        features[f"cue_closes{step:+}"] = sentences.lag_sentences(closes, step)
    for step in (0, 1):
        features[f"cue_follows{step:+}"] = sentences.lag_sentences(follows, step)
    for step in range(-2, 3):
        features[f"cue_turn{step:+}"] = sentences.lag_turns(turn_best, step)
    running, index = accumulate(np.exp(total.clip(-5, 5))), np.arange(len(sentences))
    spans = {"turn": (turn_start[turn], turn_start[turn + 1])}
    spans |= {str(w): (sentences.clip(index - w), sentences.clip(index + w + 1)) for w in (5, 20)}
    for name, (start, end) in spans.items():
        features[f"cue_before_{name}"] = np.log1p(running[:-1] - running[start])
        features[f"cue_after_{name}"] = np.log1p(running[end] - running[1:])
    centered_best = turn_best - compute_group_means(turn_best, sentences.turn_conversation)
    speaker_mean = compute_group_means(centered_best, sentences.participant, prior_count=5)
    return features | {"cue_speaker": speaker_mean[turn]}
