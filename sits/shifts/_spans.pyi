import numpy as np
from numpy.typing import NDArray

def compute_span_products(
    sums: NDArray[np.float64],
    left_start: NDArray[np.int64],
    left_end: NDArray[np.int64],
    right_start: NDArray[np.int64],
    right_end: NDArray[np.int64],
) -> NDArray[np.float64]: ...
