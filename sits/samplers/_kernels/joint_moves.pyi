from sits.samplers._kernels.sampler import Sampler
from sits.samplers.state import State

class JointMoves(Sampler):
    def __init__(
        self, state: State, topics: int, split_rate: float = 1, max_slide_turns: int = 2
    ) -> None: ...
