"""Features of single spurts, for the taggers. Every extractor yields one row per spurt.

`antecedents`, of shape (n_spurts,), holds the index of the spurt that each responds to, or -1.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sits.agreement.arrays import FloatArray, IntArray, expand_ranges, take_or_default
from sits.agreement.features import lexicons
from sits.agreement.features.encoding import (
    Feature,
    combine_hashes,
    encode_bag,
    encode_category,
    encode_number,
    encode_ratio,
    encode_seconds,
)
from sits.agreement.features.spurt_tokens import CONTENT_WORDS, QUESTION_MARK, SpurtTokens
from sits.agreement.spurts import Spurts

PREFIX_WORDS = 8  # Length of the prefix in which a response usually states its stance
_LEXICONS = {
    "agreement": lexicons.AGREEMENT,
    "disagreement": lexicons.DISAGREEMENT,
    "negation": lexicons.NEGATION,
    "positive": lexicons.POSITIVE,
    "negative": lexicons.NEGATIVE,
}


def extract_structural_features(spurts: Spurts, antecedents: IntArray) -> Iterator[Feature]:
    """Yield the structural features of Table 3. "Same B speaker" is read as same addressee."""
    addressee_ids = spurts.get_speaker_ids(antecedents)
    for offset in (-1, 1):
        neighbours = spurts.get_neighbours(offset)
        same_speaker = spurts.get_speaker_ids(neighbours) == spurts.speaker_ids
        same_addressee = take_or_default(addressee_ids, neighbours, -2) == addressee_ids
        yield encode_category(f"same speaker {offset}", same_speaker)
        yield encode_category(f"same addressee {offset}", same_addressee)


def extract_durational_features(spurts: Spurts) -> Iterator[Feature]:
    """Yield the durational features of Table 3."""
    yield encode_seconds("duration", spurts.duration)
    yield encode_seconds("overlapped", spurts.overlap_seconds)
    yield encode_seconds("silence", spurts.table["silence"].to_numpy(float))
    yield encode_number("rate", spurts.speech_rate)


def extract_lexical_features(spurts: Spurts) -> Iterator[Feature]:
    """Yield the lexical features of Table 3, except the perplexities."""
    tokens = spurts.tokens
    yield encode_number("words", tokens.lengths)
    yield encode_number("content words", tokens.count_tokens(tokens.is_content))
    yield encode_category("first word", tokens.get_words(spurts.indices, 0))
    yield encode_category("last word", tokens.get_words(spurts.indices, -1))
    for name in ("positive", "negative"):
        yield encode_number(name, tokens.count_tokens(tokens.find_phrases(_LEXICONS[name])[0]))
    rows, phrases, counts = tokens.count_phrases(lexicons.PHRASES, spurts.indices)
    yield encode_bag("cue", rows, phrases, np.log1p(counts))


def extract_network_features(
    spurts: Spurts, antecedents: IntArray, antecedent_probabilities: FloatArray
) -> Iterator[Feature]:
    """Yield the packaged tagger's features: Table 3, n-grams and the neighbouring spurts."""
    yield from extract_structural_features(spurts, antecedents)
    yield from extract_lexical_features(spurts)
    yield from _extract_ngram_features(spurts)
    yield encode_number("doubt about the addressee", 1 - antecedent_probabilities, unit=0.02)
    yield from _extract_prompt_features(spurts, spurts.prefer_substantial(antecedents))
    context_spurts = {
        "answered": antecedents,
        "reaction": take_or_default(spurts.get_speaker_neighbours(1), antecedents, -1),
        "own last": spurts.get_speaker_neighbours(-1),
        "own next": spurts.get_speaker_neighbours(1),
        "before": spurts.get_neighbours(-1),
        "after": spurts.get_neighbours(1),
    }
    tokens = spurts.tokens
    for name, other in context_spurts.items():
        lengths = take_or_default(tokens.lengths, other)
        distances = take_or_default(spurts.indices, other) - spurts.indices
        yield encode_number(f"{name} words", lengths)
        yield encode_number(f"{name} distance", distances)
        yield encode_category(f"{name} opening", tokens.get_words(other, 0), lengths > 2)
        yield encode_category(f"{name} mark", tokens.get_final_punctuation(other))
        if spurts.is_timed:
            start, end = spurts.start, spurts.end
            yield encode_seconds(f"{name} ended", start - take_or_default(end, other))
            yield encode_seconds(f"{name} starts", take_or_default(start, other) - end)
    if spurts.is_timed:
        yield from extract_durational_features(spurts)


