"""Stylistic features of the replies between two speakers, and their log odds of one subgroup.

Opponents quote each other, use the second person, ask questions and reply again. Allies use the
third person. `sits.subgroups.train` fits the weights.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sits.subgroups.attitudes import Attitude
from sits.subgroups.cues import SECOND_PERSON
from sits.subgroups.threads import Thread

WEIGHTS_PATH = Path(__file__).with_name("exchange_weights.json")
FORMAT_VERSION = 1

_THIRD_PERSON = frozenset(
    {"they", "them", "their", "they're", "he", "his", "him", "he's", "she", "her"}
)
_FIRST_PERSON = frozenset({"i", "my", "me", "i'm"})
_OPENING_WORD_COUNT = 20

_POST_FEATURE_NAMES = (
    "words", "you", "you_rate", "you_first", "they", "they_rate", "they_first", "self",
    "questions", "asks_first", "quotes", "quotations", "quoted_words",
)  # fmt: skip
FEATURE_NAMES = (
    *_POST_FEATURE_NAMES,
    *(f"parent_{name}" for name in _POST_FEATURE_NAMES),
    "agrees", "disagrees", "answers_back", "is_answered", "follows_directly", "answers_opener",
    "replies",
)  # fmt: skip


def _extract_post_features(thread: Thread) -> NDArray[np.float64]:
    """Return an array of shape (n_posts, len(_POST_FEATURE_NAMES))."""
    sentences, post_count = thread.sentences, len(thread.posts)
    token_posts = thread.sentence_posts[sentences.token_sentences]
    first_sentences = np.array([post.sentences.start for post in thread.posts])
    token_offsets = np.arange(len(token_posts)) - sentences.starts[first_sentences][token_posts]
    sentence_offsets = np.arange(len(sentences.texts)) - first_sentences[thread.sentence_posts]

    def count_tokens(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.bincount(token_posts[mask], minlength=post_count)

    def count_sentences(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.bincount(thread.sentence_posts[mask], minlength=post_count)

    word_counts = np.bincount(token_posts, minlength=post_count)
    columns: list[NDArray] = [np.log1p(word_counts)]
    for pronouns in (SECOND_PERSON, _THIRD_PERSON):
        matches = sentences.match_tokens(pronouns)
        counts = count_tokens(matches)
        columns += [
            np.log1p(counts),
            np.minimum(counts / (word_counts + _OPENING_WORD_COUNT), 0.1),
            count_tokens(matches & (token_offsets < _OPENING_WORD_COUNT)) > 0,
        ]
    quotation_counts = np.array([post.quotation_count for post in thread.posts])
    columns += [
        np.log1p(count_tokens(sentences.match_tokens(_FIRST_PERSON))),
        np.log1p(count_sentences(sentences.is_question)),
        count_sentences(sentences.is_question & (sentence_offsets < 2)) > 0,
        quotation_counts > 0,
        np.log1p(quotation_counts),
        np.log1p([post.quoted_word_count for post in thread.posts]),
    ]
    return np.column_stack(columns)


def extract_exchange_features(
    thread: Thread, attitudes: list[Attitude]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """Average the features of the replies between each two speakers.

    Parameters
    ----------
    thread : Thread
    attitudes : list of Attitude
        Output of `find_attitudes` for `thread`.

    Returns
    -------
    pairs : int array of shape (n_pairs, 2)
        The speakers with at least one reply between them, the lower index first.
    reply_counts : int array of shape (n_pairs,)
    features : float array of shape (n_pairs, len(FEATURE_NAMES))
    """
    post_features = _extract_post_features(thread).tolist()
    signs = {(attitude.post, attitude.target): attitude.sign for attitude in attitudes}
    replies = {(post.parent, post.author) for post in thread.posts}
    reply_pairs, rows = [], []
    for index, post in enumerate(thread.posts):
        if post.parent is None or (addressee := thread.get_addressee(post)) is None:
            continue
        parent, sign = thread.posts[post.parent], signs.get((index, addressee), 0)
        reply_pairs.append(sorted((post.author, addressee)))
        rows.append(
            [
                *post_features[index],
                *post_features[post.parent],
                sign > 0,
                sign < 0,
                thread.get_addressee(parent) == post.author,
                (index, addressee) in replies,
                post.parent == index - 1,
                parent.parent is None,
            ]
        )
    pairs, pair_indices, counts = np.unique(
        np.array(reply_pairs, dtype=int).reshape(-1, 2),
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    totals = np.zeros((len(pairs), len(FEATURE_NAMES) - 1))
    np.add.at(totals, pair_indices, np.reshape(rows, (-1, totals.shape[1])))
    return pairs, counts, np.column_stack([totals / counts[:, None], np.log(counts)])


@cache
def _load_weights() -> tuple[NDArray[np.float64], float]:
    stored = json.loads(WEIGHTS_PATH.read_text(encoding="utf-8"))
    return np.array([stored["weights"][name] for name in FEATURE_NAMES]), stored["intercept"]


def compute_exchange_log_odds(features: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return per row of `features` the log likelihood ratio of one subgroup against two."""
    weights, intercept = _load_weights()
    return features @ weights + intercept
