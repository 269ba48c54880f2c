"""The tokens of a sequence of spurts as flat arrays, with n-gram and phrase queries."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.agreement.arrays import BoolArray, HashArray, IntArray, expand_ranges, take_or_default
from sits.agreement.features.encoding import combine_hashes, hash_text
from sits.corpus.words import is_stop_word, split_words

# MRDA's spelling of each interjection, and a pattern for its other spellings.
_INTERJECTION_SPELLINGS = {
    "uhhuh": r"m+[- ]?hm+|u[hm][- ]?hu[hm]",
    "uhuh": r"uh-uh|mm-mm|nuh-uh",
    "huh": r"hm+|mm+",
    "okay": r"ok|o\.k|'kay|mm-?kay",
    "yep": r"yup",
}
_INTERJECTION = re.compile(
    r"(?<!\w)(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _INTERJECTION_SPELLINGS.items())
    + r")\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"([.?!])(?!\d)")
_PUNCTUATION_CODES = {"": 0, ".": 1, "!": 1, "?": 2}
QUESTION_MARK = _PUNCTUATION_CODES["?"]
CONTENT_WORDS = 0  # The n-gram order that selects unigrams without stop words


@dataclass(frozen=True)
class SpurtTokens:
    """Concatenated tokens. A position indexes these arrays; -1 denotes a missing spurt or token.

    Attributes
    ----------
    hashes : uint64 array of shape (n_tokens,)
    is_content : bool array of shape (n_tokens,)
        False for stop words.
    punctuation : int8 array of shape (n_tokens,)
        Code of the sentence-final punctuation after the token; 0 for none.
    offsets : int array of shape (n_spurts + 1,)
        Position of each spurt's first token.
    """

    hashes: HashArray
    is_content: BoolArray
    punctuation: NDArray[np.int8]
    offsets: IntArray
    _type_cache: dict[int, tuple[IntArray, HashArray, pd.Index]] = field(
        default_factory=dict, init=False
    )

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        """Tokenise one text per spurt."""
        words: list[str] = []
        sentence_ends: dict[int, int] = {}
        offsets = [0]
        for text in texts:
            parts = _SENTENCE_END.split(_INTERJECTION.sub(lambda match: str(match.lastgroup), text))
            for sentence, mark in zip(parts[::2], [*parts[1::2], ""], strict=True):
                if sentence and (sentence_words := split_words(sentence)):
                    words += sentence_words
                    sentence_ends[len(words) - 1] = _PUNCTUATION_CODES[mark]
            offsets.append(len(words))
        word_ids, vocabulary = pd.factorize(np.array(words, dtype=object))
        punctuation = np.zeros(len(words), dtype=np.int8)
        punctuation[list(sentence_ends)] = list(sentence_ends.values())
        hashes = np.array([hash_text(word) for word in vocabulary], dtype=np.uint64)
        is_content = np.array([not is_stop_word(word) for word in vocabulary], dtype=bool)
        return cls(hashes[word_ids], is_content[word_ids], punctuation, np.array(offsets))

    def merge_spurts(self, run_starts: IntArray) -> Self:
        """Merge the spurts from each index in `run_starts` up to the next into one."""
        return replace(self, offsets=np.append(self.offsets[run_starts], len(self.hashes)))

    @cached_property
    def lengths(self) -> IntArray:
        """Token count of each spurt."""
        return np.diff(self.offsets)

    @cached_property
    def spurt_indices(self) -> IntArray:
        """Spurt index of each token."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def local_indices(self) -> IntArray:
        """Index of each token within its spurt."""
        return np.arange(len(self.hashes)) - self.offsets[self.spurt_indices]

    @cached_property
    def sentence_starts(self) -> IntArray:
        """Position of each sentence's first token."""
        return np.flatnonzero((self.local_indices == 0) | (np.roll(self.punctuation, 1) > 0))

    def count_tokens(self, selection: NDArray) -> IntArray:
        """Count per spurt the tokens in `selection`, a boolean mask or an array of positions."""
        return np.bincount(self.spurt_indices[selection], minlength=len(self.lengths))

    def get_positions(self, spurts: IntArray, local_index: int) -> IntArray:
        """Return the position of token `local_index` (-1 is the last) in each spurt, or -1."""
        min_length = local_index + 1 if local_index >= 0 else -local_index
        exists = (spurts >= 0) & (self.lengths[spurts] >= min_length)
        return np.where(exists, self.offsets[spurts + (local_index < 0)] + local_index, -1)

    def get_words(self, spurts: IntArray, local_index: int) -> HashArray:
        """Return the hash of token `local_index` (-1 is the last) in each spurt, or 0."""
        return take_or_default(self.hashes, self.get_positions(spurts, local_index), 0)

    def get_final_punctuation(self, spurts: IntArray) -> IntArray:
        """Return the punctuation code of each spurt's last token, or -1."""
        return take_or_default(self.punctuation, self.get_positions(spurts, -1), -1)

    def hash_ngrams(self, order: int) -> tuple[IntArray, HashArray]:
        """Return the start position and hash of every n-gram of length `order` within a spurt."""
        starts = np.flatnonzero(self.local_indices + order <= self.lengths[self.spurt_indices])
        return starts, combine_hashes(*(self.hashes[starts + step] for step in range(order)))

    def find_phrases(self, phrases: tuple[str, ...]) -> tuple[IntArray, HashArray]:
        """Return the start position and hash of every occurrence of `phrases`."""
        encoded = [[hash_text(word) for word in phrase.split()] for phrase in phrases]
        starts = np.flatnonzero(pd.Index(self.hashes).isin([phrase[0] for phrase in encoded]))
        phrase_hashes = np.concatenate([combine_hashes(*phrase) for phrase in encoded])
        matches = []
        for order in sorted(set(map(len, encoded))):
            fits = self.local_indices[starts] + order <= self.lengths[self.spurt_indices[starts]]
            starts = starts[fits]
            keys = combine_hashes(*(self.hashes[starts + step] for step in range(order)))
            is_match = np.isin(keys, phrase_hashes)
            matches.append((starts[is_match], keys[is_match]))
        positions, hashes = map(np.concatenate, zip(*matches, strict=True))
        return positions, hashes

    def count_phrases(
        self, phrases: tuple[str, ...], spurts: IntArray
    ) -> tuple[IntArray, HashArray, IntArray]:
        """Count the occurrences of `phrases` in each of `spurts`.

        Returns
        -------
        rows, phrase_hashes, counts : arrays of shape (n_nonzero_counts,)
            `rows` indexes `spurts`.
        """
        positions, hashes = self.find_phrases(phrases)
        unique_hashes, phrase_ids = np.unique(hashes, return_inverse=True)
        cells, counts = np.unique(
            self.spurt_indices[positions] * len(phrases) + phrase_ids, return_counts=True
        )
        offsets = np.searchsorted(cells, np.arange(len(self.offsets)) * len(phrases))
        rows, entries = expand_ranges(offsets[spurts], take_or_default(np.diff(offsets), spurts, 0))
        return rows, unique_hashes[cells[entries] % len(phrases)], counts[entries]

    def count_shared_ngrams(
        self, order: int, first: IntArray, second: IntArray
    ) -> tuple[IntArray, IntArray, IntArray]:
        """Count distinct n-grams in pairs of spurts.

        Parameters
        ----------
        order : int
            N-gram length, or CONTENT_WORDS.
        first, second : int arrays of shape (n_pairs,)
            Spurt indices.

        Returns
        -------
        shared_counts, first_counts, second_counts : int arrays of shape (n_pairs,)
        """
        offsets, keys, type_index = self._index_ngram_types(order)
        first_counts = take_or_default(np.diff(offsets), first, 0)
        second_counts = take_or_default(np.diff(offsets), second, 0)
        # Iterating over the shorter spurt of each pair keeps the total cost linear.
        shorter = np.where(first_counts < second_counts, first, second)
        longer = np.where(first_counts < second_counts, second, first)
        rows, entries = expand_ranges(offsets[shorter], np.minimum(first_counts, second_counts))
        queries = pd.Index(combine_hashes(keys[entries], longer[rows]), copy=False)
        is_shared = type_index.get_indexer(queries) >= 0
        return np.bincount(rows[is_shared], minlength=len(first)), first_counts, second_counts

    def _index_ngram_types(self, order: int) -> tuple[IntArray, HashArray, pd.Index]:
        if order not in self._type_cache:
            starts, keys = self.hash_ngrams(max(order, 1))
            if order == CONTENT_WORDS:
                starts, keys = starts[self.is_content], keys[self.is_content]
            type_index = pd.Index(combine_hashes(keys, self.spurt_indices[starts]))
            is_first = ~type_index.duplicated()
            offsets = np.append(0, np.cumsum(self.count_tokens(starts[is_first])))
            self._type_cache[order] = offsets, keys[is_first], type_index[is_first]
        return self._type_cache[order]