def _extract_ngram_features(spurts: Spurts) -> Iterator[Feature]:
    tokens, indices = spurts.tokens, spurts.indices
    first, second, third = (tokens.get_words(indices, local_index) for local_index in range(3))
    yield encode_category("two words", first, second)
    yield encode_category("three words", first, second, third)
    yield encode_category("second word", second)
    yield encode_category("mark", tokens.get_final_punctuation(indices))
    for order in (1, 2):
        positions, keys = tokens.hash_ngrams(order)
        # The weight decays with the token index, which bounds the total weight of a long spurt.
        decay = 1 / (1 + (tokens.local_indices[positions] / PREFIX_WORDS) ** 2)
        yield encode_bag(f"{order}-gram", tokens.spurt_indices[positions], keys, 0.7 * decay)
    starts = tokens.sentence_starts
    starts = starts[tokens.local_indices[starts] < 4 * PREFIX_WORDS]
    rows, first_words = tokens.spurt_indices[starts], tokens.hashes[starts]
    is_single_word = tokens.punctuation[starts] > 0
    next_positions = (starts + 1).clip(max=len(tokens.hashes) - 1)
    second_words = np.where(is_single_word, 0, tokens.hashes[next_positions])
    yield encode_bag("sentence", rows, combine_hashes(first_words, is_single_word))
    yield encode_bag("sentence pair", rows, combine_hashes(first_words, second_words))
    for name, phrases in _LEXICONS.items():
        yield encode_number(f"first {name}", _find_first_occurrences(tokens, phrases))
    # A first word such as "yeah" is less informative if the speaker uses it frequently.
    groups = pd.Series(indices).groupby(combine_hashes(spurts.speaker_ids, first))
    spurt_counts = np.bincount(spurts.speaker_ids)[spurts.speaker_ids]
    yield encode_ratio("habit", groups.transform("size").to_numpy(), spurt_counts + 10)


def _extract_prompt_features(spurts: Spurts, prompts: IntArray) -> Iterator[Feature]:
    """Yield features of the last sentence of `prompts`, and of the overlap with each prompt."""
    tokens = spurts.tokens
    last = tokens.get_positions(prompts, -1)
    starts = tokens.sentence_starts
    first = take_or_default(starts, np.searchsorted(starts, last, side="right") - 1, -1)
    lengths = np.where(last >= 0, last - first + 1, 0).clip(max=PREFIX_WORDS)
    rows, positions = expand_ranges(first, lengths)
    yield encode_bag("prompt opens", rows, tokens.hashes[positions], 0.4)
    rows, positions = expand_ranges(last - lengths + 1, lengths)
    yield encode_bag("prompt closes", rows, tokens.hashes[positions], 0.3)
    yield encode_category("prompt's last word", tokens.get_words(prompts, -1))
    question_counts = tokens.count_tokens(tokens.punctuation == QUESTION_MARK)
    has_question = take_or_default(question_counts, prompts, 0) > 0
    question_word = take_or_default(tokens.hashes, first, 0) * has_question
    final_punctuation = tokens.get_final_punctuation(prompts)
    yield encode_category("prompt asks", has_question, final_punctuation, question_word)
    yield encode_category("answer to question", has_question, tokens.get_words(spurts.indices, 0))
    has_negation = tokens.count_tokens(tokens.find_phrases(lexicons.NEGATION)[0]) > 0
    yield encode_category("negations", take_or_default(has_negation, prompts, -1), has_negation)
    for order in (CONTENT_WORDS, 2):
        shared_counts = tokens.count_shared_ngrams(order, prompts, spurts.indices)[0]
        yield encode_number(f"repeats {order}", shared_counts)


def _find_first_occurrences(tokens: SpurtTokens, phrases: tuple[str, ...]) -> FloatArray:
    """Return the local index of the first of `phrases` in each spurt, or infinity."""
    positions = tokens.find_phrases(phrases)[0]
    first_indices = np.full(len(tokens.lengths), np.inf)
    np.minimum.at(first_indices, tokens.spurt_indices[positions], tokens.local_indices[positions])
    return first_indices
