"""Pooling of chains into estimates. Only quantities invariant to topic labels are pooled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.corpus.corpus import NO_SHIFT_NOTE, Corpus
from sits.posterior import draws
from sits.posterior.boundaries import GUIDED_DECODING, PAPER_DECODING, decode_boundaries
from sits.posterior.diagnostics import build_diagnostic_table, list_sampling_warnings
from sits.posterior.sampled_turns import SampledTurns
from sits.posterior.segments import build_segment_table
from sits.posterior.tendencies import Comparison, Tendencies
from sits.posterior.topics import build_topic_table, select_representative_chain, sort_topics
from sits.posterior.verdict import format_ranking_verdict
from sits.samplers.chain import Chain

MAX_COMPARED_GROUPS = 100  # speakers or groups, in all their pairs


class Posterior:
    """The pooled draws of a model, with lazily computed tables (see docs/estimates.md).

    Parameters
    ----------
    corpus : Corpus
    chains : sequence of Chain
        Distinct chains with equal settings, sampled from `corpus`.
    """

    def __init__(self, corpus: Corpus, chains: Sequence[Chain]) -> None:
        _validate_chains(corpus, chains)
        self.corpus = corpus
        self.settings = chains[0].settings
        self.covers_all_turns = chains[0].covers_all_turns  # Can a short turn shift?
        self._turns = SampledTurns.from_corpus(corpus, all_turns=self.covers_all_turns)
        self._shifts = np.concatenate([chain.shifts for chain in chains])  # (draw, sampled turn)
        # The chains become views of the pooled draws, to avoid a second copy.
        views = np.split(self._shifts, np.cumsum([len(chain.shifts) for chain in chains[:-1]]))
        self.chains = [
            replace(chain, shifts=view) for chain, view in zip(chains, views, strict=True)
        ]

    @cached_property
    def turns(self) -> pd.DataFrame:
        """A row per turn, with its shift probability, segment and topic."""
        topic = self.segments["topic"].repeat(self.segments["turns"].tolist())
        return self._segmented_turns.assign(topic=topic.array)

    @cached_property
    def speakers(self) -> pd.DataFrame:
        """A row per speaker: ranked speakers first, then by descending tendency."""
        modelled = self.corpus.turns.groupby("speaker")["modelled"]
        counts = modelled.agg(turns="size", modelled_turns="sum").reindex(self.corpus.speakers)
        tendencies = self._tendencies
        table = counts.reset_index().join(tendencies.build_table([[i] for i in range(len(counts))]))
        rank = table["tendency"][tendencies.is_ranked].rank(method="min", ascending=False)
        table = table.assign(rank=rank.astype("Int64")).join(tendencies.build_rank_table())
        return table.sort_values(["rank", "tendency"], ascending=[True, False], ignore_index=True)

    @cached_property
    def segments(self) -> pd.DataFrame:
        """A row per segment of the decoded segmentation."""
        return build_segment_table(self.corpus, self._segmented_turns, self._topic_words)

    @cached_property
    def topics(self) -> pd.DataFrame:
        """A row per topic of the representative chain."""
        other_chains = [chain for chain in self.chains if chain is not self._representative_chain]
        return build_topic_table(
            self._topic_words, other_chains, self.corpus.vocabulary, self.segments
        )

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """A row of sampling diagnostics per scalar quantity."""
        draw_index, speakers = draws.build_draw_index(self.chains), self.corpus.speakers
        return build_diagnostic_table(
            self.settings.spec, draw_index, self._traces, self._tendencies, speakers
        )

    @cached_property
    def draws(self) -> pd.DataFrame:
        """The scalar quantities of each draw, in long form."""
        draw_index = draws.build_draw_index(self.chains)
        return draws.build_draw_table(
            draw_index, self._traces, self._tendencies, self.corpus.speakers
        )

    @cached_property
    def is_counted(self) -> NDArray[np.bool_]:
        """Per turn: whether it counts towards its speaker's tendency."""
        return self._expand_to_all_turns(np.ones(len(self._turns.rows), dtype=bool))

    @cached_property
    def turn_shifts(self) -> NDArray[np.bool_]:
        """The shifts of the counted turns, shape (n_draws, n_turns)."""
        return self._expand_to_all_turns(self._shifts)

    @cached_property
    def shifts(self) -> NDArray[np.bool_]:
        """The segment starts among the modelled turns, shape (n_draws, n_modelled_turns).

        A short turn's shift appears at the next modelled turn; `turn_shifts` has its speaker.
        """
        if self.covers_all_turns:
            return self.corpus.tokens.project_shifts(self._shifts)
        return self._shifts

    def predict_boundaries(self, counts: Mapping[str, int] | None = None) -> NDArray[np.bool_]:
        """Decode one segmentation, and return True at each counted turn that starts a segment.

        Parameters
        ----------
        counts : mapping of str to int, optional
            Segment counts by conversation; an unlisted conversation gets one segment.
        """
        is_first = self._turns.is_first
        names = self.corpus.turns["conversation"].iloc[self._turns.rows[is_first]]
        known = None if counts is None else np.array([counts.get(name, 1) for name in names])
        decoding = GUIDED_DECODING if self.covers_all_turns else PAPER_DECODING
        return self._expand_to_all_turns(
            decode_boundaries(self._shifts, is_first, self.settings, known, decoding)
        )

    @property
    def enough_text(self) -> bool:
        """Whether the corpus is large enough to rank any speaker."""
        return bool(self._tendencies.is_ranked.any())

    @cached_property
    def warnings(self) -> list[str]:
        """The preparation notes and the sampling warnings."""
        ranked = self.speakers["speaker"][self.speakers["rank"].notna()]
        notes = self.corpus.notes
        if self.covers_all_turns:
            notes = [note for note in notes if not note.startswith(NO_SHIFT_NOTE)]
        return notes + list_sampling_warnings(self.settings.spec, self.diagnostics, ranked)

    @cached_property
    def verdict(self) -> str:
        """A prose summary of the ranking, followed by the warnings."""
        return " ".join(
            [
                format_ranking_verdict(self.speakers, self.corpus.n_tokens, self.covers_all_turns),
                *self.warnings,
            ]
        )

    def compare(self, a: str | Sequence[str], b: str | Sequence[str]) -> Comparison:
        """Compare the tendencies of `a` and `b`.

        Parameters
        ----------
        a, b : str or sequence of str
            Disjoint speakers. The turns of a sequence of speakers are pooled.
        """
        names = [[members] if np.isscalar(members) else list(members) for members in (a, b)]
        groups = [
            (" + ".join(map(str, members)), self._get_speaker_indices(members)) for members in names
        ]
        if set(groups[0][1]) & set(groups[1][1]):
            raise InputError("A speaker cannot be on both sides of a comparison. Leave one out.")
        for name, members in groups:
            if not self._tendencies.turn_counts[members].any():
                raise InputError(
                    f"'{name}' has no counted turn after a conversation's first, and so no "
                    "tendency. Compare others, or lower min_tokens."
                )
        return self._tendencies.compare(groups)[0]

    def compare_groups(self, sheet: pd.DataFrame, column: str) -> pd.DataFrame:
        """Estimate a tendency per group, pooling its speakers' turns.

        Parameters
        ----------
        sheet : DataFrame
            The speaker sheet, with the columns speaker and `column`.
        column : str
            The column whose values define the groups.
        """
        groups = self._group_speakers(sheet, column)
        table = pd.DataFrame({"group": list(groups), "speakers": list(map(len, groups.values()))})
        table = table.join(self._tendencies.build_table(list(groups.values())))
        return table.sort_values("tendency", ascending=False, kind="stable", ignore_index=True)

    def compare_group_pairs(self, sheet: pd.DataFrame, column: str) -> pd.DataFrame:
        """Compare each pair of the groups of `compare_groups(sheet, column)`."""
        return self._compare_pairs(self._group_speakers(sheet, column))

    def _compare_pairs(self, groups: dict[str, list[int]]) -> pd.DataFrame:
        tendencies = self._tendencies
        counted = [
            (name, members)
            for name, members in groups.items()
            if tendencies.turn_counts[members].any()
        ]
        if len(counted) > MAX_COMPARED_GROUPS:
            raise InputError(
                f"{len(counted):,} speakers or groups are too many to compare in pairs; the limit "
                f"is {MAX_COMPARED_GROUPS}. Use compare(a, b) for the pairs that you need."
            )
        counted.sort(key=lambda group: -tendencies.compute_means(group[1]).mean())
        return pd.DataFrame(tendencies.compare(counted), columns=Comparison._fields)

    def _group_speakers(self, sheet: pd.DataFrame, column: str) -> dict[str, list[int]]:
        """Return speaker indices per value of `column`, omitting blank and unlisted speakers."""
        if missing := [name for name in ("speaker", column) if name not in sheet]:
            raise InputError(
                f"The speaker sheet has no column {format_truncated_list(missing)}. "
                f"Choose from {format_truncated_list(sheet.columns, 12)}."
            )
        group = sheet[column].convert_dtypes().astype("string").fillna("").str.strip()
        rows = pd.DataFrame({"speaker": sheet["speaker"].astype(str), "group": group})
        rows = rows[
            (rows["group"] != "") & rows["speaker"].isin(self._speaker_index)
        ].drop_duplicates()
        if len(duplicates := rows["speaker"][rows["speaker"].duplicated()]):
            raise InputError(
                f"The speaker sheet gives {format_truncated_list(duplicates)} more than one "
                f"'{column}'. Keep one."
            )
        return {
            str(name): self._get_speaker_indices(list(members))
            for name, members in rows.groupby("group")["speaker"]
        }

    def _get_speaker_indices(self, speakers: Sequence[object]) -> list[int]:
        for name in map(str, speakers):
            if name not in self._speaker_index:
                suggestions = get_close_matches(name, self._speaker_index) or self.corpus.speakers
                raise InputError(
                    f"There is no speaker '{name}'. "
                    f"Choose from {format_truncated_list(suggestions)}."
                )
        return sorted({self._speaker_index[str(name)] for name in speakers})

    @cached_property
    def _speaker_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.corpus.speakers)}

    @cached_property
    def _traces(self) -> dict[str, NDArray]:
        return draws.concatenate_traces(self.chains)

    @cached_property
    def _tendencies(self) -> Tendencies:
        # TextTiling has no gamma, and gets the uniform prior.
        gamma = self._traces.get("gamma", np.full(len(self._shifts), self.settings.gamma or 1.0))
        fits_prior = self.covers_all_turns and self.settings.gamma is None
        return Tendencies(self.corpus, self._turns, self._shifts, None if fits_prior else gamma)

    @cached_property
    def _probability(self) -> NDArray[np.float64]:
        return self._shifts.sum(axis=0, dtype=np.int32) / len(self._shifts)

    def _expand_to_all_turns(self, values: NDArray) -> NDArray:
        """Expand the last axis from the sampled turns to all, with zero at uncounted turns."""
        expanded = np.zeros((*values.shape[:-1], len(self.corpus.turns)), dtype=values.dtype)
        expanded[..., self._turns.rows] = values
        expanded[..., self._turns.rows[self._turns.is_first]] = 0
        return expanded

    @cached_property
    def _segmented_turns(self) -> pd.DataFrame:
        turns, lattice = self.corpus.turns, self.corpus.tokens.lattice
        # The opening shift belongs to a conversation's first turn, modelled or not.
        is_first = ~turns["conversation"].duplicated().to_numpy()
        table = turns[["conversation", "turn", "speaker", "text"]].assign(
            shift_probability=self._expand_to_all_turns(self._probability) + is_first,
            boundary=(self.predict_boundaries() | is_first).astype(int),
        )
        table["segment"] = table.groupby("conversation", sort=False)["boundary"].cumsum()
        table["shift_offset"] = lattice.locate_shifts() if self.covers_all_turns and lattice else 0
        return table.join(turns[turns.columns.difference(table.columns, sort=False)])

    @cached_property
    def _representative_chain(self) -> Chain:
        return select_representative_chain(self.chains, self._probability)

    @cached_property
    def _topic_words(self) -> NDArray[np.float32]:
        return sort_topics(self._representative_chain)


def _validate_chains(corpus: Corpus, chains: Sequence[Chain]) -> None:
    if not chains:
        raise InputError("There are no chains to pool. Sample at least one.")
    for chain in chains:
        word_count = chain.topic_words.shape[1] if len(chain.topic_words) else corpus.tokens.n_words
        turn_count = len(corpus.turns) if chain.covers_all_turns else corpus.tokens.n_turns
        if (chain.shifts.shape[1], word_count) != (turn_count, corpus.tokens.n_words):
            raise InputError(
                f"Chain {chain.index} was sampled from another corpus. Sample it again."
            )
        if (chain.settings, chain.covers_all_turns) != (
            chains[0].settings,
            chains[0].covers_all_turns,
        ):
            raise InputError(
                f"Chain {chain.index} has different settings from the first. Pool it separately."
            )
    if len({(chain.seed, chain.index) for chain in chains}) < len(chains):
        raise InputError("The same chain is given twice, with equal seed and index. Drop one.")
