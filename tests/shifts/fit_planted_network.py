"""Fit a small network to a planted rule, and save its log odds for new text.

A script, because JAX's threads would make every later fork of the test process unsafe.
"""

import sys

import numpy as np
import pandas as pd

from sits.corpus.evidence import split_sentences
from sits.corpus.settings import PrepareSettings
from sits.shifts import network_training
from sits.shifts.features import Inputs
from sits.shifts.genre import Genre


def create_genre(rng):
    """A sentence shifts if the one after it is marked, which only a context layer can see."""
    turns = pd.DataFrame({"conversation": np.arange(3000) // 100, "speaker": "A", "text": "Yes."})
    sentences = split_sentences(turns, PrepareSettings())
    is_marked = np.arange(3000) % 20 == np.repeat(rng.integers(5, 15, 150), 20)
    features = {"mark": is_marked, "cue_noise": rng.standard_normal(3000)}
    target = np.roll(is_marked, -1).astype(np.float32)
    return Genre(sentences, Inputs("words", features, None, None), target, 1.0, True, True)


if __name__ == "__main__":
    network_training.STEP_COUNT, network_training.MEMBER_COUNT = 400, 2
    training, test = (create_genre(np.random.default_rng(seed)) for seed in (0, 1))
    features = training.inputs.features
    network = network_training.fit_network([training], [features], list(features), -2.0)
    np.savez(
        sys.argv[1],
        log_odds=network.combine_members(test.sentences, network.standardize(test.inputs.features)),
        target=test.target,
        input_weights=network.weights["input"],
    )
