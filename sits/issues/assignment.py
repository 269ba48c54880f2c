"""Definition of the issues, by clustering or from a codebook, and their shares of each passage.

An issue is a direction in the space of word vectors. The directions depend on the text alone, so
they are the same for every seed and model. The draws only determine where an issue may change.
"""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sits.core.errors import InputError
from sits.corpus.corpus import Corpus
from sits.corpus.words import split_words, strip_clitics
from sits.embeddings.vectors import embed_texts, normalize_rows
from sits.issues.hmm import compute_state_probabilities
from sits.issues.passages import MAX_PASSAGE_TOKENS, Passages
from sits.issues.word_vectors import build_lsa_vectors, build_static_vectors

MAX_DEFAULT_ISSUE_COUNT = 50
_MERGE_COSINE = 0.6  # Unless the user sets the count, issues this similar are merged
_LSA_VARIANCE_SHARE = 0.15  # In English; the static vectors have the rest
_MAX_CLUSTERED_BLOCKS = 20_000  # k-means sees evenly spaced blocks; the refinement sees all
_NEIGHBOR_WEIGHT = 0.25  # Of the two adjacent blocks in the vector that k-means clusters
_REFINEMENT_ITERATIONS = 3
_REFINEMENT_SCALE = 12  # Log likelihood per unit of dot product between a block and an issue
_ASSIGNMENT_SCALE = 10  # The same, for the final assignment of passages
_BASE_SWITCH_PROBABILITY = 0.01  # Per block, or per full passage
_SHIFT_SWITCH_PROBABILITY = 0.9  # Given a topic shift
_CODEBOOK_ADAPTATION = 0.5  # Weight of an issue's passages, relative to its description
_CODEBOOK_PRIOR_BLOCKS = 5  # An issue with this many blocks gets half of that weight


