"""Conversations spliced from real turns, in which the cuts are known shifts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.evaluation.shift_corpora import LabelledTurns
from sits.transcripts.turns import merge_into_turns, number_turns

MIN_PIVOT_WORDS = 40
MAX_REMOVED_TURNS = 4


def splice_dyads(
    source: LabelledTurns,
    jumps: Sequence[NDArray[np.bool_]],
    min_words: int,
    rng: np.random.Generator,
    prefix: str = "dyad",
    candidate_count: int = 2000,
) -> LabelledTurns:
    """Build a conversation of two alternating speakers for each element of `jumps`.

    Parameters
    ----------
    source : LabelledTurns
        Between two jumps, the turns are consecutive ones of a single source conversation.
    jumps : sequence of bool arrays of shape (n_turns,)
        True where a turn comes from another conversation than the turn before it.
    min_words : int
        Shorter source turns are skipped.
    rng : Generator
    prefix : str
        Conversations are named `prefix` and their index, and speakers also get " A" or " B".
    candidate_count : int
        Of this many random runs, the one with the fewest labelled shifts is used. With a small
        count, long runs keep shifts, and these offset the difference that the jumps make.

    Returns
    -------
    LabelledTurns
        The shifts are the jumps and any labelled shifts that remain inside the runs.
    """
    offsets = source.shifts.groupby(["conversation", "turn"])["shift_offset"].first()
    turns = source.turns.join(offsets, on=["conversation", "turn"])
    turns["segment"] = turns["shift_offset"].notna().cumsum()
    turns = turns[(turns["turn"] > 1) & (turns["text"].str.split().map(len) >= min_words)]
    conversation, segment = pd.factorize(turns["conversation"])[0], turns["segment"].to_numpy()
    end = np.searchsorted(conversation, conversation, side="right")
    runs: list[tuple[str, int, bool]] = []
    for index, is_jump in enumerate(jumps):
        is_unused = np.ones(len(turns), dtype=bool)
        for length in np.diff(np.flatnonzero(np.r_[True, is_jump[1:], True])).tolist():
            fits = np.arange(len(turns)) + length <= end
            # A conversation is reused only when no other one is left, and never twice in a row.
            if not (fits & is_unused).any():
                is_unused = conversation != conversation[runs[-1][1]]
            firsts = rng.choice(np.flatnonzero(fits & is_unused), candidate_count)
            first = firsts[(segment[firsts + length - 1] - segment[firsts]).argmin()]
            is_unused &= conversation != conversation[first]
            runs += [(f"{prefix}{index}", row, row == first) for row in first + np.arange(length)]
    table = pd.DataFrame(runs, columns=["conversation", "row", "starts_run"])
    chosen = turns.iloc[table["row"]].reset_index(drop=True)
    turn = table.groupby("conversation").cumcount() + 1
    table = table.assign(
        turn=turn,
        speaker=table["conversation"] + np.where(turn % 2, " A", " B"),
        text=chosen["text"],
        shift_offset=chosen["shift_offset"].mask(table["starts_run"], 0).where(turn > 1),
    )
    shifts = table[["conversation", "turn", "shift_offset"]].dropna().astype({"shift_offset": int})
    return LabelledTurns(table[["conversation", "turn", "speaker", "text"]], shifts)


def remove_openings(source: LabelledTurns, share: float, rng: np.random.Generator) -> LabelledTurns:
    """Delete the first turns of a random `share` of the topics, so that they start unannounced.

    Such a topic then starts with a long turn by someone other than its opener, as when a speaker
    changes the subject in an answer. It joins the previous turn if that has the same speaker.
    """
    offsets = source.shifts.groupby(["conversation", "turn"])["shift_offset"].agg(list)
    turns = source.turns.join(offsets, on=["conversation", "turn"])
    speaker, is_labelled = turns["speaker"].tolist(), turns["shift_offset"].notna().to_numpy()
    starts_topic = is_labelled | (turns["turn"] == 1).to_numpy()
    is_long = (turns["text"].str.split().map(len) >= MIN_PIVOT_WORDS).to_numpy()
    is_removed, is_pivot = np.zeros((2, len(turns)), dtype=bool)
    for first in np.flatnonzero(
        is_labelled & (turns["turn"] > 2) & (rng.random(len(turns)) < share)
    ).tolist():
        for row in range(first + 1, min(first + MAX_REMOVED_TURNS + 1, len(turns))):
            if starts_topic[row]:
                break
            if is_long[row] and speaker[row] != speaker[first]:
                is_removed[first:row], is_pivot[row] = True, True
                break
    turns.loc[is_pivot, "shift_offset"] = 0
    turns = number_turns(turns[~is_removed].drop(columns="turn"))
    length = turns["text"].str.len() + (turns["text"] != "")
    turns["start_offset"] = length.groupby([turns["conversation"], turns["turn"]]).cumsum() - length
    shifts = turns.explode("shift_offset").dropna(subset="shift_offset")
    shifts["shift_offset"] = shifts["shift_offset"].astype(int) + shifts["start_offset"]
    return LabelledTurns(merge_into_turns(turns), shifts[["conversation", "turn", "shift_offset"]])


def replace_openings(
    source: LabelledTurns, announcements: Sequence[str], share: float, rng: np.random.Generator
) -> LabelledTurns:
    """Reduce the opening of a random `share` of the topics to one of `announcements`.

    The rest of the opener's turn is deleted, so that the new subject first occurs in the reply.
    """
    keys = ["conversation", "turn"]
    last_shifts = source.shifts.sort_values("shift_offset").drop_duplicates(keys, keep="last")
    offsets = source.turns[keys].merge(last_shifts, how="left")["shift_offset"].to_numpy()
    texts = source.turns["text"].tolist()
    for row in np.flatnonzero(~np.isnan(offsets) & (rng.random(len(texts)) < share)).tolist():
        texts[row] = texts[row][: int(offsets[row])] + rng.choice(announcements)
    return LabelledTurns(source.turns.assign(text=texts), source.shifts)


def assign_speakers(source: LabelledTurns, rng: np.random.Generator) -> LabelledTurns:
    """Give each conversation 3 to 6 unequally active speakers, in random order without repeats."""
    speakers = []
    for name, size in source.turns.groupby("conversation", sort=False).size().items():
        activity = rng.dirichlet(np.full(rng.integers(3, 7), 2.0))
        order = [0]
        while len(order) < size:
            if (speaker := int(rng.choice(len(activity), p=activity))) != order[-1]:
                order.append(speaker)
        speakers += [f"{name} {speaker}" for speaker in order]
    return LabelledTurns(source.turns.assign(speaker=speakers), source.shifts)


def truncate_turns(source: LabelledTurns, max_characters: int) -> LabelledTurns:
    """Cut each turn at a space within `max_characters`, and drop the shifts near or after it."""
    text = source.turns["text"]
    cut = text.str[:max_characters].str.replace(r" \S*$", "", regex=True)
    turns = source.turns.assign(text=text.where(text.str.len() <= max_characters, cut))
    return LabelledTurns(turns, source.shifts[source.shifts["shift_offset"] < max_characters // 2])


def place_jumps(turn_count: int, jump_count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return a mask with `jump_count` random jumps, none in the first two turns or the last."""
    chosen = rng.choice(np.arange(2, turn_count - 1), jump_count, replace=False)
    return np.isin(np.arange(turn_count), chosen)
