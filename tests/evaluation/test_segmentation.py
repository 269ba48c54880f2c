import numpy as np
import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.evaluation.segmentation import score_turns


def make_turns(predicted, conversation="a"):
    turn = np.arange(1, 41)
    boundary = np.isin(turn, predicted)
    return pd.DataFrame({"conversation": conversation, "turn": turn, "boundary": boundary}).assign(
        shift_probability=boundary.astype(float), speaker="Ann"
    )


def make_labels(turns, **columns):
    return pd.DataFrame({"conversation": "a", "turn": turns, **columns})


def test_score_turns_includes_three_baselines():
    scores = score_turns(make_turns([1, 11, 21, 31]), make_labels([11, 21, 31])).set_index("method")
    assert scores["count_known"].to_dict() == {
        "model": False,
        "no boundaries": False,
        "evenly spaced": True,
        "random": True,
    }
    for perfect in ("model", "evenly spaced"):
        assert scores.loc[perfect, ["pk", "window_diff", "f1", "emd_hat"]].tolist() == [0, 0, 1, 0]
    assert scores.loc["no boundaries", "pk"] == pytest.approx(15 / 35)  # k = 5
    assert scores.loc["no boundaries", "emd_extra_mass"] == 3 * 38
    assert scores.loc["random", "segments"] == 4
    assert scores.loc["random", "pk"] > 0.2


def test_score_turns_skips_unlabelled_conversations():
    turns = pd.concat([make_turns([5, 6, 7], "unlabelled"), make_turns([21])])
    assert score_turns(turns, make_labels([21])).loc[0, "pk"] == 0


def test_fractional_score_affects_only_emd_hat():
    model = score_turns(make_turns([21]), make_labels([21, 30], score=[1, 0.5])).loc[0]
    assert (model["pk"], model["emd_hat"]) == (0, 0.5 * 38)


def test_score_turns_rejects_out_of_range_boundary():
    with pytest.raises(InputError, match="turn 41 of 'a'"):
        score_turns(make_turns([]), make_labels([41]))
