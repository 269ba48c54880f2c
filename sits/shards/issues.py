"""One set of issues for all shards: assigned per shard, and counted over all."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.issues.agenda import TABLE_NAMES, Agenda
from sits.issues.definition import IssueDefinition
from sits.issues.settings import IssueSettings
from sits.posterior.pooling import Posterior


def summarise_issues(posterior: Posterior, definition: IssueDefinition) -> dict[str, pd.DataFrame]:
    """Return one shard's tables by conversation, and each turn's words on each issue."""
    agenda = Agenda(posterior, definition=definition)
    names = "turn_issues", "segment_issues", "conversation_issues"
    issue_words = pd.DataFrame(agenda.issue_words).rename(columns=str)
    return {name: getattr(agenda, name) for name in names} | {"issue_words": issue_words}


class CombinedAgenda(Agenda):
    """The issue tables by speaker and by issue, over all shards.

    Parameters
    ----------
    posterior : Posterior
    definition : IssueDefinition
    settings : IssueSettings
    tables : mapping of str to DataFrame
        The shards' `turn_issues` and `segment_issues`, concatenated.
    issue_words : float array of shape (n_turns, n_issues)
    """

    def __init__(
        self,
        posterior: Posterior,
        definition: IssueDefinition,
        settings: IssueSettings,
        tables: Mapping[str, pd.DataFrame],
        issue_words: NDArray[np.float64],
    ) -> None:
        super().__init__(posterior, settings, definition)
        vars(self).update(tables, issue_words=issue_words)  # Fills those cached properties

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table but the two that are written shard by shard."""
        names = (n for n in TABLE_NAMES if n not in ("turn_issues", "conversation_issues"))
        return {name: getattr(self, name) for name in names}
