"""Issue ownership: a speaker's words on an issue, relative to their share of the talk."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import stdtrit

from sits.issues.passages import build_indicator
from sits.posterior.tendencies import INTERVAL_QUANTILES

MIN_EFFECTIVE_SEGMENTS = 2  # With fewer there is no interval
MIN_EXPECTED_WORDS = 20  # With fewer, the ratio would reflect only uncertain assignments


def estimate_ownership(turns: pd.DataFrame, issue_words: NDArray) -> pd.DataFrame:
    """Estimate the ratio of each speaker's observed to expected words on each issue.

    The expected words in a segment are its words on the issue times the speaker's share of the
    conversation's words. The interval is that of a ratio estimator with segments as the units.

    Parameters
    ----------
    turns : DataFrame
        With conversation, speaker and segment.
    issue_words : float array of shape (n_turns, n_issues)

    Returns
    -------
    DataFrame
        A row per speaker (sorted) and issue: words, share, and ownership with its interval.
    """
    speaker = pd.factorize(turns["speaker"], sort=True)[0]
    conversation = pd.factorize(turns["conversation"])[0]
    segment = turns.groupby(["conversation", "segment"], sort=False).ngroup().to_numpy()
    # A pair is one speaker in one segment.
    _, pair_rows, pair = np.unique(
        segment * (speaker.max() + 1) + speaker, return_index=True, return_inverse=True
    )
    segment_words = build_indicator(segment) @ issue_words
    pair_words = build_indicator(pair) @ issue_words
    by_conversation = build_indicator(conversation[np.unique(segment, return_index=True)[1]])
    by_speaker = build_indicator(speaker[pair_rows])
    turn_words = issue_words.sum(axis=1)
    turn_shares = turn_words / np.bincount(conversation, turn_words)[conversation]
    talk_share = sparse.csr_array((turn_shares, (speaker, conversation)))  # Sums duplicates
    pair_shares = talk_share[speaker[pair_rows], conversation[pair_rows]][:, None]

    observed, observed_squares = by_speaker @ pair_words, by_speaker @ pair_words**2
    expected = talk_share @ (by_conversation @ segment_words)
    expected_squares = talk_share**2 @ (by_conversation @ segment_words**2)
    cross_products = by_speaker @ (pair_words * pair_shares * segment_words[segment[pair_rows]])
    expected = np.where(expected >= MIN_EXPECTED_WORDS, expected, np.nan)
    ratio = observed / expected
    segment_count = expected**2 / expected_squares
    df = np.where(segment_count >= MIN_EFFECTIVE_SEGMENTS, segment_count - 1, np.nan)
    residual_squares = observed_squares - 2 * ratio * cross_products + ratio**2 * expected_squares
    error = np.sqrt(residual_squares.clip(0) * segment_count / df) / expected
    margin = stdtrit(df, INTERVAL_QUANTILES[1]) * error
    columns = {
        "words": observed,
        "share": observed / observed.sum(axis=1, keepdims=True),
        "ownership": ratio,
        "ownership_low": (ratio - margin).clip(0),
        "ownership_high": ratio + margin,
    }
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})
