"""The influence measures of Nguyen et al. (2014), eqs. 9 to 12, and their shares."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.influence.participants import Participants


def compute_paper_measures(
    turns: pd.DataFrame, turn_shifts: NDArray[np.bool_], tendencies: pd.Series
) -> pd.DataFrame:
    """Compute the paper's four measures of each speaker in each conversation.

    Parameters
    ----------
    turns : DataFrame
        `Corpus.turns`.
    turn_shifts : bool array of shape (n_draws, n_turns)
        `Posterior.turn_shifts`.
    tendencies : Series indexed by speaker
        Eq. 12's pi. A missing value counts as 0.

    Returns
    -------
    DataFrame
        Columns `conversation, speaker, turns, words, turn_share, word_share, total_shifts,
        weighted_shifts, shift_share`.
    """
    participants = Participants(turns)
    turn_counts = participants.sum_turns()
    word_counts = participants.sum_turns(turns["words"].to_numpy(float))
    shifts = participants.sum_turns(turn_shifts.sum(axis=0, dtype=np.int32) / len(turn_shifts))
    return participants.index.to_frame(index=False).assign(
        turns=turn_counts.astype(int),  # Eq. 9
        words=word_counts.astype(int),  # Eq. 10
        turn_share=participants.compute_shares(turn_counts),
        word_share=participants.compute_shares(word_counts),
        total_shifts=shifts,  # Eq. 11
        weighted_shifts=lambda table: weight_shifts(table, tendencies),
        shift_share=participants.compute_shares(shifts),
    )


def weight_shifts(table: pd.DataFrame, tendencies: pd.Series) -> NDArray[np.float64]:
    """Apply eq. 12 to the columns `speaker` and `total_shifts` of `table`."""
    tendency = tendencies.reindex(table["speaker"]).fillna(0).to_numpy(float)
    return (1 - tendency) * table["total_shifts"].to_numpy()
