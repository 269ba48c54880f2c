from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from sits.regression.covariates import build_participant_table


@pytest.fixture(scope="session")
def make_posterior():
    """A factory of posteriors from turns (conversation, speaker) and shifts (draw, turn)."""

    def build_posterior(turns, shifts):
        turns = turns.assign(turn=turns.groupby("conversation").cumcount() + 1, words=10)
        turns["text"] = [f"=line {row}, café" for row in range(len(turns))]
        is_counted = (turns["turn"] > 1).to_numpy()
        shifts = np.atleast_2d(shifts) & is_counted
        turns["shift_probability"] = shifts.mean(axis=0)
        corpus = SimpleNamespace(turns=turns)
        return SimpleNamespace(
            corpus=corpus, turns=turns, turn_shifts=shifts, is_counted=is_counted
        )

    return build_posterior


@pytest.fixture(scope="session")
def study(make_posterior):
    """Twelve speakers in 24 conversations. The model finds 60% of the true shifts."""
    rng = np.random.default_rng(0)
    pairs = np.concatenate([rng.permutation(12) for _ in range(4)]).reshape(24, 2)
    speaker, conversation = np.tile(pairs, 20).ravel(), np.repeat(np.arange(24), 40)
    turns = pd.DataFrame({"conversation": conversation, "speaker": speaker}).astype(str)
    turns = turns.radd(["c", "s"])
    true_shifts = rng.random(960) < 0.15 + 0.3 * (speaker % 2) + 0.1 * (conversation % 2)
    posterior = make_posterior(turns, true_shifts & (rng.random((8, 960)) < 0.6))
    speakers = pd.DataFrame(
        {
            "speaker": [f"s{index}" for index in range(12)],
            "party": ["left", "right"] * 6,
            "wing": ["west", "east"] * 6,
            "role": ["chair"] + ["member"] * 11,
        }
    )
    conversations = pd.DataFrame(
        {
            "conversation": [f"c{index}" for index in range(24)],
            "treatment": [0, 1] * 12,
            "date": pd.date_range("2020-01-01", periods=24, freq="MS"),
        }
    )
    participants = build_participant_table(turns, speakers=speakers, conversations=conversations)
    data = posterior.turns.assign(true_shift=true_shifts.astype(int)).merge(
        participants, how="left"
    )
    return SimpleNamespace(posterior=posterior, participants=participants, data=data)
