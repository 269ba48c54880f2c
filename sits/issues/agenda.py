"""The issue tables of an analysis. docs/issues.md defines their columns."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.issues.assignment import assign_passages
from sits.issues.definition import IssueDefinition, compute_typicality
from sits.issues.kinds import classify_turns
from sits.issues.moves import count_issue_moves, count_shift_kinds
from sits.issues.ownership import estimate_ownership
from sits.issues.passages import Passages, build_indicator
from sits.issues.settings import IssueSettings
from sits.posterior.pooling import Posterior

TABLE_NAMES = (
    "issues",
    "issue_sheet",
    "issue_passages",
    "turn_issues",
    "segment_issues",
    "speaker_issues",
    "conversation_issues",
    "shift_kinds",
)
MIN_OWNER_WORD_SHARE = 0.1
_ISSUES_PER_RELATED = 10  # A question is taken to cover the nearest tenth of the issues
_SHARE_DECIMALS = 4
_MIN_WEIGHT = 1e-3  # Of a turn without words or a passage without tokens, so that means exist


class _Assignment(NamedTuple):
    shares: NDArray[np.float64]  # (turn, issue)
    related_issues: NDArray[np.intp]  # As in `classify_turns`


class Agenda:
    """The issues of a corpus, and each speaker's part in them.

    Parameters
    ----------
    posterior : Posterior
        The draws of any model.
    settings : IssueSettings, optional
    definition : IssueDefinition, optional
        By default from the posterior's own corpus.

    Attributes
    ----------
    issue_sheet : DataFrame
        The issues before any merging: issue, name and keywords. An edited copy is `settings.sheet`.
    """

    def __init__(
        self,
        posterior: Posterior,
        settings: IssueSettings | None = None,
        definition: IssueDefinition | None = None,
    ) -> None:
        self.settings = settings or IssueSettings()
        self._posterior = posterior
        self._definition = definition or IssueDefinition.from_corpus(
            posterior.corpus, self.settings
        )
        self.issue_sheet = self._definition.issue_sheet
        self._merged_issue, self._names = pd.factorize(self.issue_sheet["name"])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the stem of its file name."""
        return {name: getattr(self, name) for name in TABLE_NAMES}

    @cached_property
    def issues(self) -> pd.DataFrame:
        """A row per issue."""
        numbers = pd.RangeIndex(1, len(self._names) + 1, name="issue")
        speakers = self.speaker_issues
        move_counts = speakers.groupby("issue")["shifts_to"].sum()
        others_turns = (speakers["others_turns"] * speakers["shifts_to"]).groupby(speakers["issue"])
        word_share = speakers["words"] / speakers.groupby("issue")["words"].transform("sum")
        owners = speakers[(speakers["ownership_low"] > 1) & (word_share >= MIN_OWNER_WORD_SHARE)]
        owners = owners.sort_values("ownership_low", kind="stable")
        counts = {
            "segments": self.segment_issues.groupby("issue").size(),
            "turns": self.turn_issues.groupby("issue").size(),
            "conversations": self.turn_issues.groupby("issue")["conversation"].nunique(),
        }
        return pd.DataFrame(
            {
                "name": self._names,
                "keywords": [", ".join(words) for words in self._definition.keywords["keywords"]],
                "share": self.issue_words.sum(axis=0) / self.issue_words.sum(),
                **{name: count.reindex(numbers, fill_value=0) for name, count in counts.items()},
                "shifts_to": move_counts,
                "others_turns": others_turns.sum() / move_counts,
                "owner": owners.groupby("issue")["speaker"].last().reindex(numbers, fill_value=""),
            },
            index=numbers,
        ).reset_index()

    @cached_property
    def issue_passages(self) -> pd.DataFrame:
        """The most typical passages of each issue."""
        return self._insert_names(self._definition.excerpts.copy())

    @cached_property
    def turn_issues(self) -> pd.DataFrame:
        """A row per turn: its main issue, the kind of a shift there, and each issue's share."""
        corpus, turns = self._posterior.corpus, self._posterior.turns
        issue = self._assignment.shares.argmax(axis=1) + 1
        kinds = classify_turns(
            turns, issue, self._assignment.related_issues, corpus.settings.language
        )
        table = corpus.turns[["conversation", "turn", "speaker"]].assign(issue=issue, kind=kinds)
        columns = [f"share_{number}" for number in range(1, len(self._names) + 1)]
        shares = pd.DataFrame(self._assignment.shares.round(_SHARE_DECIMALS), columns=columns)
        return self._insert_names(table).join(shares)

    @cached_property
    def segment_issues(self) -> pd.DataFrame:
        """A row per segment, with the issue that has the largest share of its words."""
        shares = self._compute_shares(["conversation", "segment"])
        table = pd.DataFrame({"issue": shares.idxmax(axis=1), "share": shares.max(axis=1)})
        return self._insert_names(table.reset_index())

    @cached_property
    def conversation_issues(self) -> pd.DataFrame:
        """A row per conversation and issue, with the issue's share of the words."""
        shares = self._compute_shares(["conversation"]).reset_index()
        table = shares.melt(
            "conversation", var_name="issue", value_name="share", ignore_index=False
        )
        table = table.astype({"issue": int}).sort_index(kind="stable", ignore_index=True)
        return self._insert_names(table)

    @cached_property
    def speaker_issues(self) -> pd.DataFrame:
        """A row per speaker and issue: words, ownership, and shifts to and away from the issue."""
        turns = self._posterior.turns
        keys = pd.MultiIndex.from_product(
            [pd.factorize(turns["speaker"], sort=True)[1], range(1, len(self._names) + 1)],
            names=["speaker", "issue"],
        )
        parts = [
            keys.to_frame(index=False),
            estimate_ownership(turns, self.issue_words),
            count_issue_moves(turns, self._posterior.turn_shifts, self.issue_words),
        ]
        return self._insert_names(pd.concat(parts, axis=1))

    @cached_property
    def shift_kinds(self) -> pd.DataFrame:
        """A row per speaker and kind of shift."""
        return count_shift_kinds(self.turn_issues, self._posterior.turn_shifts)

    @cached_property
    def issue_words(self) -> NDArray[np.float64]:
        """Each turn's words on each issue, shape (n_turns, n_issues)."""
        words = self._posterior.turns["words"].to_numpy()
        return self._assignment.shares * np.maximum(words, _MIN_WEIGHT)[:, None]

    @cached_property
    def _assignment(self) -> _Assignment:
        turns, passages = self._posterior.turns, Passages.from_corpus(self._posterior.corpus)
        word_scores = self._definition.get_word_scores(self._posterior.corpus)
        probability = turns["shift_probability"].to_numpy()
        position = (turns["shift_offset"] / turns["text"].str.len().clip(lower=1)).to_numpy()
        shares = assign_passages(passages, word_scores, probability, position)
        shares = shares @ build_indicator(self._merged_issue).T
        sizes, by_turn = passages.sizes[:, None] + _MIN_WEIGHT, build_indicator(passages.turn_row)
        scores = by_turn @ compute_typicality(passages, word_scores, self._merged_issue)
        related = np.argsort(-scores, axis=1)[:, : -(-len(self._names) // _ISSUES_PER_RELATED)]
        return _Assignment(
            (by_turn @ (shares * sizes)) / (by_turn @ sizes),
            (related + 1) * scores.any(axis=1, keepdims=True),
        )

    def _compute_shares(self, keys: list[str]) -> pd.DataFrame:
        words = pd.DataFrame(self.issue_words, columns=range(1, len(self._names) + 1))
        totals = words.groupby([self._posterior.turns[key] for key in keys], sort=False).sum()
        return totals.div(totals.sum(axis=1), axis=0)

    def _insert_names(self, table: pd.DataFrame) -> pd.DataFrame:
        table.insert(list(table).index("issue") + 1, "name", self._names[table["issue"] - 1])
        return table
