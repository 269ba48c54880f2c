"""Keywords and typical passages, by which a reader recognises an issue."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import rel_entr

from sits.issues.passages import Passages

KEYWORD_COUNT = 10
EXCERPT_COUNT = 3
_EXCERPT_MARGIN = 120  # Characters on either side within which a sentence boundary is sought


def extract_keywords(
    passages: Passages, shares: NDArray, vocabulary: list[str], weights: NDArray
) -> list[list[str]]:
    """Return each issue's words by their weighted contribution to its divergence from the corpus.

    Parameters
    ----------
    passages : Passages
    shares : float array of shape (n_passages, n_issues)
    vocabulary : list of str
    weights : float array of shape (n_words,)
    """
    counts = shares.T @ passages.counts
    totals = counts.sum(axis=0)
    expected = counts.sum(axis=1, keepdims=True) * totals / totals.sum()
    # The first term ranks the words; the second decides only if there is a single issue.
    scores = (rel_entr(counts, expected) + 1e-6 * counts) * np.sqrt(weights) * (counts > 0.5)
    ranking = np.argsort(-scores, axis=1, kind="stable")[:, :KEYWORD_COUNT]
    return [
        [vocabulary[word] for word in words if row[word] > 0]
        for row, words in zip(scores, ranking, strict=True)
    ]


def select_excerpts(
    turns: pd.DataFrame, passages: Passages, shares: NDArray, typicality: NDArray
) -> pd.DataFrame:
    """Return each issue's most typical passages, each from a different turn.

    Parameters
    ----------
    turns : DataFrame
    passages : Passages
    shares, typicality : float arrays of shape (n_passages, n_issues)

    Returns
    -------
    DataFrame
        issue, rank, conversation, turn, speaker and text.
    """
    indices = np.flatnonzero(passages.sizes)
    issue = shares[indices].argmax(axis=1)
    candidates = pd.DataFrame(
        {"issue": issue + 1, "passage": indices, "row": passages.turn_row[indices]}
    ).iloc[np.lexsort([-typicality[indices, issue], issue])]
    selected = candidates.drop_duplicates(["issue", "row"]).groupby("issue").head(EXCERPT_COUNT)
    rows = selected["row"].to_numpy()
    first, end = (passages.turn_row.searchsorted(rows, side) for side in ("left", "right"))
    table = turns.iloc[rows][["conversation", "turn", "speaker", "text"]].reset_index(drop=True)
    table["text"] = list(
        map(_cut_excerpt, table["text"], selected["passage"] - first, end - first, strict=True)
    )
    table.insert(0, "issue", selected["issue"].to_numpy())
    table.insert(1, "rank", table.groupby("issue").cumcount() + 1)
    return table


def _cut_excerpt(text: str, part: int, part_count: int) -> str:
    """Return the part-th of `part_count` equal parts of `text`, extended to whole sentences."""
    start, end = len(text) * part // part_count, len(text) * (part + 1) // part_count
    before, after = text[max(0, start - _EXCERPT_MARGIN) : start], text[end : end + _EXCERPT_MARGIN]
    if start > _EXCERPT_MARGIN or ". " in before:
        _, separator, tail = before.rpartition(". ")
        before = tail if separator else "… " + before.rpartition(" ")[2]
    if end + _EXCERPT_MARGIN < len(text) or ". " in after:
        head, separator, _ = after.partition(". ")
        after = head + "." if separator else after.partition(" ")[0] + " …"
    return before + text[start:end] + after
