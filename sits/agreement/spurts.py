"""Segmentation into spurts: one speaker's speech with no pause longer than 0.5 s.

Without timestamps each turn is one spurt.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from sits.agreement.arrays import FloatArray, IntArray, take_or_default
from sits.agreement.features.spurt_tokens import SpurtTokens

MAX_PAUSE_SECONDS = 0.5 + 1e-6  # The tolerance absorbs rounding error in timestamp differences
MIN_SUBSTANTIAL_WORDS = 3


@dataclass(frozen=True)
class Spurts:
    """Unlabelled spurts, sorted by conversation and start. The index -1 denotes no spurt.

    Attributes
    ----------
    table : DataFrame
        Columns `conversation, turn, speaker, text`; if timed also `start, end, silence`.
    tokens : SpurtTokens
    """

    table: pd.DataFrame
    tokens: SpurtTokens

    def __len__(self) -> int:
        return len(self.table)

    @property
    def is_timed(self) -> bool:
        return "start" in self.table

    @cached_property
    def indices(self) -> IntArray:
        return np.arange(len(self))

    @cached_property
    def conversation_ids(self) -> IntArray:
        return pd.factorize(self.table["conversation"])[0]

    @cached_property
    def speaker_ids(self) -> IntArray:
        """One id per (conversation, speaker) pair."""
        return _assign_speaker_ids(self.table)

    @cached_property
    def start(self) -> FloatArray:
        return self.table["start"].to_numpy(float)

    @cached_property
    def end(self) -> FloatArray:
        return self.table["end"].to_numpy(float)

    @cached_property
    def duration(self) -> FloatArray:
        return self.end - self.start

    @cached_property
    def speech_rate(self) -> FloatArray:
        """Words per second."""
        return self.tokens.lengths / self.duration.clip(0.05)

    @cached_property
    def overlap_seconds(self) -> FloatArray:
        """Time during which each spurt overlaps at least one other."""
        times = np.concatenate([self.start, self.end])
        order = np.lexsort((times, np.tile(self.conversation_ids, 2)))
        is_overlap = np.cumsum(np.where(order < len(self), 1, -1))[:-1] > 1
        cumulative = np.zeros(len(times))
        cumulative[order[1:]] = np.cumsum(np.diff(times[order]) * is_overlap)
        return (cumulative[len(self) :] - cumulative[: len(self)]).round(6)

    @cached_property
    def last_substantial(self) -> IntArray:
        """The speaker's latest spurt of MIN_SUBSTANTIAL_WORDS or more, up to each spurt, or -1."""
        substantial = np.where(self.tokens.lengths >= MIN_SUBSTANTIAL_WORDS, self.indices, -1)
        return np.asarray(pd.Series(substantial).groupby(self.speaker_ids).cummax())

    @cached_property
    def runs(self) -> tuple[Spurts, IntArray]:
        """Maximal runs of one speaker's consecutive spurts, and the run index of each spurt."""
        is_run_start = np.diff(self.speaker_ids, prepend=-1) != 0
        run_starts, run_indices = np.flatnonzero(is_run_start), np.cumsum(is_run_start) - 1
        table = self.table.iloc[run_starts].reset_index(drop=True)
        if self.is_timed:
            table["end"] = np.maximum.reduceat(self.end, run_starts)
        return Spurts(table, self.tokens.merge_spurts(run_starts)), run_indices

    def get_neighbours(self, offset: int) -> IntArray:
        """Return the index of the spurt at `offset` from each in its conversation, or -1."""
        return self._shift_within(self.conversation_ids, offset)

    def get_speaker_neighbours(self, offset: int) -> IntArray:
        """Return the index of the spurt at `offset` from each among its speaker's, or -1."""
        return self._shift_within(self.speaker_ids, offset)

    def _shift_within(self, groups: IntArray, offset: int) -> IntArray:
        return pd.Series(self.indices).groupby(groups).shift(-offset, fill_value=-1).to_numpy()

    def prefer_substantial(self, indices: IntArray) -> IntArray:
        """Replace each of `indices` with its `last_substantial` spurt, where one exists."""
        substantial = take_or_default(self.last_substantial, indices, -1)
        return np.where(substantial >= 0, substantial, indices)

    def get_speaker_ids(self, indices: IntArray) -> IntArray:
        """Return the speaker id of each spurt in `indices`, or -1 where the index is -1."""
        return take_or_default(self.speaker_ids, indices, -1)

    def compute_prefix_sums(
        self, speaker_ids: IntArray, indices: IntArray, values: IntArray
    ) -> IntArray:
        """Sum `values` over each speaker's spurts before an index, up to a per-speaker constant.

        Parameters
        ----------
        speaker_ids, indices : int arrays of shape (n_queries,)
        values : int array of shape (n_spurts,)

        Returns
        -------
        int array of shape (n_queries,)
            The difference of two results for one speaker is the sum between the two indices.
        """
        order = np.argsort(self.speaker_ids, kind="stable")
        sort_keys = (self.speaker_ids * len(self) + self.indices)[order]
        totals = np.append(0, np.cumsum(values[order]))
        return totals[np.searchsorted(sort_keys, speaker_ids * len(self) + indices)]


