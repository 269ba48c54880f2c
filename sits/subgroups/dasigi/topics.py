"""Implicit attitudes: LDA with one document per sentence."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens
from sits.corpus.words import filter_content_words, split_words
from sits.io.text import decode_text, read_bytes
from sits.samplers.lda import fit_lda
from sits.subgroups.cues import split_sentences
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.threads import Thread


def fit_post_topics(threads: list[Thread], settings: SubgroupSettings) -> list[NDArray[np.float64]]:
    """Fit LDA to the sentences of `threads` and of `settings.background`.

    Returns
    -------
    list of float arrays of shape (n_posts, settings.topics)
        Per thread, the sum of the topic mixtures of each post's sentences.
    """
    posts = [(thread.sentences, post) for thread in threads for post in thread.posts]
    documents = [
        (row, sentences.get_words(index))
        for row, (sentences, post) in enumerate(posts)
        for index in post.sentences
    ]
    if path := settings.background:
        text, _ = decode_text(path, read_bytes(path))
        documents += [(len(posts), split_words(sentence)) for sentence in split_sentences(text)]
    get_terms = cache(lambda word: filter_content_words([word]))
    documents = [
        (row, terms)
        for row, words in documents
        if (terms := [term for word in words for term in get_terms(word)])
    ]
    totals = np.zeros((len(posts) + 1, settings.topics))  # The last row is the background text.
    if documents:
        tokens = _build_tokens([terms for _, terms in documents])
        mixtures, _ = fit_lda(tokens, settings.topics, settings.iterations, settings.seed)
        np.add.at(totals, [row for row, _ in documents], mixtures)
    return np.split(totals, np.cumsum([len(thread.posts) for thread in threads]))[:-1]


def _build_tokens(documents: list[list[str]]) -> Tokens:
    word_ids, vocabulary = pd.factorize(pd.Series([term for terms in documents for term in terms]))
    return Tokens(
        word=word_ids.astype(np.int32),
        position=np.arange(len(word_ids), dtype=np.int32),
        turn_start=np.cumsum([0, *map(len, documents)], dtype=np.int32),
        conversation_start=np.array([0, len(documents)], dtype=np.int32),
        speaker=np.zeros(len(documents), dtype=np.int32),
        n_words=len(vocabulary),
        n_speakers=1,
    )
