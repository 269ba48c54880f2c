import numpy as np
import pandas as pd
import pytest

from sits.evaluation.attribution import score_attribution

TURNS = pd.DataFrame({"conversation": list("aaaabb"), "speaker": list("xyxyxy")})


def test_score_attribution_matches_a_worked_example():
    is_shift, probability = np.array([1, 0, 1, 0, 0, 0], bool), [0.9, 0.6, 0.3, 0.2, 0.1, 0]
    expected = {"average_precision": (1 + 2 / 3) / 2, "count_ratio": 1.05, "misattribution": 0.4}
    assert score_attribution(TURNS, is_shift, probability) == pytest.approx(expected)


def test_score_attribution_is_undefined_without_labelled_shifts():
    assert np.isnan(list(score_attribution(TURNS, [False] * 6, [0.5] * 6).values())).all()