def build_timed_spurts(utterances: pd.DataFrame) -> tuple[Spurts, pd.DataFrame]:
    """Split utterances at pauses and merge those separated by MAX_PAUSE_SECONDS or less.

    Parameters
    ----------
    utterances : DataFrame
        Columns `conversation, turn, speaker, text, start, end`. An utterance is split only if
        the optional column `word_times` gives its words' (start, end) times.

    Returns
    -------
    spurts : Spurts
    membership : DataFrame
        One row per fragment: its `utterance` (row position) and its `spurt` index.
    """
    word_times = utterances.get("word_times", [None] * len(utterances))
    records = zip(
        *(utterances[name].tolist() for name in ("text", "start", "end")), word_times, strict=True
    )
    fragments = pd.DataFrame(
        [
            (row, *fragment)
            for row, record in enumerate(records)
            for fragment in _split_at_pauses(*record)
        ],
        columns=["utterance", "text", "start", "end", "silence"],
    )
    fragments["speaker_id"] = _assign_speaker_ids(utterances)[fragments["utterance"].to_numpy()]
    fragments = fragments.sort_values(["speaker_id", "start"], kind="stable", ignore_index=True)
    speaker_ids = fragments["speaker_id"]
    previous_end = fragments["end"].groupby(speaker_ids).cummax().groupby(speaker_ids).shift()
    pause = fragments["start"] - previous_end
    is_spurt_start = ~(pause <= MAX_PAUSE_SECONDS)
    fragments["silence"] += pause.clip(lower=0).mask(is_spurt_start, 0)
    starts = np.flatnonzero(is_spurt_start)
    table = utterances[["conversation", "turn", "speaker"]].iloc[fragments["utterance"][starts]]
    table = table.assign(
        text=_join_texts(fragments["text"].tolist(), starts),
        start=fragments["start"].to_numpy()[starts],
        end=np.maximum.reduceat(fragments["end"].to_numpy(), starts),
        silence=np.add.reduceat(fragments["silence"].to_numpy(), starts),
    )
    conversation_ids = pd.factorize(table["conversation"])[0]
    order = np.lexsort((fragments["utterance"][starts], table["start"], conversation_ids))
    table = table.iloc[order].reset_index(drop=True)
    spurt_indices = np.argsort(order)[np.cumsum(is_spurt_start) - 1]
    membership = fragments[["utterance"]].assign(spurt=spurt_indices)
    return Spurts(table, SpurtTokens.from_texts(table["text"].tolist())), membership


def build_text_spurts(utterances: pd.DataFrame) -> tuple[Spurts, pd.DataFrame]:
    """Build one spurt per turn. Parameters and returns are those of `build_timed_spurts`."""
    spurt_indices = utterances.groupby(["conversation", "turn"], sort=False).ngroup().to_numpy()
    starts = np.flatnonzero(np.diff(spurt_indices, prepend=-1))
    table = utterances[["conversation", "turn", "speaker"]].iloc[starts].reset_index(drop=True)
    table["text"] = texts = _join_texts(utterances["text"].tolist(), starts)
    membership = pd.DataFrame({"utterance": np.arange(len(utterances)), "spurt": spurt_indices})
    return Spurts(table, SpurtTokens.from_texts(texts)), membership


def _assign_speaker_ids(frame: pd.DataFrame) -> IntArray:
    return np.asarray(frame.groupby(["conversation", "speaker"], sort=False).ngroup())


def _join_texts(texts: list[str], starts: IntArray) -> list[str]:
    return [" ".join(texts[start:stop]) for start, stop in pairwise([*starts, len(texts)])]


def _split_at_pauses(
    text: str, start: float, end: float, word_times: Sequence[Sequence[float]] | None
) -> Iterator[tuple[str, float, float, float]]:
    """Yield the text, start, end and seconds of internal silence of each fragment."""
    if not isinstance(word_times, list | tuple | np.ndarray) or len(word_times) < 2:
        yield text, start, end, 0.0
        return
    gaps = [after[0] - before[1] for before, after in pairwise(word_times)]
    splits = [index for index, gap in enumerate(gaps, 1) if gap > MAX_PAUSE_SECONDS]
    # `word_times` may be tokenised differently from `text`, so align by relative index.
    tokens = text.split()
    words = [index for index, token in enumerate(tokens) if splits and any(map(str.isalnum, token))]
    splits = splits if words else []
    bounds = [0, *(words[split * len(words) // len(word_times)] for split in splits), len(tokens)]
    for (first, last), (left, right) in zip(
        pairwise([0, *splits, len(word_times)]), pairwise(bounds), strict=True
    ):
        yield (
            " ".join(tokens[left:right]),
            word_times[first][0] if first else start,
            word_times[last - 1][1] if last < len(word_times) else end,
            sum(gap for gap in gaps[first : last - 1] if gap > 0),
        )
