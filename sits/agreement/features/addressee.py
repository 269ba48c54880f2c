"""Features of (candidate spurt, query spurt) pairs, for ranking addressees."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from sits.agreement.arrays import BoolArray, FloatArray, IntArray, take_or_default
from sits.agreement.candidates import Candidates
from sits.agreement.features import lexicons
from sits.agreement.features.encoding import (
    Feature,
    combine_hashes,
    encode_bag,
    encode_category,
    encode_number,
    encode_ratio,
    encode_seconds,
    hash_text,
)
from sits.agreement.features.spurt_tokens import CONTENT_WORDS, QUESTION_MARK
from sits.agreement.spurts import Spurts
from sits.corpus.words import split_words

FEATURE_GROUPS = ("structural", "durational", "lexical")


def extract_galley_features(
    candidates: Candidates, groups: Iterable[str] = FEATURE_GROUPS, look_ahead: bool = True
) -> Iterator[Feature]:
    """Yield the features of Galley et al.'s Table 1, with one row per pair.

    Parameters
    ----------
    candidates : Candidates
    groups : iterable of str
        A subset of FEATURE_GROUPS.
    look_ahead : bool
        Whether to describe the candidate's next spurt and turn as well as the previous ones.
    """
    spurts, (candidate, query) = candidates.spurts, candidates.pairs
    turns, turn_indices = spurts.runs
    directions = [("last", candidate), ("next", spurts.get_speaker_neighbours(1)[candidate])]
    for direction, other in directions[: 1 + look_ahead]:
        if "structural" in groups:
            yield _encode_speakers_between(direction, candidates, other, query)
        units = {
            "spurt": (spurts, other, query),
            "turn": (turns, take_or_default(turn_indices, other, -1), turn_indices[query]),
        }
        for unit, arguments in units.items():
            for group in groups:
                yield from _EXTRACTORS[group](f"{direction} {unit}", *arguments)


def extract_network_features(candidates: Candidates) -> Iterator[Feature]:
    """Yield the packaged ranker's features, with one row per pair of `candidates`.

    They are the inexpensive part of Table 1, the query's words, and recent word counts per speaker.
    """
    spurts, (candidate, query) = candidates.spurts, candidates.pairs
    tokens, lengths = spurts.tokens, spurts.tokens.lengths
    following = spurts.get_speaker_neighbours(1)[candidate]
    substantial = spurts.last_substantial[candidate]
    for name, other in {"last": candidate, "next": following, "main": substantial}.items():
        yield _encode_speakers_between(name, candidates, other, query)
        yield from _extract_structural(name, spurts, other, query)
        yield encode_number(f"{name} words", take_or_default(lengths, other))
        yield encode_category(f"{name} first word", tokens.get_words(other, 0))
        yield encode_category(f"{name} mark", tokens.get_final_punctuation(other))
        shared_counts = tokens.count_shared_ngrams(CONTENT_WORDS, other, query)[0]
        yield encode_number(f"{name} shared", shared_counts)
        if spurts.is_timed:
            for edge, times in {"start": spurts.start, "end": spurts.end}.items():
                elapsed = spurts.start[query] - take_or_default(times, other)
                yield encode_seconds(f"{name} {edge}", elapsed)
    question_counts = tokens.count_tokens(tokens.punctuation == QUESTION_MARK)
    yield encode_category("last word", tokens.get_words(candidate, -1))
    yield encode_number("questions", question_counts[candidate])
    yield encode_number("shared bigrams", tokens.count_shared_ngrams(2, candidate, query)[0])
    yield encode_category("answer's first word", tokens.get_words(query, 0))
    yield encode_number("answer's words", lengths[query])
    speaker_ids, own_previous = (
        spurts.speaker_ids[candidate],
        spurts.get_speaker_neighbours(-1)[query],
    )
    totals = spurts.compute_prefix_sums(speaker_ids, query, lengths)
    window_starts = {"4": query - 4, "12": query - 12, "50": query - 50, "own": own_previous}
    for name, first in window_starts.items():
        word_counts = totals - spurts.compute_prefix_sums(speaker_ids, first.clip(0), lengths)
        yield encode_number(f"words since {name}", word_counts)
        yield encode_category(f"rank since {name}", candidates.rank_pairs(word_counts))
    yield encode_number("answerer's last words", take_or_default(lengths, own_previous))
    if spurts.is_timed:
        start, end = spurts.start, spurts.end
        substantial_end = take_or_default(end, substantial, -1e9)
        yield encode_category("rank by end", candidates.rank_pairs(end[candidate]))
        yield encode_category("main rank by end", candidates.rank_pairs(substantial_end))
        yield encode_seconds("resumes", take_or_default(start, following) - end[query])
        yield encode_seconds("answerer's pause", start[query] - take_or_default(end, own_previous))


def _encode_speakers_between(
    name: str, candidates: Candidates, other: IntArray, query: IntArray
) -> Feature:
    distance = np.where(other >= 0, np.abs(other - query), len(candidates.spurts))
    ranks = np.where(other >= 0, candidates.rank_pairs(-distance), -1)
    return encode_category(f"{name} speakers between", ranks)


def _extract_structural(
    name: str, spurts: Spurts, other: IntArray, query: IntArray
) -> Iterator[Feature]:
    nan_if_missing = np.where(other >= 0, 0, np.nan)
    yield encode_number(f"{name} between", np.abs(other - query) - 1 + nan_if_missing)
    ones = np.ones(len(spurts), dtype=int)
    lower, upper = (
        spurts.compute_prefix_sums(spurts.speaker_ids[query], bound, ones)
        for bound in (np.minimum(other, query) + 1, np.maximum(other, query))
    )
    yield encode_number(f"{name} own between", upper - lower + nan_if_missing)
    if spurts.is_timed:
        yield encode_category(f"{name} overlaps", _compute_gaps(spurts, other, query) < 0)


def _extract_durational(
    name: str, spurts: Spurts, other: IntArray, query: IntArray
) -> Iterator[Feature]:
    gaps = _compute_gaps(spurts, other, query)
    yield encode_seconds(f"{name} duration", take_or_default(spurts.duration, other))
    yield encode_seconds(f"{name} gap", np.where(gaps >= 0, gaps, np.nan))
    yield encode_seconds(f"{name} overlap", np.where(gaps < 0, -gaps, np.nan))
    yield encode_seconds(f"{name} overlapped", take_or_default(spurts.overlap_seconds, other))
    yield encode_number(f"{name} rate", take_or_default(spurts.speech_rate, other))


def _extract_lexical(
    name: str, spurts: Spurts, other: IntArray, query: IntArray
) -> Iterator[Feature]:
    tokens = spurts.tokens
    content_counts = tokens.count_tokens(tokens.is_content)
    yield encode_number(f"{name} words", take_or_default(tokens.lengths, other))
    yield encode_number(f"{name} content words", take_or_default(content_counts, other))
    for order in (CONTENT_WORDS, 1):
        shared_counts, other_counts, query_counts = tokens.count_shared_ngrams(order, other, query)
        yield encode_ratio(f"{name} share of A {order}", shared_counts, other_counts)
        yield encode_ratio(f"{name} share of B {order}", shared_counts, query_counts)
    for order in (2, 3, 4):
        shared_counts = tokens.count_shared_ngrams(order, other, query)[0]
        yield encode_number(f"{name} shared {order}-grams", shared_counts)
    yield encode_category(f"{name} first word", tokens.get_words(other, 0))
    yield encode_category(f"{name} last word", tokens.get_words(other, -1))
    rows, phrases, counts = tokens.count_phrases(lexicons.DISCOURSE, other)
    yield encode_bag(f"{name} cue", rows, phrases, np.log1p(counts))
    yield encode_category(f"{name} names B", _contains_query_speaker_name(spurts, other, query))


def _compute_gaps(spurts: Spurts, other: IntArray, query: IntArray) -> FloatArray:
    """Return the seconds between two spurts; an overlap is negative."""
    later_start = np.maximum(take_or_default(spurts.start, other), spurts.start[query])
    return later_start - np.minimum(spurts.end[other], spurts.end[query])


def _contains_query_speaker_name(spurts: Spurts, other: IntArray, query: IntArray) -> BoolArray:
    """Return whether spurt `other` contains the first or last name of the speaker of `query`."""
    tokens, speakers = spurts.tokens, spurts.table["speaker"]
    occurrences = pd.Index(combine_hashes(tokens.hashes, tokens.spurt_indices)).unique()
    name_words = {speaker: split_words(speaker) or [""] for speaker in speakers.unique()}
    contains_name = np.zeros(len(other), dtype=bool)
    for word_index in (0, -1):
        hashes = {speaker: hash_text(words[word_index]) for speaker, words in name_words.items()}
        keys = combine_hashes(speakers.map(hashes).to_numpy()[query], other)
        contains_name |= occurrences.get_indexer(pd.Index(keys)) >= 0
    return contains_name


_EXTRACTORS = {
    "structural": _extract_structural,
    "durational": _extract_durational,
    "lexical": _extract_lexical,
}
