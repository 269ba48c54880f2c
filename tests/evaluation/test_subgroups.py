import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn import metrics

from sits.core.errors import InputError
from sits.evaluation.subgroups import compute_cluster_metrics, read_sides, split_tuning_and_test


def test_cluster_metrics_match_manning_et_al():
    scores = compute_cluster_metrics(
        list("xxxxxo" + "xooood" + "xxddd"), [1] * 6 + [2] * 6 + [3] * 5
    )
    assert scores["purity"] == pytest.approx(12 / 17)
    assert scores["f_measure"] == pytest.approx(2 * 20 / (2 * 20 + 20 + 24))


@pytest.mark.parametrize("seed", range(30))
def test_cluster_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 25)
    sides, groups = (rng.integers(rng.integers(1, 5), size=size) for _ in range(2))
    scores = compute_cluster_metrics(sides, groups)
    assert scores["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(sides, groups))
    conditional_entropy = entropy(np.bincount(sides)) - metrics.mutual_info_score(sides, groups)
    assert scores["entropy"] == pytest.approx(conditional_entropy / np.log(2), abs=1e-9)
    (_, false), (missed, true) = metrics.cluster.pair_confusion_matrix(sides, groups)
    if true + false + missed:
        assert scores["f_measure"] == pytest.approx(2 * true / (2 * true + false + missed))


def test_split_tuning_and_test_uses_numeric_order():
    assert split_tuning_and_test(pd.Series(["104", "12", "22", "12", "9"])) == (
        ["9", "22"],
        ["12", "104"],
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("c,zed,x", "line 2: 'zed' does not speak"), ("c,a,x\nc,a,y", "line 3: 'a' has two sides")],
)
def test_read_sides_rejects_invalid_rows(tmp_path, rows, cause):
    (tmp_path / "sides.csv").write_text(f"conversation,speaker,side\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_sides(tmp_path / "sides.csv", pd.DataFrame({"conversation": ["c"], "speaker": ["a"]}))
