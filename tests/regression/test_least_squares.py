import numpy as np
import pytest
from scipy import linalg, stats

from sits.regression.inference import CodedSample, estimate_over_draws, estimate_with_correction


def fit_single_outcome(design, labels, outcome):
    return estimate_over_draws(design, np.eye(design.shape[1]), labels, outcome, outcome[None])


@pytest.mark.parametrize("seed", range(5))
def test_cr2_matches_dense_definition(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.r_[np.arange(8), rng.integers(8, size=52)])
    design = np.column_stack([np.ones(60), labels % 2, rng.normal(size=60)])
    outcome = rng.normal(size=60)
    table = fit_single_outcome(design, [labels], outcome)
    influence = np.linalg.pinv(design)
    annihilator = np.eye(60) - design @ influence
    for term in range(3):
        columns = np.column_stack(
            [
                annihilator[:, rows]
                @ linalg.inv(linalg.sqrtm(annihilator[np.ix_(rows, rows)]))
                @ influence[term, rows]
                for rows in (labels == cluster for cluster in range(8))
            ]
        )
        eigenvalues = np.linalg.eigvalsh(columns.T @ columns)
        assert table["std_error"][term] == pytest.approx(np.linalg.norm(outcome @ columns))
        assert table["df"][term] == pytest.approx(eigenvalues.sum() ** 2 / (eigenvalues**2).sum())


def test_balanced_clusters_match_t_test_of_cluster_means():
    outcome, labels = np.random.default_rng(0).random(100), np.repeat(np.arange(10), 10)
    row = fit_single_outcome(np.column_stack([np.ones(100), labels < 5]), [labels], outcome).loc[1]
    expected = stats.ttest_ind(*outcome.reshape(2, 5, 10).mean(axis=2))
    assert [row["p_value"], row["df"]] == pytest.approx([expected.pvalue, 8])
    assert [row["low"], row["high"]] == pytest.approx(list(expected.confidence_interval(0.9)))


def test_variation_between_draws_is_added_to_variance():
    draws = np.repeat([[0.0], [1.0]], 20, axis=1)
    table = estimate_over_draws(np.ones((20, 1)), np.eye(1), [np.arange(20)], draws.mean(0), draws)
    assert table["std_error"][0] ** 2 == pytest.approx(0.5)


def test_corrected_intervals_cover_despite_differential_error():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(20), 40)
    group = labels < 4
    design, is_covered = np.column_stack([np.ones(800), group]), []
    for _ in range(400):
        outcome = rng.random(800) < 0.2 + 0.1 * group + rng.uniform(-0.1, 0.1, 20)[labels]
        prediction = 0.5 * outcome + 0.3 * group + 0.3 * rng.random(800)
        rows = np.r_[rng.permutation(160)[:80], 160 + rng.permutation(640)[:80]]
        sample = CodedSample(rows, outcome[rows] * 1.0, np.where(group[rows], 2.0, 8.0))
        row = estimate_with_correction(design, np.eye(2), [labels], prediction, sample).loc[1]
        is_covered.append(row["low"] < 0.1 < row["high"])
    assert 0.85 <= np.mean(is_covered) <= 0.95
