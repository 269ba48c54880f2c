"""Explicit agreement and disagreement, with their source and target speakers."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sits.corpus.words import filter_content_words, is_stop_word, split_words, strip_clitics
from sits.subgroups.cues import SECOND_PERSON, get_cue_sign, has_concession, load_valences
from sits.subgroups.threads import Post, Thread
from sits.subgroups.tokens import Sentences

_OPENING_SENTENCE_COUNT = 3  # These sentences and the last one are taken to address the parent
_MAX_SENTIMENT_WORDS, _MIN_POLARITY = 16, 0.4  # Limits for a sentence's sentiment to count
# Words that mark a polar sentence as a courtesy or a hypothetical.
_NEUTRALISING_WORDS = frozenset(
    {"if", "lol", "thank", "thanks", "welcome", "sorry", "evening", "morning"}
)
_POST_NOUNS = frozenset({"idea", "point", "post", "argument", "comment", "load", "take"})


class Attitude(NamedTuple):
    """An explicit agreement (sign 1) or disagreement (sign -1)."""

    post: int  # Index into Thread.posts
    source: int  # Index into Thread.speakers
    target: int  # Index into Thread.speakers
    sign: int
    sentence: int  # Index into Thread.sentences


def find_attitudes(thread: Thread) -> list[Attitude]:
    """Return the attitudes in `thread`, at most one per post and target.

    The target is a speaker whom the sentence names, or else the post's addressee.
    """
    name_index, sentences, attitudes = _build_name_index(thread.speakers), thread.sentences, []
    name_ids = sentences.vocabulary.get_ids([*name_index, *(f"{name}'s" for name in name_index)])
    has_name = (sentences.sum_tokens(np.isin(sentences.word_ids, name_ids)) > 0).tolist()
    for post_index, post in enumerate(thread.posts):
        by_target: dict[int, tuple[int, int]] = {}  # Sign and sentence
        addressee = thread.get_addressee(post)
        parent_sentences = () if post.parent is None else thread.posts[post.parent].sentences
        follows_question = bool(parent_sentences and sentences.is_question[parent_sentences[-1]])
        for offset, index in enumerate(post.sentences):
            targets = set()
            if has_name[index]:
                targets = _find_named_speakers(sentences, index, name_index) - {post.author}
            addresses_parent = (
                addressee is not None
                and addressee not in by_target
                and (offset < _OPENING_SENTENCE_COUNT or index == post.sentences[-1])
            )
            if not (targets or addresses_parent):
                continue
            names = name_index if has_name[index] else {}
            if sign := _get_sentence_sign(sentences, post, index, names, follows_question):
                if addressee is not None and (addressee in targets or not targets):
                    targets = {addressee}
                for target in targets:
                    by_target.setdefault(target, (sign, index))
        if post.tag and addressee is not None and not by_target and not follows_question:
            by_target[addressee] = post.tag
        attitudes += [
            Attitude(post_index, post.author, target, *values)
            for target, values in by_target.items()
        ]
    return attitudes


def _build_name_index(speakers: list[str]) -> dict[str, int]:
    """Map each word that occurs in exactly one speaker's name to that speaker."""
    name_words = [set(split_words(name)) for name in speakers]
    counts = Counter(word for words in name_words for word in words)
    return {
        word: speaker
        for speaker, words in enumerate(name_words)
        for word in words
        if counts[word] == 1 and len(word) > 1 and not word.isdigit() and not is_stop_word(word)
    }


def _find_named_speakers(sentences: Sentences, index: int, name_index: dict[str, int]) -> set[int]:
    """Return the speakers named in sentence `index`; a lower-case word is not a name."""
    text = sentences.texts[index]
    return {
        name_index[word]
        for word in map(strip_clitics, sentences.get_words(index))
        if word in name_index and (not word.isalpha() or f"@{word}" in text or word not in text)
    }


def _get_sentence_sign(
    sentences: Sentences, post: Post, index: int, name_index: dict[str, int], follows_question: bool
) -> int:
    sign = get_cue_sign(sentences.texts[index], name_index, follows_question)
    if (
        not sign
        and abs(polarity := sentences.polarities[index]) >= _MIN_POLARITY
        and not sentences.is_question[index]
        and _is_personal(sentences.get_words(index), index == post.sentences[0], name_index)
    ):
        sign = 1 if polarity > 0 else -1
    if sign > 0 and index + 1 in post.sentences:
        return 0 if has_concession(" ".join(sentences.get_words(index + 1)[:1])) else sign
    return sign


def _is_personal(words: list[str], is_first: bool, name_index: dict[str, int]) -> bool:
    """Return whether a sentence is short and about the addressee or their post."""
    if len(words) > _MAX_SENTIMENT_WORDS or not _NEUTRALISING_WORDS.isdisjoint(words):
        return False
    is_very_short = len(words) <= _MAX_SENTIMENT_WORDS // 2
    if not SECOND_PERSON.isdisjoint(words):
        has_you_subject = " ".join(words[:3]).startswith(("your ", "you are", "you're"))
        return (is_very_short and "know" not in words) or has_you_subject
    if not (is_first and is_very_short) or "we" in words:
        return False
    return all(
        word in _POST_NOUNS or word in load_valences() or word in name_index
        for word in filter_content_words(words)
    )
