from sits.samplers._kernels.sampler import Sampler
from sits.samplers.state import State

class MinimalPath(Sampler):
    def __init__(self, state: State) -> None: ...
