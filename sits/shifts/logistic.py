"""Ridge logistic regression with a fixed offset, which scikit-learn does not offer."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special


def fit_logistic(
    inputs: NDArray | sparse.csr_array,
    labels: NDArray,
    penalty: NDArray | float,
    *,
    weights: NDArray | float = 1.0,
    offset: NDArray | float = 0.0,
) -> NDArray[np.float64]:
    """Return the b that minimizes the weighted log loss of offset + inputs @ b.

    The loss includes sum(penalty * b ** 2) / 2; `penalty` is a scalar or a value per column.
    `labels` are booleans or probabilities.
    """

    def compute_loss(coefficients: NDArray) -> tuple[float, NDArray]:
        logits = offset + inputs @ coefficients.astype(inputs.dtype)
        loss = np.sum(weights * (np.logaddexp(0, logits) - labels * logits), dtype=np.float64)
        residuals = (weights * (special.expit(logits) - labels)).astype(inputs.dtype)
        shrinkage = penalty * coefficients
        return loss + shrinkage @ coefficients / 2, inputs.T @ residuals + shrinkage

    start = np.zeros(inputs.shape[1])
    options = {"maxiter": 100, "ftol": 1e-5, "maxcor": 5}
    return optimize.minimize(compute_loss, start, jac=True, method="L-BFGS-B", options=options).x
