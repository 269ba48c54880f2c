"""Word vectors for issue detection: static English vectors and the corpus's own co-occurrences."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sits.corpus.corpus import Corpus
from sits.corpus.words import split_words
from sits.embeddings.vectors import embed_texts

MAX_LSA_DIMENSIONS = 50
_MIN_BURSTINESS = 0.02
_NAME_WEIGHT = 0.01


def find_name_words(corpus: Corpus) -> NDArray[np.bool_]:
    """Return, per vocabulary word, whether it is part of a speaker's name."""
    name_words = set(split_words(" ".join(corpus.speakers), corpus.settings.language))
    return np.array([word in name_words for word in corpus.vocabulary])


def compute_word_weights(block_counts: sparse.csr_array, is_name: NDArray[np.bool_]) -> NDArray:
    """Weight each word by its inverse document frequency times its burstiness.

    Burstiness is the fraction of a word's occurrences that repeat within a block or in the next
    one, in excess of chance. It is high for subject words and low for conversational ones.

    Parameters
    ----------
    block_counts : sparse array of shape (n_blocks, n_words)
    is_name : bool array of shape (n_words,)
        Speakers' names, which get almost no weight.

    Returns
    -------
    float array of shape (n_words,)
    """
    block_count = block_counts.shape[0]
    presence = (block_counts > 0).astype(np.float32)
    frequency, block_frequency = block_counts.sum(axis=0), presence.sum(axis=0)
    repeats = frequency - block_frequency + (presence[1:] * presence[:-1]).sum(axis=0)
    chance_repeats = frequency * -np.expm1(-3 * frequency / block_count) / 2
    burstiness = np.clip((repeats - chance_repeats + 0.3) / (frequency + 2), _MIN_BURSTINESS, 1)
    idf = np.log((block_count + 1) / (block_frequency + 0.5))
    return idf * burstiness * np.where(is_name, _NAME_WEIGHT, 1)


def build_static_vectors(
    vocabulary: list[str], block_counts: sparse.csr_array, weights: NDArray
) -> NDArray[np.float32]:
    """Return the packaged English vectors of `vocabulary`, shape (n_words, n_dimensions)."""
    return _standardize_vectors(embed_texts(vocabulary), block_counts, weights)


def build_lsa_vectors(block_counts: sparse.csr_array, weights: NDArray) -> NDArray[np.float32]:
    """Return latent semantic analysis vectors of the words, shape (n_words, n_dimensions)."""
    documents = normalize(sparse.csr_array(block_counts.sqrt() * weights))
    dimension_count = int(np.clip(documents.shape[0] // 4, 2, MAX_LSA_DIMENSIONS))
    _, _, components = randomized_svd(documents, dimension_count, n_iter=3, random_state=0)
    return _standardize_vectors(components.T, block_counts, weights)


def _standardize_vectors(
    vectors: NDArray, block_counts: sparse.csr_array, weights: NDArray
) -> NDArray[np.float32]:
    """Centre and weight `vectors`, and scale them so that blocks have unit mean square norm."""
    mass = block_counts.sum(axis=0) * weights
    weighted = ((vectors - mass @ vectors / mass.sum()) * weights[:, None]).astype(np.float32)
    scale = np.sqrt(np.square(block_counts @ weighted).sum(axis=1).mean())
    return weighted / max(float(scale), 1e-9)
