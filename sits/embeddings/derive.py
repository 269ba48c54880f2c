"""Derivation of a static table from a sentence encoder."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sits.embeddings.encoder import SentenceEncoder
from sits.embeddings.vectors import WordVectors, compile_tokenizer, count_tokens, normalize_rows

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSION_COUNT = 256
HALF_WEIGHT_FREQUENCY = 3e-4  # The relative frequency at which a token has the weight 1/2
_BATCH_SIZE = 512


def derive_vectors(
    corpora: Iterable[Iterable[str]], source: str = ENGLISH_ENCODER, *, only_seen: bool = False
) -> WordVectors:
    """Encode each vocabulary entry alone, then center, project, normalize and weight the vectors.

    Parameters
    ----------
    corpora : iterable of iterables of str
        Texts for the token frequencies f, averaged over the corpora. A token's weight is
        HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + f) (Arora, Liang and Ma 2017).
    source : str
        A directory or a model hub name; see `SentenceEncoder`.
    only_seen : bool
        Encode only the tokens that occur in `corpora`; all others get a zero vector.
    """
    encoder = SentenceEncoder(source)
    tokenizer = compile_tokenizer(encoder.tokenizer_json)
    counts = [count_tokens(tokenizer, texts).sum(axis=0) for texts in corpora]
    frequency = np.mean([count / max(count.sum(), 1) for count in counts], axis=0)
    is_encoded = frequency > 0 if only_seen else np.ones(len(frequency), dtype=bool)
    is_encoded[list(tokenizer.added_tokens)] = False
    token_ids = np.flatnonzero(is_encoded)

    first, last = tokenizer.encode("").ids  # The special tokens that enclose every input
    inputs = np.column_stack(np.broadcast_arrays(first, token_ids, last))
    batches = np.array_split(inputs, 1 + len(inputs) // _BATCH_SIZE)
    vectors = normalize_rows(np.concatenate([encoder.encode(batch) for batch in batches]))
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, :DIMENSION_COUNT]
    quantized = np.zeros((len(frequency), axes.shape[1]), dtype=np.int8)
    quantized[token_ids] = np.rint(127 * normalize_rows(vectors @ axes))
    weights = HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + frequency)
    credit = f"Derived from the sentence encoder {source}."
    return WordVectors(encoder.tokenizer_json, quantized, weights.astype(np.float32), credit)


def write_english_vectors(data_directory: Path, output_path: Path) -> None:
    """Derive the packaged table. `data_directory` holds the downloaded public corpora."""
    from sits.datasets import catalogue

    corpora = [
        catalogue.load(name, data_directory).utterances["text"]
        for name in ("ami", "committees", "primaries")
    ]
    derive_vectors(corpora).save(output_path)
