"""One bigram language model per tag. A spurt's perplexities are features of Galley's tagger."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sits.agreement.arrays import FloatArray, HashArray, IntArray
from sits.agreement.features.encoding import combine_hashes
from sits.agreement.features.spurt_tokens import SpurtTokens
from sits.agreement.tags import LABELS, UNLABELLED

UNIGRAM_PSEUDOCOUNT = 20.0  # Concentration of the unigram prior on each history's distribution
FOLD_COUNT = 5
_BOUNDARY_TOKEN = 0  # Precedes the first word and follows the last


@dataclass(frozen=True)
class LanguageModels:
    """Counts by key (row) and tag (column), smoothed towards an add-one unigram model."""

    bigrams: pd.DataFrame
    histories: pd.DataFrame
    unigrams: pd.DataFrame

    @classmethod
    def fit(cls, tokens: SpurtTokens, tags: IntArray) -> Self:
        """Count bigrams by `tags`, of shape (n_spurts,). UNLABELLED spurts are skipped."""
        spurt_indices, histories, words = _list_bigrams(tokens)
        token_tags = tags[spurt_indices]
        is_labelled = token_tags >= 0
        return cls(
            *(
                _count_by_tag(keys[is_labelled], token_tags[is_labelled])
                for keys in (combine_hashes(histories, words), histories, words)
            )
        )

    def compute_log_perplexity(self, tokens: SpurtTokens) -> FloatArray:
        """Return the log perplexities, of shape (n_spurts, n_tags)."""
        spurt_indices, histories, words = _list_bigrams(tokens)
        bigram_counts, history_counts, word_counts = (
            counts.reindex(keys, fill_value=0).to_numpy()
            for counts, keys in [
                (self.bigrams, combine_hashes(histories, words)),
                (self.histories, histories),
                (self.unigrams, words),
            ]
        )
        unigram = (word_counts + 1) / (self.unigrams.sum().to_numpy() + len(self.unigrams) + 1)
        log_probabilities = np.log(
            (bigram_counts + UNIGRAM_PSEUDOCOUNT * unigram) / (history_counts + UNIGRAM_PSEUDOCOUNT)
        )
        return -pd.DataFrame(log_probabilities).groupby(spurt_indices).mean().to_numpy()


def compute_out_of_fold_log_perplexity(
    tokens: SpurtTokens, tags: IntArray, conversation_ids: IntArray
) -> FloatArray:
    """Score training spurts with models fitted on the other folds of conversations.

    Parameters
    ----------
    tokens : SpurtTokens
    tags, conversation_ids : int arrays of shape (n_spurts,)

    Returns
    -------
    float array of shape (n_spurts, n_tags)
    """
    log_perplexity = np.empty((len(tags), len(LABELS)))
    for fold in np.unique(conversation_ids % FOLD_COUNT):
        is_held_out = conversation_ids % FOLD_COUNT == fold
        models = LanguageModels.fit(tokens, np.where(is_held_out, UNLABELLED, tags))
        log_perplexity[is_held_out] = models.compute_log_perplexity(tokens)[is_held_out]
    return log_perplexity


def _list_bigrams(tokens: SpurtTokens) -> tuple[IntArray, HashArray, HashArray]:
    """Return the spurt index, history and word of every token and every spurt end."""
    return (
        np.repeat(np.arange(len(tokens.lengths)), tokens.lengths + 1),
        np.insert(tokens.hashes, tokens.offsets[:-1], _BOUNDARY_TOKEN),
        np.insert(tokens.hashes, tokens.offsets[1:], _BOUNDARY_TOKEN),
    )


def _count_by_tag(keys: HashArray, tags: IntArray) -> pd.DataFrame:
    rows, unique_keys = pd.factorize(keys)
    counts = np.bincount(rows * len(LABELS) + tags, minlength=len(unique_keys) * len(LABELS))
    return pd.DataFrame(counts.reshape(-1, len(LABELS)), index=unique_keys)
