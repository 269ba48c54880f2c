"""The topics' word counts, averaged over the draws of one Markov chain."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass
class TopicMeans:
    """Running sums of word counts per topic slot. The field names are checkpoint keys."""

    sums: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    draws: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # per slot
    previous: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))  # per token

    def add_draw(self, word_topics: NDArray[np.float32], topic: NDArray[np.int32]) -> None:
        """Add `word_topics`, of shape (n_words, n_slots); `topic` gives each token's slot."""
        n_words, slots = word_topics.shape
        if slots > len(self.draws):
            padding = (0, slots - len(self.draws))
            self.sums = np.pad(self.sums, ((0, n_words - len(self.sums)), padding))
            self.draws = np.pad(self.draws, padding)
        if len(self.previous):
            # A slot that retained no token is empty or holds a different topic, so its sums are
            # reset.
            retained_counts = np.bincount(topic, topic == self.previous, minlength=len(self.draws))
            stale_slots = np.flatnonzero((retained_counts == 0) & (self.draws > 0))
            self.sums[:, stale_slots], self.draws[stale_slots] = 0, 0
        self.sums[:, :slots] += word_topics
        self.draws[:slots] += 1
        self.previous = topic.copy()

    def compute_mean(self) -> NDArray[np.float32]:
        """Return the mean counts of the non-empty topics, of shape (n_topics, n_words)."""
        used = self.sums.any(axis=0)
        return (self.sums[:, used] / self.draws[used]).T.astype(np.float32, order="C")
