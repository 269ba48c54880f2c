"""Texts to word forms, and forms to terms. Each distinct word is processed once."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain, count

import numpy as np
import pandas as pd
import Stemmer
from numpy.typing import NDArray

from sits.corpus.settings import PrepareSettings
from sits.corpus.words import is_number_or_letter, is_stop_word, split_words, strip_clitics


@dataclass(frozen=True)
class TokenisedText:
    """All words of all texts, as indices into the distinct word forms."""

    forms: list[str]  # The distinct words
    form: NDArray[np.int32]  # Per word: index in `forms`
    text_start: NDArray[np.int64]  # Shape (n_texts + 1,): offset of each text's first word


def tokenise_texts(texts: list[str], language: str) -> TokenisedText:
    """Split each of `texts` into words, stop words included."""
    index: dict[str, int] = defaultdict(count().__next__)

    @cache
    def get_form_indices(chunk: str) -> list[int]:
        return [index[word] for word in split_words(chunk, language)]

    form, text_start = array("i"), [0]
    for text in texts:
        form.extend(chain.from_iterable(map(get_form_indices, text.split())))
        text_start.append(len(form))
    return TokenisedText(list(index), np.asarray(form), np.array(text_start))


def build_terms(
    text: TokenisedText, settings: PrepareSettings
) -> tuple[NDArray[np.int32], np.ndarray]:
    """Return each form's term index (-1 if excluded) and each term's most frequent spelling."""
    language = settings.language
    user_stop_words = set(split_words(" ".join(settings.stop_words), language))
    keep_words = set(split_words(" ".join(settings.keep_words), language))

    def is_kept(form: str, spelling: str) -> bool:
        if form in keep_words or spelling in keep_words:
            return True
        is_default_stop_word = settings.default_stop_words and is_stop_word(form, language)
        return not (
            is_default_stop_word
            or form in user_stop_words
            or spelling in user_stop_words
            or is_number_or_letter(spelling)
        )

    spellings = np.array([strip_clitics(form, language) for form in text.forms], dtype=object)
    kept = np.fromiter(map(is_kept, text.forms, spellings, strict=True), dtype=bool)
    spellings, counts = spellings[kept], np.bincount(text.form)[kept]
    stems = Stemmer.Stemmer(language).stemWords(spellings) if settings.stem else spellings
    term, _ = pd.factorize(np.array(stems, dtype=object), sort=True)
    frequency_order = np.argsort(-counts, kind="stable")
    _, most_frequent = np.unique(term[frequency_order], return_index=True)
    term_of_form = np.full(len(text.forms), -1, dtype=np.int32)
    term_of_form[kept] = np.where(np.bincount(term, counts)[term] >= settings.min_count, term, -1)
    return term_of_form, spellings[frequency_order[most_frequent]]
