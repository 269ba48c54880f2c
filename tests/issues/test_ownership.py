import numpy as np
import pandas as pd
import pytest

from sits.issues.ownership import estimate_ownership


def test_ownership_intervals_cover_one_without_preferences():
    rng = np.random.default_rng(0)
    segment = np.repeat(np.arange(400), 8)
    turns = pd.DataFrame(
        {
            "conversation": segment // 100,
            "segment": segment % 100 + 1,
            "speaker": 4 * (segment // 100) + rng.choice(4, len(segment), p=[0.4, 0.3, 0.2, 0.1]),
        }
    )
    issue_words = np.eye(8)[rng.integers(8, size=400)[segment]] * rng.uniform(20, 80, (3200, 1))
    table = estimate_ownership(turns, issue_words)
    is_covered = (table["ownership_low"] < 1) & (table["ownership_high"] > 1)
    assert is_covered.mean() == pytest.approx(0.9, abs=0.07)
