"""Features of (reply, parent) text pairs, which need no conversation structure.

Every extractor takes two sequences of equal length and yields one row per pair.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from sits.agreement.arrays import BoolArray, IntArray, expand_ranges
from sits.agreement.features.encoding import (
    Feature,
    combine_hashes,
    encode_bag,
    encode_category,
    encode_number,
    hash_text,
)
from sits.agreement.features.statements import find_statement
from sits.agreement.tags import AGREE, DISAGREE
from sits.embeddings.vectors import embed_texts

MAX_TOKENS = 120
MAX_CHARACTERS = 1000  # Bounds the cost per text; holds MAX_TOKENS in ordinary prose
DECAY_TOKENS = 10  # Token index at which an n-gram's weight is halved
EMBEDDED_TOKENS, EMBEDDING_DIMENSIONS = 60, 64

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|[?!.,\"]")
_QUESTION = re.compile(r"[^.?!]*\?")
_SECOND_PERSON = r"you(?:r|'re|'ve|rself)?"
_NEGATION = r"not?|never|nothing|\w+n't"
_FIRST_PERSON = r"i(?:'m|'ve)?|my|me"
# Token patterns, and the prefix lengths over which each is counted.
_REPLY_COUNTS: dict[str, tuple[int, ...]] = {
    _SECOND_PERSON: (12, 60),
    _NEGATION: (12, 60),
    r"\?": (25, 60),
    "!": (60,),
    '"': (60,),
    _FIRST_PERSON: (60,),
    r"the(?:y|m|ir|y're)": (60,),
    "we|our|us": (60,),
    "but|however|though|actually": (25,),
    "too|also|same|even|and": (25,),
}
_PARENT_COUNTS: dict[str, tuple[int, ...]] = dict.fromkeys(
    (_SECOND_PERSON, _NEGATION, r"\?", "!", _FIRST_PERSON), (MAX_TOKENS,)
)


class _Prefixes:
    """The first MAX_TOKENS words and punctuation marks of each text, as flat arrays."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.tokens = [_tokenize(text[:MAX_CHARACTERS])[:MAX_TOKENS] for text in texts]
        self.lengths = np.array([len(tokens) for tokens in self.tokens], dtype=int)
        self.rows, self.indices = expand_ranges(np.zeros_like(self.lengths), self.lengths)
        flat = np.array(list(chain.from_iterable(self.tokens)), dtype=object)
        self.token_ids, self.vocabulary = pd.factorize(flat)
        hashes = np.array([hash_text(token) for token in self.vocabulary], dtype=np.uint64)
        self.hashes = hashes[self.token_ids]

    def count_matches(self, pattern: str, prefix_length: int) -> IntArray:
        fullmatch = re.compile(pattern).fullmatch
        is_match = np.array([bool(fullmatch(token)) for token in self.vocabulary], dtype=bool)
        selected = is_match[self.token_ids] & (self.indices < prefix_length)
        return np.bincount(self.rows[selected], minlength=len(self.lengths))

    def encode_ngrams(self, name: str, prefix_length: int = MAX_TOKENS) -> Iterator[Feature]:
        """Yield the first occurrence of each unigram and bigram, weighted by its index."""
        previous = np.where(self.indices > 0, np.roll(self.hashes, 1), 0)
        for order, keys in enumerate([self.hashes, combine_hashes(previous, self.hashes)], 1):
            is_first = ~pd.Index(combine_hashes(keys, self.rows)).duplicated()
            selected = is_first & (self.indices < prefix_length)
            weights = 1 / (1 + self.indices[selected] / DECAY_TOKENS)
            yield encode_bag(f"{name} {order}-gram", self.rows[selected], keys[selected], weights)


def extract_reply_features(replies: Sequence[str], parents: Sequence[str]) -> Iterator[Feature]:
    """Yield the reply's n-grams, embedding and explicit stance, and word class counts of both."""
    reply, rows = _Prefixes(replies), np.arange(len(replies))
    yield from reply.encode_ngrams("reply")
    yield encode_bag("reply length", rows, 0, np.log1p(reply.lengths) / 2)
    sides = [("reply", reply, _REPLY_COUNTS), ("parent", _Prefixes(parents), _PARENT_COUNTS)]
    for name, prefixes, patterns in sides:
        for pattern, prefix_lengths in patterns.items():
            for length in prefix_lengths:
                counts = prefixes.count_matches(pattern, length)
                yield encode_bag(f"{name} {pattern}", rows, length, np.log1p(counts))
    stances = np.array([find_statement(text)[0] for text in replies], dtype=int)
    has_statement = np.isin(stances, [AGREE, DISAGREE])
    yield encode_bag("statement", rows[has_statement], stances[has_statement], 2.0)
    embeddings = embed_texts(" ".join(tokens[:EMBEDDED_TOKENS]) for tokens in reply.tokens)
    for dimension in range(EMBEDDING_DIMENSIONS):
        yield encode_bag("embedding", rows, dimension, 2.5 * embeddings[:, dimension])


def extract_answer_features(
    replies: Sequence[str], parents: Sequence[str], follows_moderator: BoolArray
) -> Iterator[Feature]:
    """Yield the parent's final question and the reply's first words, to recognise an answer.

    `follows_moderator`, of shape (n_pairs,), is true where the parent is not a participant's.
    """
    suffixes = [parent[-300:].rstrip() for parent in parents]
    questions = [
        (_QUESTION.findall(suffix) or [""])[-1] if "?" in suffix else "" for suffix in suffixes
    ]
    # The number of words that follow the question; -1 without a question.
    distances = np.array(
        [len(suffix.rpartition("?")[2].split()) if "?" in suffix else -1 for suffix in suffixes]
    )
    question_types = np.digitize(distances, [0, 1, 8])
    reply = _Prefixes(replies)
    first_words = np.array([hash_text("".join(tokens[:1])) for tokens in reply.tokens])
    stances = np.array([find_statement(text)[0] for text in replies])
    yield encode_category("question", question_types)
    yield encode_category("question, first word", question_types, first_words)
    yield encode_category("question, statement", question_types, stances)
    yield encode_category("question, moderator", question_types, follows_moderator)
    yield encode_category("moderator, first word", follows_moderator, first_words)
    yield encode_number("reply length", reply.lengths)
    yield from _Prefixes(questions).encode_ngrams("question", 20)
    yield from reply.encode_ngrams("reply", 6)


def _tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("’", "'"))
