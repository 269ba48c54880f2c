from sits.samplers._kernels.sampler import Sampler
from sits.samplers.state import State

class Parametric(Sampler):
    def __init__(self, state: State, topics: int) -> None: ...
