"""Mapping of users' labels to the turns that remain after the speaker sheet's `leave_out`."""

import pandas as pd


def build_turn_index(original: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    """Map each turn, as numbered without `leave_out`, to the turn that it is now part of.

    Parameters
    ----------
    original : DataFrame
        All utterances in order, with `conversation` (redacted), `original_conversation`, `turn`.
    kept : DataFrame
        The remaining utterances with their new `turn`, indexed by their labels in `original`.

    Returns
    -------
    DataFrame
        `original_conversation, original_turn, conversation, turn, left_out`. A turn that is left
        out maps to the next remaining turn of its conversation, or to 0 if there is none.
    """
    turns = kept["turn"].reindex(original.index)
    index = pd.DataFrame(
        {
            "original_conversation": original["original_conversation"],
            "original_turn": original["turn"],
            "conversation": original["conversation"],
            "turn": turns.groupby(original["conversation"]).bfill().fillna(0).astype(int),
            "left_out": turns.isna(),
        }
    )
    return index.drop_duplicates(["conversation", "original_turn"], ignore_index=True)


def renumber_labels(table: pd.DataFrame, turn_index: pd.DataFrame) -> pd.DataFrame:
    """Translate a table of labels from the original names and numbers to those of the results.

    Parameters
    ----------
    table : DataFrame
        With `conversation`, original or redacted, and optionally `turn` as integers.
    turn_index : DataFrame
        `Reading.turn_index`.

    Returns
    -------
    DataFrame
        A copy with the same index. Unknown conversations are unchanged. A turn past the end of
        the original conversation is unchanged too, and so remains past the end.
    """
    names = dict(zip(turn_index["original_conversation"], turn_index["conversation"], strict=True))
    table = table.assign(conversation=[names.get(name, name) for name in table["conversation"]])
    if "turn" in table:
        keys = zip(turn_index["conversation"], turn_index["original_turn"], strict=True)
        turns = dict(zip(keys, turn_index["turn"], strict=True))
        labels = zip(table["conversation"], table["turn"], strict=True)
        table["turn"] = [turns.get(label, label[1]) for label in labels]
    return table
