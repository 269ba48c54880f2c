"""The result of an analysis over all shards."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.analysis.result import Result
from sits.influence.paper import weight_shifts
from sits.issues.definition import IssueDefinition
from sits.issues.settings import IssueSettings
from sits.posterior.pooling import Posterior
from sits.regression.formula import parse_formula
from sits.regression.settings import RegressionSettings
from sits.regression.turn_draws import TurnDraws
from sits.shards.issues import CombinedAgenda
from sits.shards.summaries import ShardSummaries

_TURN_COLUMNS = ["shift_probability", "boundary", "segment", "shift_offset"]


class CombinedResult(Result):
    """A result whose estimates cover all shards, and whose `turns` have no text.

    Parameters
    ----------
    posterior : Posterior
        From `join_shards`.
    summaries : ShardSummaries
    definition : IssueDefinition
    participants, issues, regressions
        As for `Result`.
    """

    def __init__(
        self,
        posterior: Posterior,
        summaries: ShardSummaries,
        definition: IssueDefinition,
        participants: pd.DataFrame,
        issues: IssueSettings,
        regressions: Mapping[str, RegressionSettings],
    ) -> None:
        super().__init__(posterior, None, participants=participants, regressions=regressions)
        self._summaries = summaries
        self.turns = self.corpus.turns.join(summaries.read_table("turns", _TURN_COLUMNS))
        self.segments, self.topics, influence = map(
            summaries.read_table, ["segments", "topics", "influence"]
        )
        tendencies = self.speakers.set_index("speaker")["tendency"]
        self.influence = influence.assign(weighted_shifts=weight_shifts(influence, tendencies))

        needs_shares = any(
            parse_formula(r.formula).outcome == "share" for r in regressions.values()
        )
        columns = summaries.list_columns("turn_issues")
        columns = [name for name in columns if needs_shares or not name.startswith("share_")]
        tables = {
            "turn_issues": summaries.read_table("turn_issues", columns),
            "segment_issues": summaries.read_table("segment_issues"),
        }
        self.agenda = CombinedAgenda(self, definition, issues, tables, self._read_issue_words())

    def get_batch_readers(self) -> dict[str, Callable[[], Iterable[pd.DataFrame]]]:
        """Return, for each table that is not held in memory, a function that yields its rows."""
        names = "turns", "agreement", "turn_issues", "conversation_issues"
        stored = filter(self._summaries.has_table, names)
        readers = {name: partial(self._summaries.iterate_batches, name) for name in stored}
        return {**readers, "turn_draws": TurnDraws.from_posterior(self).iterate_tables}

    def _read_issue_words(self) -> NDArray[np.float64]:
        words = np.empty((len(self.turns), len(self._summaries.list_columns("issue_words"))))
        offset = 0
        for batch in self._summaries.iterate_batches("issue_words"):
            words[offset : offset + len(batch)] = batch
            offset += len(batch)
        return words
