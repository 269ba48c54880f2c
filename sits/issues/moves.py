"""Counts, over the draws, of each speaker's shifts by issue and by kind."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.issues.kinds import KINDS
from sits.posterior.tendencies import INTERVAL_QUANTILES

MAX_DRAWS = 200
_MAX_COUNTERS = 20_000_000  # Draws times speakers times issues
_MIN_DRAWS = 20


def select_draws(draw_count: int, max_count: int) -> NDArray[np.int64]:
    """Return at most `max_count` sorted draw indices.

    They are a fixed random sample, because a regular stride could select one initialisation only.
    """
    return np.sort(np.random.default_rng(0).permutation(draw_count)[:max_count])


def count_issue_moves(
    turns: pd.DataFrame, shifts: NDArray[np.bool_], issue_words: NDArray
) -> pd.DataFrame:
    """Count each speaker's shifts to and away from each issue.

    In each draw, every segment gets the issue with the most words. A move is a shift between
    segments with different issues.

    Parameters
    ----------
    turns : DataFrame
    shifts : bool array of shape (n_draws, n_turns)
    issue_words : float array of shape (n_turns, n_issues)

    Returns
    -------
    DataFrame
        A row per speaker (sorted) and issue: shifts_to and shifts_away with their intervals, and
        others_turns, the mean number of other speakers' turns from a move to the next one.
    """
    speaker, speakers = pd.factorize(turns["speaker"], sort=True)
    is_first = ~turns["conversation"].duplicated().to_numpy()
    issue_count = issue_words.shape[1]
    cell_count = len(speakers) * issue_count
    max_draws = int(np.clip(_MAX_COUNTERS // cell_count, _MIN_DRAWS, MAX_DRAWS))
    draws = select_draws(len(shifts), max_draws)
    to_counts, away_counts = np.zeros((2, len(draws), cell_count), dtype=np.int32)
    others_turns = np.zeros(cell_count)
    for index, draw in enumerate(draws):
        starts = np.flatnonzero(shifts[draw] | is_first)
        issue = np.add.reduceat(issue_words, starts).argmax(axis=1)
        is_run_start = is_first[starts] | (issue != np.roll(issue, 1))
        starts, issue = starts[is_run_start], issue[is_run_start]
        is_move = ~is_first[starts]
        offsets = speaker[starts] * issue_count
        to_cells, away_cells = (offsets + issue)[is_move], (offsets + np.roll(issue, 1))[is_move]
        to_counts[index] = np.bincount(to_cells, minlength=cell_count)
        away_counts[index] = np.bincount(away_cells, minlength=cell_count)
        mover = np.repeat(speaker[starts], np.diff(np.r_[starts, len(turns)]))
        run_lengths = np.add.reduceat(speaker != mover, starts)
        others_turns += np.bincount(to_cells, run_lengths[is_move], cell_count)
    move_counts = to_counts.sum(axis=0)
    return pd.DataFrame(
        _summarize_counts("shifts_to", to_counts)
        | _summarize_counts("shifts_away", away_counts)
        | {"others_turns": others_turns / np.where(move_counts, move_counts, np.nan)}
    )


def count_shift_kinds(turn_kinds: pd.DataFrame, shifts: NDArray[np.bool_]) -> pd.DataFrame:
    """Count each speaker's turns and shifts of each kind.

    Parameters
    ----------
    turn_kinds : DataFrame
        A row per turn, with speaker and kind.
    shifts : bool array of shape (n_draws, n_turns)
    """
    speaker, speakers = pd.factorize(turn_kinds["speaker"], sort=True)
    index = pd.MultiIndex.from_product([speakers, KINDS], names=["speaker", "kind"])
    cell = speaker * len(KINDS) + pd.Index(KINDS).get_indexer(pd.Index(turn_kinds["kind"]))
    counts = np.array([np.bincount(cell[draw], minlength=len(index)) for draw in shifts], np.int32)
    columns = {"turns": np.bincount(cell, minlength=len(index))}
    return pd.DataFrame(columns | _summarize_counts("shifts", counts), index=index).reset_index()


def _summarize_counts(name: str, counts: NDArray) -> dict[str, NDArray]:
    low, high = np.quantile(counts, INTERVAL_QUANTILES, axis=0, method="inverted_cdf")
    return {name: counts.mean(axis=0), f"{name}_low": low, f"{name}_high": high}
