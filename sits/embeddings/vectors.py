"""A table of static token vectors, and text embeddings as weighted sums of its rows."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import batched
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from tokenizers import CompiledTokenizer, Tokenizer

from sits.io.arrays import load_arrays, save_arrays

FORMAT_VERSION = 1
ENGLISH_VECTORS_PATH = Path(__file__).with_name("english.npz")
WHITENING_EXPONENT = 0.75  # On each dimension's standard deviation
_BATCH_SIZE = 10_000  # Texts per tokenizer call


@dataclass(frozen=True, eq=False)
class WordVectors:
    """One vector and one weight per entry of a subword vocabulary."""

    tokenizer_json: str
    # (token, dimension): unit vectors times 127, with dimensions in order of decreasing variance
    quantized: NDArray[np.int8]
    weights: NDArray[np.float32]  # Per token, from 0 to 1; frequent tokens weigh less
    credit: str

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        return compile_tokenizer(self.tokenizer_json)

    @cached_property
    def _weighted(self) -> NDArray[np.float32]:
        return self.quantized * (self.weights[:, None] / np.float32(127))

    @cached_property
    def _whitening_scales(self) -> NDArray[np.float32]:
        rows = self.quantized[self.quantized.any(axis=1)]
        squares = np.einsum("ij,ij->j", rows, rows, dtype=np.int64)  # The table is centered
        # A small vocabulary leaves dimensions that hold only rounding error, which is below 1.
        deviations = np.sqrt(squares / max(len(rows), 1)).clip(1)
        return (deviations**-WHITENING_EXPONENT).astype(np.float32)

    def count_tokens(self, texts: Iterable[str]) -> sparse.csr_array:
        """Return a (text, token) matrix with an entry of 1 per occurrence, in text order."""
        return count_tokens(self._tokenizer, texts)

    def sum_whitened_vectors(self, tokens: sparse.csr_array) -> NDArray[np.float32]:
        """Return weighted sums of partly whitened vectors, for the output of `count_tokens`.

        The leading dimensions vary most, but say little about a text's subject. Scaling them down
        separates neighbouring subjects better.
        """
        token_ids, columns = np.unique(tokens.indices, return_inverse=True)
        vectors = normalize_rows(self.quantized[token_ids] * self._whitening_scales)
        shape = tokens.shape[0], len(token_ids)
        counts = sparse.csr_array((tokens.data, columns, tokens.indptr), shape=shape)
        return counts @ (vectors * self.weights[token_ids, None])

    def embed(self, texts: Iterable[str], *, normalize: bool = True) -> NDArray[np.float32]:
        """Return the weighted sum of each text's token vectors.

        Parameters
        ----------
        texts : iterable of str
        normalize : bool
            Scale each row to unit length, so that a dot product is a cosine. Unnormalized rows
            are additive: their sum is the embedding of the concatenated texts.

        Returns
        -------
        float32 array of shape (n_texts, n_dimensions)
            The row of a text without known tokens is zero.
        """
        sums = self.count_tokens(texts) @ self._weighted
        return normalize_rows(sums) if normalize else sums

    def save(self, path: Path) -> None:
        arrays = {
            "tokenizer": np.frombuffer(zlib.compress(self.tokenizer_json.encode()), np.uint8),
            "quantized": self.quantized,
            "weights": self.weights,
            "credit": self.credit,
        }
        save_arrays(path, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, FORMAT_VERSION)
        tokenizer_json = zlib.decompress(arrays["tokenizer"].tobytes()).decode()
        return cls(tokenizer_json, arrays["quantized"], arrays["weights"], str(arrays["credit"]))


@cache
def load_english_vectors() -> WordVectors:
    """Return the packaged English table."""
    return WordVectors.load(ENGLISH_VECTORS_PATH)


def embed_texts(texts: Iterable[str], *, normalize: bool = True) -> NDArray[np.float32]:
    """Embed English texts with the packaged table. See `WordVectors.embed`."""
    return load_english_vectors().embed(texts, normalize=normalize)


def normalize_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row to unit length. A zero row stays zero."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def compile_tokenizer(tokenizer_json: str) -> CompiledTokenizer:
    """Build a tokenizer that neither pads nor truncates."""
    tokenizer = Tokenizer.from_str(tokenizer_json)
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


def count_tokens(tokenizer: CompiledTokenizer, texts: Iterable[str]) -> sparse.csr_array:
    """Return a (text, token) matrix with an entry of 1 per occurrence, in text order."""
    token_ids: list[NDArray[np.int32]] = []
    for batch in batched(texts, _BATCH_SIZE, strict=False):
        # The tokenizer rejects lone surrogates, which `replace` turns into question marks.
        encodable = [text.encode(errors="replace").decode() for text in batch]
        encodings = tokenizer.encode_batch(encodable, add_special_tokens=False)
        token_ids += [np.array(encoding.ids, dtype=np.int32) for encoding in encodings]
    offsets = np.cumsum([0, *map(len, token_ids)])
    indices = np.concatenate([np.zeros(0, np.int32), *token_ids])
    shape = (len(token_ids), tokenizer.get_vocab_size())
    return sparse.csr_array((np.ones(len(indices), np.float32), indices, offsets), shape=shape)
