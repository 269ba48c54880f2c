import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from sits.core.errors import InputError
from sits.evaluation.metrics import (
    MAX_EMD_BINS,
    compute_boundary_f1,
    compute_emd_hat,
    compute_pk,
    compute_window_diff,
    compute_window_size,
)


def sample_segmentation_pair(seed):
    rng = np.random.default_rng(seed)
    return rng.random((2, rng.integers(12, 80))) < rng.uniform(0.02, 0.4, (2, 1))


def format_for_nltk(is_boundary):
    return "".join("01"[int(value)] for value in is_boundary[1:])


def compute_segment_lengths(is_boundary):
    return np.diff([0, *(np.flatnonzero(is_boundary[1:]) + 1), len(is_boundary)]).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_window_metrics_match_nltk(seed):
    nltk = pytest.importorskip("nltk.metrics.segmentation")
    reference, predicted = sample_segmentation_pair(seed)
    window_size = compute_window_size(reference)
    assert compute_pk(reference, predicted) == pytest.approx(
        nltk.pk(format_for_nltk(reference), format_for_nltk(predicted), window_size)
    )
    assert compute_window_diff(reference, predicted) == pytest.approx(
        nltk.windowdiff(format_for_nltk(reference), format_for_nltk(predicted), window_size)
    )


@pytest.mark.parametrize("seed", range(20))
def test_window_metrics_match_segeval(seed):
    segeval = pytest.importorskip("segeval")
    reference, predicted = sample_segmentation_pair(seed)
    pair = compute_segment_lengths(predicted), compute_segment_lengths(reference)
    assert compute_pk(reference, predicted) == pytest.approx(float(segeval.pk(*pair)))
    assert compute_window_diff(reference, predicted) == pytest.approx(
        float(segeval.window_diff(*pair))
    )


def test_window_metrics_accept_two_turns():
    assert compute_pk([1, 1], [1, 0]) == 1
    assert compute_window_diff([0, 1], [1, 1]) == 0


@pytest.mark.parametrize("seed", range(20))
def test_boundary_f1_uses_maximum_matching(seed):
    reference, predicted = sample_segmentation_pair(seed)
    reference[1] = predicted[-1] = True
    reference_indices, predicted_indices = (
        np.flatnonzero(reference[1:]),
        np.flatnonzero(predicted[1:]),
    )
    within_tolerance = csr_array(
        np.abs(np.subtract.outer(reference_indices, predicted_indices)) <= 2
    )
    matches = (maximum_bipartite_matching(within_tolerance) >= 0).sum()
    assert compute_boundary_f1(reference, predicted, 2) == 2 * matches / (
        len(reference_indices) + len(predicted_indices)
    )


@pytest.mark.parametrize("seed", range(15))
def test_emd_hat_matches_linear_program(seed):
    rng = np.random.default_rng(seed)
    reference, predicted = rng.random((2, 25)) * (rng.random((2, 25)) < [[0.3], [0.6]])
    supply, demand, bin_count = reference[1:], predicted[1:], 24
    distance = np.abs(np.subtract.outer(np.arange(bin_count), np.arange(bin_count)))
    program = linprog(
        distance.ravel(),
        A_ub=np.vstack(
            [
                np.kron(np.eye(bin_count), np.ones(bin_count)),
                np.kron(np.ones(bin_count), np.eye(bin_count)),
            ]
        ),
        b_ub=np.concatenate([supply, demand]),
        A_eq=np.ones((1, bin_count * bin_count)),
        b_eq=[min(supply.sum(), demand.sum())],
    )
    emd = compute_emd_hat(reference, predicted)
    assert emd.transport == pytest.approx(program.fun, abs=1e-3)
    assert emd.extra_mass == pytest.approx(abs(supply.sum() - demand.sum()) * distance.max())


def test_emd_hat_limits_nonzero_bins_only():
    reference, predicted = np.zeros((2, 200_000))
    reference[10], predicted[150_010] = 1, 1
    assert compute_emd_hat(reference, predicted).total == pytest.approx(150_000)
    predicted[1 : MAX_EMD_BINS + 2] = 0.5
    with pytest.raises(InputError, match="Split the conversation"):
        compute_emd_hat(reference, predicted)
