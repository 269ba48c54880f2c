"""Grouping of conversations into batches of one genre, with their roles and mentions."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sits.agreement.arrays import BoolArray, IntArray, take_or_default
from sits.agreement.mentions import find_mentions
from sits.agreement.roles import MODERATOR, PARTICIPANT, infer_roles
from sits.agreement.spurts import Spurts, build_text_spurts, build_timed_spurts
from sits.transcripts.quotes import NO_PARENT, find_parent_rows, remove_quotations
from sits.transcripts.turns import ensure_turn_numbers, merge_into_turns

BATCH_SIZE = 20_000  # Utterances per batch, rounded to whole conversations; bounds the memory
CLOCK_RESET_SECONDS = 60
MIN_MODERATED_TURN_WORDS = 9  # Geometric mean; a chaired meeting with shorter turns is a meeting
UNKNOWN_PARENT = -2


class Genre(StrEnum):
    """Selects the calibrator. Only TIMED_MEETING is tagged per spurt, the others per turn."""

    TIMED_MEETING = "timed_meeting"
    MEETING = "meeting"
    MODERATED = "moderated"
    THREAD = "thread"


@dataclass(frozen=True)
class Batch:
    """Whole conversations of one genre.

    Attributes
    ----------
    genre : Genre
    spurts : Spurts
    is_participant : bool array of shape (n_spurts,)
        False for a moderator's or the audience's spurt.
    mentions : DataFrame
        `find_mentions(spurts.table)`.
    parents : int array of shape (n_spurts,)
        The antecedent given by `reply_to`: a spurt index, -1 for none, or UNKNOWN_PARENT.
    """

    genre: Genre
    spurts: Spurts
    is_participant: BoolArray
    mentions: pd.DataFrame
    parents: IntArray

    @classmethod
    def from_meetings(cls, spurts: Spurts) -> Self:
        """Treat `spurts` as unmoderated meetings without mentions or replies."""
        genre = Genre.TIMED_MEETING if spurts.is_timed else Genre.MEETING
        mentions = find_mentions(spurts.table.head(0))
        parents = np.full(len(spurts), UNKNOWN_PARENT)
        return cls(genre, spurts, np.ones(len(spurts), dtype=bool), mentions, parents)

    @cached_property
    def texts(self) -> list[str]:
        return self.spurts.table["text"].tolist()

    @cached_property
    def mentioned_spurts(self) -> IntArray:
        """For each mention, the target's latest earlier substantial spurt, else any, else -1."""
        spurts, rows = self.spurts, self.mentions["row"].to_numpy()
        speakers = spurts.table[["speaker"]].assign(conversation=spurts.conversation_ids)
        queries = pd.DataFrame(
            {"conversation": spurts.conversation_ids[rows], "speaker": self.mentions["target"]}
        )
        latest = pd.merge_asof(
            queries.astype(speakers.dtypes).assign(row=rows),
            speakers.assign(row=spurts.indices, spurt=spurts.indices),
            on="row",
            by=["conversation", "speaker"],
        )
        return spurts.prefer_substantial(latest["spurt"].fillna(-1).to_numpy(int))

    def get_texts(self, indices: IntArray) -> list[str]:
        """Return the text of each spurt in `indices`, or "" where the index is -1."""
        return [self.texts[index] if index >= 0 else "" for index in indices.tolist()]


def iterate_batches(
    utterances: pd.DataFrame, speakers: pd.DataFrame | None = None
) -> Iterator[Batch]:
    """Yield every conversation in one batch. The parameters are those of `tag_agreement`."""
    utterances = ensure_turn_numbers(utterances)
    for name in ("start", "end"):
        times = pd.to_numeric(utterances.get(name, pd.Series()), errors="coerce")
        utterances[name] = times.astype(float)
    utterances["text"] = remove_quotations(utterances)["text"]
    first_rows = pd.Series(utterances.index).groupby(utterances["conversation"]).transform("first")
    for _, chunk in utterances.groupby(first_rows // BATCH_SIZE):
        turns = merge_into_turns(chunk)
        mentions = find_mentions(turns)
        roles = infer_roles(turns, speakers, mentions)
        genres = _classify_genres(chunk, turns, roles)
        for name, rows in chunk.groupby(chunk["conversation"].map(genres)):
            genre = Genre(str(name))
            selected = pd.Index(np.flatnonzero(turns["conversation"].map(genres) == genre))
            selected_mentions = mentions.assign(row=selected.get_indexer(pd.Index(mentions["row"])))
            yield _build_batch(genre, rows, roles, selected_mentions.query("row >= 0"))


def _build_batch(
    genre: Genre, utterances: pd.DataFrame, roles: pd.DataFrame, turn_mentions: pd.DataFrame
) -> Batch:
    if genre is Genre.TIMED_MEETING:
        spurts, _ = build_timed_spurts(utterances)
        mentions = find_mentions(spurts.table) if len(turn_mentions) else turn_mentions
        parents = np.full(len(spurts), UNKNOWN_PARENT)
    else:
        spurts, membership = build_text_spurts(utterances)
        mentions = turn_mentions.reset_index(drop=True)
        parent_rows = find_parent_rows(utterances)[~membership["spurt"].duplicated()]
        parents = take_or_default(membership["spurt"].to_numpy(), parent_rows, -1)
        parents[spurts.get_speaker_ids(parents) == spurts.speaker_ids] = -1
        if genre is not Genre.THREAD:  # In a thread, a post without a parent has no addressee
            parents[parent_rows == NO_PARENT] = UNKNOWN_PARENT
    spurt_roles = spurts.table[["conversation", "speaker"]].merge(roles, how="left")["role"]
    return Batch(genre, spurts, (spurt_roles == PARTICIPANT).to_numpy(), mentions, parents)


def _classify_genres(
    utterances: pd.DataFrame, turns: pd.DataFrame, roles: pd.DataFrame
) -> pd.Series:
    """Return the genre of each conversation."""
    by_turn = pd.DataFrame(
        {
            "is_reply": find_parent_rows(turns) != NO_PARENT,
            "log_length": np.log([max(len(text.split()), 1) for text in turns["text"].tolist()]),
        }
    )
    means = by_turn.groupby(turns["conversation"]).mean()
    has_moderator = means.index.isin(roles["conversation"][roles["role"] == MODERATOR])
    conditions = {
        Genre.THREAD: means["is_reply"] >= 0.5,
        Genre.MODERATED: has_moderator & (means["log_length"] >= np.log(MIN_MODERATED_TURN_WORDS)),
        Genre.TIMED_MEETING: _has_valid_times(utterances) & (means["is_reply"] == 0),
    }
    genres = np.select(list(conditions.values()), list(map(str, conditions)), str(Genre.MEETING))
    return pd.Series(genres, index=means.index)


def _has_valid_times(utterances: pd.DataFrame) -> pd.Series:
    conversation, duration = utterances["conversation"], utterances["end"] - utterances["start"]
    is_valid = duration.between(0, np.inf, "left")
    # A clock reset indicates concatenated recordings, which sorting by time would interleave.
    is_valid &= ~(utterances["start"].groupby(conversation).diff() < -CLOCK_RESET_SECONDS)
    return is_valid.groupby(conversation).all() & (
        (duration > 0).groupby(conversation).mean() > 0.5
    )
