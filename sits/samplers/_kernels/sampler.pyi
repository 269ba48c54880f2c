from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Mode(IntEnum):
    FREE = 0
    NEVER = 1
    ALWAYS = 2

class Hyperparameter(IntEnum):
    ALPHA = 0
    BETA = 1
    GAMMA = 2
    ALPHA_CONVERSATION = 3
    ALPHA_CORPUS = 4

class Sampler:
    vectorised: bool
    def advance(self, sweeps: int, learn: bool = False) -> None: ...
    @property
    def word_topics(self) -> NDArray[np.float32]: ...
    @property
    def topics_in_use(self) -> int: ...