def discover_issues(
    corpus: Corpus, blocks: Passages, weights: NDArray, issue_count: int | None
) -> NDArray[np.float32]:
    """Cluster the blocks by k-means, and refine the clusters by EM under a hidden Markov model.

    Parameters
    ----------
    corpus : Corpus
    blocks : Passages
    weights : float array of shape (n_words,)
    issue_count : int or None
        By default from 2 to MAX_DEFAULT_ISSUE_COUNT, by the size of the corpus.

    Returns
    -------
    float array of shape (n_words, n_issues)
        Each word's score for each issue. Issues without any block are omitted.
    """
    word_vectors = build_lsa_vectors(blocks.counts, weights)
    if corpus.settings.language == "en":
        static_vectors = build_static_vectors(corpus.vocabulary, blocks.counts, weights)
        word_vectors = np.hstack(
            [
                word_vectors * _LSA_VARIANCE_SHARE**0.5,
                static_vectors * (1 - _LSA_VARIANCE_SHARE) ** 0.5,
            ]
        )
    block_vectors = blocks.counts @ word_vectors

    link = np.float32(_NEIGHBOR_WEIGHT) * ~blocks.is_conversation_start[1:, None]
    smoothed = block_vectors.copy()
    smoothed[1:] += link * block_vectors[:-1]
    smoothed[:-1] += link * block_vectors[1:]
    points = normalize_rows(smoothed[blocks.sizes > 0])
    points = points[:: -(-len(points) // _MAX_CLUSTERED_BLOCKS)]
    cluster_count = issue_count or _choose_issue_count(corpus.n_tokens)
    k_means = KMeans(min(cluster_count, len(points)), n_init=3, random_state=0)
    # Repeated text can give fewer distinct points than clusters; empty clusters are dropped below.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        centroids = normalize_rows(k_means.fit(points).cluster_centers_)

    for _ in range(_REFINEMENT_ITERATIONS):
        shares = _assign_blocks(blocks, block_vectors @ centroids.T)
        shares = shares[:, np.unique(shares[blocks.sizes > 0].argmax(axis=1))]
        if issue_count is None:
            shares = _merge_similar_issues(shares, block_vectors)
        order = np.argsort(-(blocks.sizes @ shares), kind="stable")
        centroids = normalize_rows(shares[:, order].T @ block_vectors)
    return word_vectors @ centroids.T


def apply_codebook(
    corpus: Corpus, blocks: Passages, weights: NDArray, codebook: pd.DataFrame
) -> NDArray[np.float32]:
    """Start from the descriptions in `codebook`, and adapt each issue to its own passages.

    The other parameters and the result are as in `discover_issues`, with every issue kept.
    """
    texts = codebook["name"] + ". " + codebook["description"]
    if corpus.settings.language == "en":
        word_vectors = build_static_vectors(corpus.vocabulary, blocks.counts, weights)
        anchors = embed_texts(texts)
        anchors -= anchors.mean(axis=0)
    else:
        word_vectors = build_lsa_vectors(blocks.counts, weights)
        anchors = np.array([word_vectors[_find_words(corpus, text)].sum(axis=0) for text in texts])
    centroids = anchors = normalize_rows(anchors)
    block_vectors = blocks.counts @ word_vectors
    for _ in range(_REFINEMENT_ITERATIONS):
        shares = _assign_blocks(blocks, block_vectors @ centroids.T)
        sizes = shares.sum(axis=0)[:, None]
        adaptation = _CODEBOOK_ADAPTATION * sizes / (sizes + _CODEBOOK_PRIOR_BLOCKS)
        centroids = normalize_rows(anchors + adaptation * normalize_rows(shares.T @ block_vectors))
    return word_vectors @ centroids.T


def assign_passages(
    passages: Passages, word_scores: NDArray, shift_probability: NDArray, shift_position: NDArray
) -> NDArray[np.float64]:
    """Return each passage's probability of each issue, given its neighbours and the shifts.

    Parameters
    ----------
    passages : Passages
    word_scores : float array of shape (n_words, n_issues)
    shift_probability : float array of shape (n_turns,)
    shift_position : float array of shape (n_turns,)
        Where each turn would shift, from 0 (its start) to 1 (its end).

    Returns
    -------
    float array of shape (n_passages, n_issues)
    """
    part_counts = np.bincount(passages.turn_row)
    part = np.minimum(np.round(shift_position * part_counts), part_counts - 1).astype(int)
    switch = _BASE_SWITCH_PROBABILITY * passages.sizes / MAX_PASSAGE_TOKENS + 1e-9
    switch[part_counts.cumsum() - part_counts + part] += (
        _SHIFT_SWITCH_PROBABILITY * shift_probability
    )
    scores = _ASSIGNMENT_SCALE * (passages.counts @ word_scores)
    return compute_state_probabilities(scores, switch, passages.is_conversation_start)


def _choose_issue_count(token_count: int) -> int:
    """Return one issue per 160 tokens up to 25, and then a count that grows as the square root."""
    count = max(min(token_count / 160, 25), np.sqrt(token_count) / 7)
    return int(np.clip(round(count), 2, MAX_DEFAULT_ISSUE_COUNT))


def _merge_similar_issues(shares: NDArray, block_vectors: NDArray) -> NDArray[np.float32]:
    """Sum the columns of `shares` for the two nearest issues, until none reach _MERGE_COSINE."""
    sums, merge = shares.T @ block_vectors, np.eye(shares.shape[1], dtype=np.float32)
    while True:
        centroids = normalize_rows(merge @ sums)
        cosines = np.triu(centroids @ centroids.T, 1)
        kept, dropped = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[kept, dropped] < _MERGE_COSINE:
            return shares @ merge.T
        merge[kept] += merge[dropped]
        merge = np.delete(merge, dropped, axis=0)


def _assign_blocks(blocks: Passages, scores: NDArray) -> NDArray[np.float32]:
    switch = np.full(len(scores), _BASE_SWITCH_PROBABILITY)
    return compute_state_probabilities(
        _REFINEMENT_SCALE * scores, switch, blocks.is_conversation_start
    ).astype(np.float32)


def _find_words(corpus: Corpus, text: str) -> list[int]:
    """Return the vocabulary indices of the words of a codebook entry."""
    language = corpus.settings.language
    words = {strip_clitics(word, language) for word in split_words(text, language)}
    indices = [index for index, word in enumerate(corpus.vocabulary) if word in words]
    if not indices:
        raise InputError(
            f"No word of the codebook entry '{text[:80]}' occurs in the corpus. Outside English, "
            "give seed words as the tables' keywords spell them."
        )
    return indices
