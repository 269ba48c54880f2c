import json

import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.simulation.threads import STYLES, simulate_thread
from sits.subgroups.block_model.exchanges import WEIGHTS_PATH
from sits.subgroups.train import train_exchange_weights


def simulate_training_data(thread_count):
    posts = pd.concat(
        simulate_thread([4, 4], STYLES["outspoken"], seed, name=str(seed))
        for seed in range(thread_count)
    )
    return posts.drop(columns="side"), posts[["conversation", "speaker", "side"]].drop_duplicates()


def test_train_exchange_weights_learns_planted_attitudes(tmp_path):
    summary = train_exchange_weights(*simulate_training_data(6), tmp_path / "weights.json")
    weights = json.loads((tmp_path / "weights.json").read_text())["weights"]
    assert list(weights) == list(json.loads(WEIGHTS_PATH.read_text())["weights"])
    assert weights["agrees"] > 0 > weights["disagrees"]
    assert summary.auc > 0.9


def test_train_exchange_weights_rejects_too_few_threads(tmp_path):
    with pytest.raises(InputError, match="at least 4 threads"):
        train_exchange_weights(*simulate_training_data(2), tmp_path / "weights.json")
