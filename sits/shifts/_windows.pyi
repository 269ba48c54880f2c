import numpy as np
from numpy.typing import NDArray

def compute_window_cosines(
    word: NDArray[np.int64],
    weight: NDArray[np.float64],
    start: NDArray[np.int64],
    middle: NDArray[np.int64],
    end: NDArray[np.int64],
) -> NDArray[np.float32]: ...
def compute_span_cohesion(
    word: NDArray[np.int64],
    prior: NDArray[np.float64],
    mass: float,
    edge: NDArray[np.int64],
    end: NDArray[np.int64],
) -> NDArray[np.float32]: ...
