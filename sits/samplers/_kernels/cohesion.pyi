import numpy as np
from numpy.typing import NDArray

from sits.corpus.tokens import Tokens

def compute_span_likelihoods(
    tokens: Tokens, base: NDArray[np.float64], mass: NDArray[np.float64], horizon: int
) -> NDArray[np.float32]: ...
