"""The topics of one representative chain, and their stability across the other chains."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sits.samplers.chain import Chain

TOP_WORD_COUNT = 10
MIN_MATCH_COSINE = 0.7  # Between the word counts of two matching topics
_EM_ITERATIONS = 5
_EM_BLOCK_SIZE = 1_000_000  # Array elements per batch


def select_representative_chain(chains: Sequence[Chain], probability: NDArray[np.float64]) -> Chain:
    """Return the chain whose last restart (the source of its topics) is nearest the pooled mean.

    Parameters
    ----------
    chains : sequence of Chain
    probability : float array of shape (n_modelled_turns,)
        The pooled shift probabilities.
    """

    def compute_distance(chain: Chain) -> float:
        chain_values = chain.shifts[chain.restart == chain.restart[-1]].mean(axis=0)
        return float(np.square(chain_values - probability).sum())

    return min(chains, key=compute_distance)


def sort_topics(chain: Chain) -> NDArray[np.float32]:
    """Return the chain's non-empty topics by descending size, independently of their labels."""
    used = [row for row in chain.topic_words if row.any()]
    used.sort(key=lambda row: (-row.sum(dtype=float), row.tobytes()))
    return np.array(used, dtype=np.float32).reshape(len(used), chain.topic_words.shape[1])


def assign_main_topics(counts: sparse.csr_array, topics: NDArray[np.float32]) -> NDArray[np.intp]:
    """Assign each document the topic whose share most exceeds its share of the corpus.

    Shares are estimated by EM with fixed topics. The largest raw share would often select the
    background topic.

    Parameters
    ----------
    counts : sparse array of shape (n_documents, n_words)
    topics : float array of shape (n_topics, n_words)
        Word counts.

    Returns
    -------
    int array of shape (n_documents,)
    """
    phi = np.ascontiguousarray((topics / topics.sum(axis=1, keepdims=True)).T) + np.float32(1e-9)
    theta = np.ones((counts.shape[0], len(topics)), dtype=np.float32)
    row, word = counts.tocoo().coords
    ratio, block = counts.astype(np.float32), _EM_BLOCK_SIZE // len(topics)
    for _ in range(_EM_ITERATIONS):
        for start in range(0, counts.nnz, block):
            span = slice(start, start + block)
            expected = np.einsum("ik,ik->i", theta.take(row[span], 0), phi.take(word[span], 0))
            ratio.data[span] = counts.data[span] / expected
        theta *= ratio @ phi
    corpus_shares = topics.sum(axis=1) / topics.sum()
    return (theta - theta.sum(axis=1, keepdims=True) * corpus_shares).argmax(axis=1)


def compute_stability(
    topics: NDArray[np.float32], other_chains: Sequence[Chain]
) -> NDArray[np.float64]:
    """Return, per row of `topics`, the fraction of `other_chains` with a matching topic."""
    if not other_chains or not len(topics):
        return np.full(len(topics), np.nan)
    chain_values = _normalize_rows(topics)
    return np.mean(
        [
            (chain_values @ _normalize_rows(chain.topic_words).T >= MIN_MATCH_COSINE).any(axis=1)
            for chain in other_chains
        ],
        axis=0,
    )


def build_topic_table(
    topics: NDArray[np.float32],
    other_chains: Sequence[Chain],
    vocabulary: Sequence[str],
    segments: pd.DataFrame,
) -> pd.DataFrame:
    """Build a row per topic.

    Parameters
    ----------
    topics : float array of shape (n_topics, n_words)
        Word counts.
    other_chains : sequence of Chain
        The chains against which stability is measured.
    vocabulary : sequence of str
    segments : DataFrame
        From `build_segment_table`.
    """
    topic_ids = pd.RangeIndex(1, len(topics) + 1, name="topic")
    top_words = np.argsort(-topics, axis=1, kind="stable")[:, :TOP_WORD_COUNT]
    lengths = segments.groupby("topic")["turns"]
    # A conversation's first segment is not attributed to a speaker.
    shifted = segments[segments["segment"] > 1].groupby("topic")["speaker"]
    openers = {topic: _format_speaker_counts(speakers) for topic, speakers in shifted}
    sizes = topics.sum(axis=1, dtype=float)
    words = [
        ", ".join(vocabulary[word] for word in word_indices if row[word])
        for row, word_indices in zip(topics, top_words, strict=True)
    ]
    return pd.DataFrame(
        {
            "words": pd.array(words, dtype=str),
            "share": sizes / sizes.sum(),
            "stability": compute_stability(topics, other_chains),
            "segments": lengths.size().reindex(topic_ids, fill_value=0),
            "turns": lengths.sum().reindex(topic_ids, fill_value=0),
            "mean_turns": lengths.mean().reindex(topic_ids),
            "opened_by": pd.array([openers.get(topic, "") for topic in topic_ids], dtype=str),
        },
        index=topic_ids,
    ).reset_index()


def _format_speaker_counts(speakers: pd.Series, max_count: int = 5) -> str:
    counts = speakers.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    description = "; ".join(
        f"{speaker} ({count})" for speaker, count in counts.head(max_count).items()
    )
    return description + (
        f"; others ({counts.iloc[max_count:].sum()})" if len(counts) > max_count else ""
    )


def _normalize_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
