"""The evidence model's inputs, for each of its three variants."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sits.embeddings.vectors import WordVectors, load_english_vectors
from sits.shifts.cohesion import compute_vector_features, compute_word_features
from sits.shifts.cues import hash_ngrams
from sits.shifts.layout import Sentences
from sits.shifts.structure import Features, compute_structure_features

# english: all features. vectors: all but cue wording. words: neither cue wording nor vectors.
type Variant = Literal["english", "vectors", "words"]


@dataclass(frozen=True)
class Inputs:
    """What is known of each sentence before any trained weight is applied."""

    variant: Variant
    features: Features
    ngrams: sparse.csr_array | None  # (sentence, hashed n-gram); only for the English variant
    vectors: NDArray[np.float32] | None  # (sentence, dimension), for the segments' cohesion


def compute_inputs(sentences: Sentences, vectors: WordVectors | None) -> Inputs:
    """Compute the features. A sentence's features depend on its own conversation alone.

    Parameters
    ----------
    sentences : Sentences
    vectors : WordVectors or None
        The packaged English table, a table for another language, or None to use words alone.
    """
    parts, ngrams, rows = [], [], []
    is_english = vectors is not None and vectors is load_english_vectors()
    for batch in sentences.split_batches():
        features = compute_structure_features(batch) | compute_word_features(batch)
        if vectors is not None:
            tokens = vectors.count_tokens(batch.texts)
            sums = vectors.sum_whitened_vectors(tokens)
            features |= compute_vector_features(batch, sums)
            rows.append(sums)
            if is_english:
                ngrams.append(hash_ngrams(tokens))
        parts.append({name: values.astype(np.float32) for name, values in features.items()})
    features = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if is_english:
        return Inputs(
            "english", features, sparse.vstack(ngrams, format="csr"), np.concatenate(rows)
        )
    if vectors is None:
        return Inputs("words", features, None, None)
    return Inputs("vectors", features, None, np.concatenate(rows))


def stack_features(features: Features, names: Iterable[str]) -> NDArray[np.float32]:
    """Return the (sentence, feature) matrix of the features `names`."""
    return np.array([features[name] for name in names], dtype=np.float32).T
