"""Sentences as arrays of word ids, with the properties of each word."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sits.corpus.words import filter_content_words, split_words
from sits.embeddings.vectors import embed_texts, load_english_vectors
from sits.subgroups.cues import NEGATIONS, load_valences

_DIMENSION_COUNT = 128
_NEGATION_WINDOW = 3  # Preceding words in which a negation applies
_NEGATION_FACTOR, _POLARITY_SMOOTHING = -0.74, 15  # The constants of VADER


class Vocabulary(dict[str, tuple[int, ...]]):
    """Maps each white-space-delimited string to its word ids, and assigns new ids on first use.

    Read its arrays, which are indexed by word id, only after all text has been tokenised.
    """

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self._masks: dict[frozenset[str], NDArray[np.bool_]] = {}

    def __missing__(self, text: str) -> tuple[int, ...]:
        stripped = text.strip('.,;:!?"()')
        is_plain_word = stripped.isascii() and stripped.isalpha()  # Needs no regular expression
        words = [stripped.lower()] if is_plain_word else split_words(text)
        self[text] = tuple([self.ids.setdefault(word, len(self.ids)) for word in words])
        return self[text]

    @cached_property
    def words(self) -> NDArray[np.object_]:
        return np.array(list(self.ids), dtype=object)

    @cached_property
    def valences(self) -> NDArray[np.float64]:
        """From -4 to 4 by VADER's lexicon, or 0."""
        lexicon = load_valences()
        return np.array([lexicon.get(word, 0.0) for word in self.ids])

    @cached_property
    def content_ids(self) -> NDArray[np.int64]:
        """An id per content word without its clitics, or -1 for a stop word or a number."""
        terms: dict[str, int] = {}
        filtered = (filter_content_words([word]) for word in self.ids)
        ids = [terms.setdefault(term[0], len(terms)) if term else -1 for term in filtered]
        return np.array(ids, dtype=np.int64)

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """Shape (n_word_ids, n_dimensions); frequent words have short vectors."""
        return embed_texts(self.ids, normalize=False)[:, :_DIMENSION_COUNT].copy()

    @cached_property
    def specificities(self) -> NDArray[np.float32]:
        """From 0 for the most frequent English words to 1 for rare ones."""
        table = load_english_vectors()
        return (table.count_tokens(self.ids) @ table.weights).clip(max=1)

    def get_ids(self, words: Collection[str]) -> list[int]:
        """Return the ids of those `words` that occur."""
        return [self.ids[word] for word in words if word in self.ids]

    def get_mask(self, words: frozenset[str]) -> NDArray[np.bool_]:
        """Return per word id whether it is one of `words`."""
        if words not in self._masks:
            self._masks[words] = np.isin(np.arange(len(self.ids)), self.get_ids(words))
        return self._masks[words]


@dataclass
class Sentences:
    """The tokenised sentences of one conversation."""

    texts: list[str]
    word_ids: NDArray[np.int32]  # Shape (n_tokens,)
    starts: NDArray[np.int64]  # Shape (n_sentences + 1,): offsets into word_ids
    vocabulary: Vocabulary

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @cached_property
    def token_sentences(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(len(self.texts), dtype=np.int32), self.lengths)

    @cached_property
    def is_question(self) -> NDArray[np.bool_]:
        return np.array([text.endswith("?") for text in self.texts], dtype=bool)

    @cached_property
    def polarities(self) -> NDArray[np.float64]:
        """From -1 to 1: VADER's compound score with negation as its only rule."""
        valences = self.vocabulary.valences[self.word_ids]
        is_negation, sentences = self.match_tokens(NEGATIONS), self.token_sentences
        is_negated = np.zeros(len(valences), dtype=bool)
        for lag in range(1, _NEGATION_WINDOW + 1):
            is_negated[lag:] |= is_negation[:-lag] & (sentences[lag:] == sentences[:-lag])
        totals = self.sum_tokens(np.where(is_negated, _NEGATION_FACTOR, 1) * valences)
        return totals / np.sqrt(totals**2 + _POLARITY_SMOOTHING)

    def get_words(self, index: int) -> list[str]:
        """Return the lower-case words of sentence `index`."""
        start, end = self.starts[index : index + 2]
        return self.vocabulary.words[self.word_ids[start:end]].tolist()

    def match_tokens(self, words: frozenset[str]) -> NDArray[np.bool_]:
        """Return per token whether it is one of `words`."""
        return self.vocabulary.get_mask(words)[self.word_ids]

    def sum_tokens(self, values: NDArray) -> NDArray[np.float64]:
        """Return per sentence the sum of the per-token `values`."""
        return np.bincount(self.token_sentences, values, len(self.texts)).astype(float)

    def contains_any(self, words: frozenset[str]) -> NDArray[np.bool_]:
        """Return per sentence whether it has one of `words`."""
        return self.sum_tokens(self.match_tokens(words)) > 0


def tokenise_sentences(texts: list[str], vocabulary: Vocabulary) -> Sentences:
    """Tokenise `texts` as `split_words` does, and add their words to `vocabulary`."""
    word_ids: list[int] = []
    starts = [0]
    for text in texts:
        word_ids += chain.from_iterable(map(vocabulary.__getitem__, text.split()))
        starts.append(len(word_ids))
    return Sentences(texts, np.array(word_ids, dtype=np.int32), np.array(starts), vocabulary)
