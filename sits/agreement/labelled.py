"""Readers of the labelled reply pairs and turns that train and evaluate the stance model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from sits.agreement.features.encoding import hash_text
from sits.agreement.tags import AGREE, DISAGREE, OTHER
from sits.core.errors import InputError
from sits.core.paths import get_resource_path
from sits.corpus.words import split_words

FORUM_CORPORA = ("iac", "reddit")
AGREEMENT_SAMPLING_STRIDE = 3  # Reduces AMI's agreements to about the number of its disagreements
_TAGS = {"agree": AGREE, "disagree": DISAGREE, "neutral": OTHER}
_PAIR_COLUMNS = ["parent", "reply", "label"]
_INFORMATION_REQUESTS = ["el.inf", "el.und", "el.sug"]  # AMI's dialogue acts


def read_reply_pairs(tables: Mapping[str, Path]) -> pd.DataFrame:
    """Read the labelled (parent, reply) pairs.

    Parameters
    ----------
    tables : mapping of Path
        CSV files with `parent, reply, label` under the keys "ami" (also `parent_act, reply_act`),
        "iac" (also `conversation`), "reddit" and "delidata". The `conversation` column of the
        optional "excluded_threads" lists IAC threads to omit.

    Returns
    -------
    DataFrame
        Columns `corpus, parent, reply, tag, is_answer, is_subsampled_out`. The last marks meeting
        and chat pairs that the reply model skips: mostly agreements of one or two words.
    """
    ami = _read_columns(tables["ami"], [*_PAIR_COLUMNS, "parent_act", "reply_act"])
    is_assessment = (ami["reply_act"] == "ass") & (ami["reply"].str.count(" ") >= 2)
    is_sampled = is_assessment & (is_assessment.cumsum() % AGREEMENT_SAMPLING_STRIDE == 0)
    ami["is_answer"] = ami["parent_act"].isin(_INFORMATION_REQUESTS)
    ami["is_subsampled_out"] = ami["parent_act"].str.startswith("el.") | (
        (ami["label"] == "agree") & ~is_sampled
    )
    chats = _read_columns(tables["delidata"], _PAIR_COLUMNS)
    chats["is_subsampled_out"] = (chats["label"] == "agree") & (chats["reply"].str.count(" ") < 4)
    iac = _read_columns(tables["iac"], [*_PAIR_COLUMNS, "conversation"])
    if "excluded_threads" in tables:
        excluded = _read_columns(tables["excluded_threads"], ["conversation"])
        iac = iac[~iac["conversation"].isin(excluded["conversation"])]
    reddit = _read_columns(tables["reddit"], _PAIR_COLUMNS)
    corpora = {"ami": ami, "delidata": chats, "iac": iac, "reddit": reddit}
    flags = {"is_answer": False, "is_subsampled_out": False}
    pairs = pd.concat(
        [table.assign(corpus=name) for name, table in corpora.items()], ignore_index=True
    )
    pairs = pairs[pairs["label"].isin(list(_TAGS))].fillna(flags).astype(dict.fromkeys(flags, bool))
    return pairs.assign(tag=pairs["label"].map(_TAGS))[["corpus", "parent", "reply", "tag", *flags]]


def read_turn_labels(file_name: str) -> pd.DataFrame:
    """Read a table of model-labelled turns from resources/labels."""
    path = get_resource_path("labels", file_name)
    return pd.read_csv(path, dtype={"conversation": str}, keep_default_na=False)


def compute_checksum(text: str) -> int:
    """Hash the first six words, which identify a labelled turn after renumbering."""
    return hash_text(" ".join(split_words(text[:200])[:6]))


def match_turn_labels(labels: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """Return the `labels` found in `turns`, each with the position `row` of its turn.

    A label matches the turn of its conversation with the same checksum and the nearest number.
    """
    keys = turns[["conversation", "turn"]].assign(
        checksum=np.array([compute_checksum(text) for text in turns["text"]], dtype=np.int64),
        row=np.arange(len(turns)),
    )
    matched = pd.merge_asof(
        labels.sort_values("turn", kind="stable"),
        keys.sort_values("turn", kind="stable"),
        on="turn",
        by=["conversation", "checksum"],
        direction="nearest",
    )
    return matched.dropna(subset="row").astype({"row": int})


def _read_columns(path: Path, columns: list[str]) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    if missing := [name for name in columns if name not in table]:
        raise InputError(f"{path}: no column '{missing[0]}'. It needs {', '.join(columns)}.")
    return table[columns]
