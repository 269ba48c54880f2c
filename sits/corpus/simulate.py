"""Simulate conversations from the generative model of P-SITS, with their ground truth."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sits.corpus.corpus import Corpus
from sits.corpus.prepare import prepare_corpus
from sits.corpus.settings import PrepareSettings
from sits.corpus.tokens import Tokens

_LOG_LENGTH_SIGMA = 0.8  # Standard deviation of the log turn length


@dataclass(frozen=True)
class Simulation:
    """A simulated corpus and the parameters that generated it."""

    corpus: Corpus  # every turn is modelled
    shifts: NDArray[np.bool_]  # per turn; first turns are True
    tendencies: NDArray[np.float64]  # per speaker of `corpus.speakers`

    @property
    def turns(self) -> pd.DataFrame:
        return self.corpus.turns[["conversation", "turn", "speaker", "text"]]

    @property
    def tokens(self) -> Tokens:
        return self.corpus.tokens


def simulate(
    *,
    conversations: int = 4,
    turns: int = 90,
    speakers: int = 8,
    cast: int = 4,
    tendencies: ArrayLike | None = None,
    turn_length: float = 50,
    min_length: int = 5,
    topics: int = 25,
    vocabulary: int = 1761,
    alpha: float = 0.1,
    beta: float = 0.05,
    seed: int = 0,
    with_evidence: bool = True,
) -> Simulation:
    """Simulate a corpus. The defaults match the size of the 2008 debates.

    Parameters
    ----------
    conversations : int
        Number of conversations.
    turns : int
        Turns per conversation. No speaker has two consecutive turns.
    speakers : int
        Number of speakers in the corpus; ignored if `tendencies` is given.
    cast : int
        Speakers per conversation.
    tendencies : array-like of shape (n_speakers,), optional
        Shift probability of each speaker. The default is evenly spaced from 0.05 to 0.6.
    turn_length, min_length : float, int
        Mean and minimum tokens per turn. The excess over the minimum is log-normal.
    topics, vocabulary : int
        Numbers of topics and of distinct words.
    alpha, beta : float
        Dirichlet parameters per topic and per word.
    seed : int
        Seed of the random number generator.

    Returns
    -------
    Simulation
    """
    rng = np.random.default_rng(seed)
    tendency = np.asarray(np.linspace(0.05, 0.6, speakers) if tendencies is None else tendencies)
    speaker = _draw_speakers(rng, conversations, turns, len(tendency), min(cast, len(tendency)))
    shifts = rng.random(len(speaker)) < tendency[speaker]
    shifts[::turns] = True

    extra = rng.lognormal(-(_LOG_LENGTH_SIGMA**2) / 2, _LOG_LENGTH_SIGMA, len(speaker))
    length = min_length + np.rint(extra * max(turn_length - min_length, 0)).astype(int)
    mixtures = rng.dirichlet(np.full(topics, alpha), shifts.sum())
    topic_counts = rng.multinomial(length, mixtures[shifts.cumsum() - 1])
    turn_of_token = []
    word = []
    for counts in topic_counts.T:
        turn_of_token.append(np.repeat(np.arange(len(speaker)), counts))
        topic = rng.dirichlet(np.full(vocabulary, beta))
        word.append(rng.choice(vocabulary, counts.sum(), p=topic))
    shuffled_in_turn = np.argsort(np.concatenate(turn_of_token) + rng.random(length.sum()) / 2)
    words = _generate_names("w", vocabulary)[np.concatenate(word)[shuffled_in_turn]].tolist()

    frame = pd.DataFrame(
        {
            "conversation": np.repeat(_generate_names("c", conversations), turns),
            "turn": np.tile(np.arange(1, turns + 1), conversations),
            "speaker": _generate_names("S", len(tendency))[speaker],
            "text": [
                " ".join(words[start:end])
                for start, end in pairwise([0, *length.cumsum().tolist()])
            ],
        }
    )
    corpus = prepare_corpus(
        frame, PrepareSettings(min_tokens=min(min_length, 5)), with_evidence=with_evidence
    )
    return Simulation(corpus, shifts, tendency[np.unique(speaker)].astype(float))


def _draw_speakers(
    rng: np.random.Generator, conversations: int, turns: int, speakers: int, participant_count: int
) -> NDArray[np.int64]:
    """Assign speakers round-robin from one permutation, so that participation is balanced."""
    participant = (
        rng.integers(1, participant_count, (conversations, turns)).cumsum(axis=1)
        % participant_count
    )
    assigned = (np.arange(conversations)[:, None] * participant_count + participant) % speakers
    return rng.permutation(speakers)[assigned.ravel()]


def _generate_names(prefix: str, count: int) -> np.ndarray:
    """Return `count` zero-padded names, whose lexical order is their numeric order."""
    width = len(str(count))
    return np.array([f"{prefix}{index + 1:0{width}}" for index in range(count)], dtype=object)
