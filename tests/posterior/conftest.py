import numpy as np
import pytest

from sits.samplers.chain import Chain
from sits.samplers.settings import ModelSettings


@pytest.fixture(scope="session")
def make_chains():
    """A factory of chains from shifts of shape (chain, draw, turn), with one restart each."""

    def build_chains(corpus, shifts, model="ensemble", gamma=1.0, topic_words=None):
        no_topics = np.zeros((0, corpus.tokens.n_words))
        return [
            Chain(
                settings=ModelSettings(model=model),
                seed=1,
                index=index,
                shifts=np.asarray(draws, dtype=bool) | corpus.tokens.is_first_turn,
                restart=np.zeros(len(draws), dtype=np.int32),
                from_many=np.full(len(draws), model == "ensemble" and index % 2 == 1),
                traces={"gamma": np.full(len(draws), gamma)},
                topic_words=np.float32(no_topics if topic_words is None else topic_words[index]),
            )
            for index, draws in enumerate(shifts)
        ]

    return build_chains
