"""Evaluation of predicted subgroups against labelled sides."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sits.evaluation.bootstrap import bootstrap_mean
from sits.evaluation.labels import raise_for_invalid_rows
from sits.subgroups.rand_index import compute_adjusted_rand, count_pairs
from sits.tables.grid import read_table

MEASURES = ("purity", "entropy", "f_measure", "adjusted_rand")


def read_sides(path: Path, turns: pd.DataFrame) -> pd.DataFrame:
    """Read and validate a table of labelled sides.

    Parameters
    ----------
    path : Path
        A table with the columns `conversation, speaker, side`.
    turns : DataFrame
        The transcripts; each labelled speaker must occur in their conversation.

    Returns
    -------
    DataFrame
        A row per labelled speaker and conversation, with the same three columns.
    """
    table = read_table(path, ["conversation", "speaker", "side"])
    keys = ["conversation", "speaker"]
    is_known = pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(turns[keys]))
    remedy = "Write both names as `sits read` does."
    raise_for_invalid_rows(
        path, table["speaker"][~is_known], "does not speak in that conversation", remedy
    )
    raise_for_invalid_rows(
        path, table["speaker"][table["side"] == ""], "has no side", "Give one or drop the row."
    )
    table = table.drop_duplicates([*keys, "side"])
    is_duplicate = table.duplicated(keys)
    raise_for_invalid_rows(
        path, table["speaker"][is_duplicate], "has two sides in one conversation", "Keep one."
    )
    return table[[*keys, "side"]].reset_index(drop=True)


def compute_cluster_metrics(sides: ArrayLike, groups: ArrayLike) -> dict[str, float]:
    """Compare a predicted partition with the labelled one.

    Parameters
    ----------
    sides, groups : array-like of shape (n_speakers,)
        The labelled and the predicted subgroups.

    Returns
    -------
    dict
        The `MEASURES`. Entropy is that of `sides` given `groups`, in bits; F is pairwise.
    """
    rows, columns = (pd.factorize(np.asarray(labels))[0] for labels in (groups, sides))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    speaker_count, is_nonzero = len(rows), table > 0
    correct_pairs, predicted_pairs, labelled_pairs = count_pairs(table)
    pair_total = predicted_pairs + labelled_pairs
    conditionals = (table / table.sum(axis=1, keepdims=True))[is_nonzero]
    return {
        "purity": table.max(axis=1).sum() / speaker_count,
        "entropy": table[is_nonzero] @ np.log2(1 / conditionals) / speaker_count,
        "f_measure": 2 * correct_pairs / pair_total if pair_total else 1.0,
        "adjusted_rand": float(compute_adjusted_rand(table)),
    }


def score_threads(predicted: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """Compute the `MEASURES` of each conversation with at least two labelled speakers.

    Parameters
    ----------
    predicted : DataFrame
        Columns `conversation, speaker, group`. Unassigned speakers are scored as one group.
    sides : DataFrame
        Output of `read_sides`.

    Returns
    -------
    DataFrame
        Indexed by conversation, with the `MEASURES` and the number of `groups`.
    """
    joined = sides.merge(predicted[["conversation", "speaker", "group"]])
    scores = {
        name: compute_cluster_metrics(rows["side"], rows["group"])
        | {"groups": rows["group"].nunique()}
        for name, rows in joined.groupby("conversation", sort=False)
        if len(rows) > 1
    }
    return pd.DataFrame(list(scores.values()), index=list(scores), columns=[*MEASURES, "groups"])


def summarise_thread_scores(scores: pd.DataFrame) -> dict[str, float]:
    """Return the means of `score_threads` output, and a 95% interval of the adjusted Rand index."""
    _, low, high = bootstrap_mean(scores["adjusted_rand"])
    means = {name: float(scores[name].mean()) for name in MEASURES}
    return means | {"adjusted_rand_low": low, "adjusted_rand_high": high}


def score_sides(predicted: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """Return the mean scores of `predicted` and of the one-group baseline against `sides`."""
    rows = [
        {"method": method, "conversations": len(scores)} | summarise_thread_scores(scores)
        for method, groups in (("sits", predicted), ("one group", predicted.assign(group=1)))
        if len(scores := score_threads(groups, sides))
    ]
    return pd.DataFrame(rows, columns=None if rows else ["method", "conversations", *MEASURES])


def split_tuning_and_test(conversations: pd.Series) -> tuple[list[str], list[str]]:
    """Return the distinct `conversations` at even and at odd indices of their numeric order."""
    names = sorted(conversations.unique(), key=lambda name: (len(name), name))
    return names[::2], names[1::2]
