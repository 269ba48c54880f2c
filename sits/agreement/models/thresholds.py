"""F1 from confusion matrices, and decision thresholds tuned for macro-F1."""

import numpy as np
from numpy.typing import NDArray

from sits.agreement.arrays import FloatArray, IntArray


def count_confusions(expected: IntArray, predicted: IntArray, class_count: int) -> IntArray:
    """Return the confusion matrix, indexed by expected class and predicted class."""
    counts = np.bincount(expected * class_count + predicted, minlength=class_count**2)
    return counts.reshape(class_count, class_count)


def compute_f1(confusions: NDArray) -> FloatArray:
    """Return each class's F1 from `confusions` of shape (..., n_classes, n_classes)."""
    true_positives = np.diagonal(confusions, axis1=-2, axis2=-1)
    return 2 * true_positives / (confusions.sum(axis=-1) + confusions.sum(axis=-2)).clip(1)


def tune_class_offsets(log_probabilities: FloatArray, tags: IntArray) -> FloatArray:
    """Find per-class log probability offsets that maximise macro-F1, by coordinate ascent.

    Parameters
    ----------
    log_probabilities : float array of shape (n_spurts, n_classes)
    tags : int array of shape (n_spurts,)
        Negative tags are skipped.

    Returns
    -------
    float array of shape (n_classes,)
        The last class's offset is 0.
    """
    log_probabilities, tags = log_probabilities[tags >= 0], tags[tags >= 0]
    class_count, grid = log_probabilities.shape[1], np.linspace(-1, 2.5, 36)

    def compute_macro_f1(offsets: FloatArray) -> float:
        predicted = (log_probabilities + offsets).argmax(axis=1)
        return compute_f1(count_confusions(tags, predicted, class_count)).mean()

    offsets = np.zeros(class_count)
    for tag in [*range(class_count - 1)] * 2:
        trials = np.where(np.arange(class_count) == tag, grid[:, None], offsets)
        scores = [compute_macro_f1(trial) for trial in trials]
        # A moving sum over the grid reduces the variance of the argmax.
        offsets = trials[np.convolve(scores, np.ones(5), "same").argmax()]
    return offsets
