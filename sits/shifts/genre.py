"""The training data of the evidence model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sits.shifts.features import Inputs
from sits.shifts.layout import Sentences


@dataclass(frozen=True, eq=False)
class Genre:
    """The labelled training conversations of one corpus."""

    sentences: Sentences
    inputs: Inputs  # With vectors. A genre without n-grams trains only the non-English variants.
    target: NDArray[np.float32]  # Per sentence: 1 for a shift, and a fraction for a minor one
    weight: float  # Its relative share of the networks' training batches
    is_synthetic: bool  # Its wording at a shift is left out of the cue weights
    is_unannounced: bool  # Most shifts show in the subject alone; it trains the first member

    @property
    def is_shift(self) -> NDArray[np.bool_]:
        return self.target > 0.5

    @property
    def ngrams(self) -> sparse.csr_array:
        assert self.inputs.ngrams is not None
        return self.inputs.ngrams


@dataclass(frozen=True, eq=False)
class CueSentences:
    """Sentences without a conversation, labelled by their function."""

    ngrams: sparse.csr_array  # (sentence, hashed n-gram)
    opens_topic: NDArray[np.bool_]
    closes_topic: NDArray[np.bool_]
