"""Plain LDA: P-SITS with every turn a segment of its own."""

import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens
from sits.samplers._kernels.parametric import Parametric
from sits.samplers._kernels.sampler import Mode
from sits.samplers.state import create_initial_state

DRAW_COUNT = 10


def fit_lda(
    tokens: Tokens, topics: int, iterations: int, seed: int, alpha: float = 0.1, beta: float = 0.01
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Fit LDA by collapsed Gibbs sampling, with each turn as a document.

    Parameters
    ----------
    tokens : Tokens
        The corpus.
    topics : int
        Number of topics.
    iterations : int
        Number of sweeps. The results are means over the second half.
    seed : int
        Seed of the random number generator.
    alpha, beta : float
        Dirichlet parameters of the turn-topic and topic-word distributions.

    Returns
    -------
    proportions : float array of shape (n_turns, topics)
        Topic proportions of each turn.
    topic_words : float array of shape (topics, n_words)
        Mean word counts of each topic.
    """
    state = create_initial_state(tokens, topics, True, np.random.SeedSequence(seed))
    state.mode[:], state.speaker[:] = Mode.ALWAYS, -1
    state.fix_hyperparameters(alpha=alpha, beta=beta)
    sampler = Parametric(state, topics)
    sampler.advance(iterations // 2)
    row_offset = np.repeat(np.arange(tokens.n_turns) * topics, np.diff(tokens.turn_start))
    turn_topics = np.full(tokens.n_turns * topics, alpha * DRAW_COUNT)
    word_topics = np.zeros((tokens.n_words, topics))
    for _ in range(DRAW_COUNT):
        sampler.advance(max(1, iterations // (2 * DRAW_COUNT)))
        np.add.at(turn_topics, row_offset + state.topic, 1.0)
        word_topics += sampler.word_topics[:, :topics]
    proportions = turn_topics.reshape(-1, topics)
    proportions /= proportions.sum(axis=1, keepdims=True)
    return proportions, word_topics.T / DRAW_COUNT
