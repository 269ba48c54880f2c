import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float64]

def filter_forward(
    node: _Floats, segment: NDArray[np.float32], start: NDArray[np.int64]
) -> tuple[_Floats, _Floats]: ...
def compute_marginals(
    opened: _Floats, closed: _Floats, segment: NDArray[np.float32], start: NDArray[np.int64]
) -> _Floats: ...
def sample_backward(
    opened: _Floats,
    closed: _Floats,
    segment: NDArray[np.float32],
    start: NDArray[np.int64],
    uniform: _Floats,
) -> NDArray[np.bool_]: ...
