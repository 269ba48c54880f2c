"""The pairwise evidence of a thread, which is the input of the block model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sits.subgroups.attitudes import Attitude
from sits.subgroups.block_model.exchanges import (
    compute_exchange_log_odds,
    extract_exchange_features,
)
from sits.subgroups.cues import SECOND_PERSON
from sits.subgroups.threads import Thread
from sits.subgroups.vectors import compute_pair_cosines, sum_by_cell

_MAX_DENSE_SPEAKERS = 80  # Above this count, text is compared for a sample of the pairs
_SAMPLED_PAIRS_PER_SPEAKER = 12
_WORDING_WEIGHT, _STANCE_WEIGHT = 0.4, 2.5
_STANCE_NOISE_LEVEL = 0.15  # Root mean square of stance similarities that occur by chance
_MIN_POLARITY = 0.25


@dataclass(frozen=True)
class Graph:
    """Evidence on pairs of speakers. Every array except `pairs` has shape (n_pairs,)."""

    speaker_count: int
    is_spoken: bool
    quoting_rate: float  # Fraction of posts that quote their parent
    pairs: NDArray[np.int64]  # Shape (n_pairs, 2), the lower index first
    replies: NDArray[np.float64]
    agreements: NDArray[np.float64]
    disagreements: NDArray[np.float64]
    style: NDArray[np.float64]  # Log odds ratio of one subgroup, from exchange features
    wording: NDArray[np.float64]  # The same, from vocabulary
    stance: NDArray[np.float64]  # The same, from sentiment towards words

    @classmethod
    def from_replies(
        cls, speaker_count: int, pairs: NDArray[np.int64], replies: NDArray[np.float64]
    ) -> Self:
        """Return a graph of speech whose only evidence is the `replies` of its `pairs`."""
        return cls(speaker_count, True, 0.0, pairs, replies, *np.zeros((5, len(pairs))))

    @property
    def exchanges(self) -> NDArray[np.float64]:
        """Reply counts, discounted because consecutive replies are not independent."""
        return np.sqrt(self.replies)

    def select_speakers(self, mask: NDArray[np.bool_]) -> Self:
        """Return the subgraph of the speakers in `mask`, renumbered from 0."""
        pair_mask = mask[self.pairs].all(axis=1)
        arrays: dict[str, Any] = {
            k: v[pair_mask] for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        arrays["pairs"] = (np.cumsum(mask) - 1)[arrays["pairs"]]
        return replace(self, speaker_count=int(mask.sum()), **arrays)


def build_graph(thread: Thread, attitudes: list[Attitude]) -> Graph:
    """Aggregate the replies, `attitudes` and text similarities of `thread` by pair of speakers."""
    speaker_count = len(thread.speakers)
    reply_pairs, reply_counts, features = extract_exchange_features(thread, attitudes)
    attitude_pairs = np.array([(a.source, a.target) for a in attitudes], dtype=int).reshape(-1, 2)
    signs = np.array([attitude.sign for attitude in attitudes])
    text_pairs = _select_text_pairs(speaker_count)
    all_pairs = np.sort(np.concatenate([reply_pairs, attitude_pairs, text_pairs]))
    codes, inverse = np.unique(all_pairs @ [speaker_count, 1], return_inverse=True)
    pairs = np.column_stack(np.divmod(codes, speaker_count))
    reply_indices, attitude_indices, text_indices = np.split(
        inverse, np.cumsum([len(reply_pairs), len(attitude_pairs)])
    )

    def sum_by_pair(indices: NDArray[np.int64], values: NDArray) -> NDArray[np.float64]:
        return np.bincount(indices, values, minlength=len(pairs)).astype(float)

    wording, stance = _compute_text_log_odds(thread, text_pairs)
    replies = sum_by_pair(reply_indices, reply_counts)
    return Graph(
        speaker_count=speaker_count,
        is_spoken=thread.is_spoken,
        quoting_rate=sum(post.quotation_count > 0 for post in thread.posts) / len(thread.posts),
        pairs=pairs,
        replies=replies,
        agreements=sum_by_pair(attitude_indices, signs > 0),
        disagreements=sum_by_pair(attitude_indices, signs < 0),
        style=sum_by_pair(reply_indices, compute_exchange_log_odds(features)),
        # A reply repeats its parent's words whatever the subgroups are.
        wording=sum_by_pair(text_indices, wording) * (replies == 0),
        stance=sum_by_pair(text_indices, stance),
    )


def _select_text_pairs(speaker_count: int) -> NDArray[np.int64]:
    """Return all pairs, or for many speakers a fixed random sample of linear size."""
    if speaker_count <= _MAX_DENSE_SPEAKERS:
        return np.column_stack(np.triu_indices(speaker_count, 1))
    rng = np.random.default_rng(0)
    offsets = 1 + rng.choice((speaker_count - 1) // 2, _SAMPLED_PAIRS_PER_SPEAKER, replace=False)
    first = np.repeat(np.arange(speaker_count), _SAMPLED_PAIRS_PER_SPEAKER)
    return np.column_stack([first, (first + np.tile(offsets, speaker_count)) % speaker_count])


def _compute_text_log_odds(thread: Thread, pairs: NDArray[np.int64]) -> list[NDArray[np.float64]]:
    """Return the wording and the stance similarity of `pairs`.

    Each is scaled so that pure noise moves a speaker's log odds by about its weight at any thread
    size. The terms of a real partition have consistent signs, so their sum exceeds that.
    """
    speaker_count = len(thread.speakers)
    if speaker_count < 3:
        return [np.zeros(len(pairs))] * 2
    sentences = thread.sentences
    is_opinion = ~sentences.contains_any(SECOND_PERSON) & (
        abs(sentences.polarities) >= _MIN_POLARITY
    )
    terms = sentences.vocabulary.content_ids[sentences.word_ids]
    is_target = (terms >= 0) & (sentences.vocabulary.valences[sentences.word_ids] == 0)
    is_target &= is_opinion[sentences.token_sentences]
    target_sentences = sentences.token_sentences[is_target]
    sentiments, _, _ = sum_by_cell(
        thread.sentence_authors[target_sentences],
        terms[is_target],
        np.sign(sentences.polarities[target_sentences]),
        speaker_count,
    )

    tfidf = thread.word_counts[0].copy()
    idf = np.log((1 + speaker_count) / np.bincount(tfidf.indices))
    tfidf.data = (1 + np.log(tfidf.data)) * idf[tfidf.indices]
    wording = compute_pair_cosines(tfidf, pairs)
    mean_degree = 2 * len(pairs) / speaker_count
    speaker_means = np.bincount(pairs.ravel(), np.repeat(wording, 2), speaker_count) / mean_degree
    wording += wording.mean() - speaker_means[pairs].sum(axis=1)
    stance = compute_pair_cosines(sentiments, pairs)
    return [
        _WORDING_WEIGHT * wording / np.sqrt((np.mean(wording**2) + 1e-4) * mean_degree),
        _STANCE_WEIGHT * stance * _compute_stance_scale(stance) / np.sqrt(mean_degree),
    ]


def _compute_stance_scale(similarities: NDArray[np.float64]) -> float:
    """Return the inverse root mean square, shrunk to zero below the noise level."""
    mean_square = float(np.mean(similarities**2))
    return mean_square**0.5 / (mean_square + _STANCE_NOISE_LEVEL**2)
