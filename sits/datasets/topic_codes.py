"""Reference segmentations from clause-level topic codes (section 4.1)."""

import pandas as pd

COLUMNS = ["conversation", "turn", "type", "codes"]


def compute_reference_scores(coded: pd.DataFrame) -> pd.DataFrame:
    """Score each turn by the fraction of its topic codes that are new.

    A question is compared with the previous turn, and a response with the last question. A turn
    without codes scores 0 and is skipped in later comparisons. The first coded turn scores 0.

    Parameters
    ----------
    coded : DataFrame
        Columns conversation, turn, type (Q or R) and codes (one per clause, space-separated).

    Returns
    -------
    DataFrame
        Columns conversation, turn and score.
    """
    rows = []
    for conversation, turns in coded.sort_values("turn").groupby("conversation"):
        previous: set[str] = set()
        question: set[str] = set()
        for turn, kind, text in zip(turns["turn"], turns["type"], turns["codes"], strict=True):
            codes = text.split()
            known = previous if kind == "Q" else question or previous
            score = sum(code not in known for code in codes) / len(codes) if codes and known else 0
            rows.append((conversation, turn, float(score)))
            if codes:
                previous = set(codes)
                question = previous if kind == "Q" else question
    return pd.DataFrame(rows, columns=["conversation", "turn", "score"])
