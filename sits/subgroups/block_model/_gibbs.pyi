import numpy as np
from numpy.typing import NDArray

class Sampler:
    def __init__(
        self,
        starts: NDArray[np.int64],
        neighbours: NDArray[np.int64],
        couplings: NDArray[np.float64],
        degrees: NDArray[np.float64],
        biases: NDArray[np.float64],
        birth_weights: NDArray[np.float64],
        gain: float,
    ) -> None: ...
    def run_chains(
        self,
        initial: NDArray[np.int8],
        exponents: NDArray[np.float64],
        uniforms: NDArray[np.float64],
        vary_count: bool,
    ) -> tuple[NDArray[np.int8], NDArray[np.float64]]: ...
