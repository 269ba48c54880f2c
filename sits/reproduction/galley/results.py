"""Galley et al. 2004 on MRDA: its Tables 2 and 4 to 7, and its claims."""

import pandas as pd

from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.maxent import Ranker
from sits.agreement.settings import GalleySettings
from sits.reproduction.galley.addressees import build_addressee_results
from sits.reproduction.galley.contexts import build_context_results
from sits.reproduction.galley.tags import build_tag_results
from sits.reproduction.results import PaperResults


def build_galley_results(utterances: pd.DataFrame, settings: GalleySettings) -> PaperResults:
    """Fit the paper's models on MRDA and build its tables and claims.

    Parameters
    ----------
    utterances : DataFrame
        The corpus `icsi-all`, with the columns `act`, `pairs` and `split`.
    settings : GalleySettings
    """
    meetings = {}
    for split in ("train", "val", "test"):
        rows = utterances[utterances["split"] == split]
        selected = rows["conversation"].unique()[: settings.meetings]
        meetings[split] = rows[rows["conversation"].isin(selected)]
    splits = {split: LabelledSpurts.from_utterances(rows) for split, rows in meetings.items()}
    ranker = Ranker.fit(splits["train"], settings, select_features=True)
    parts = [
        build_addressee_results(splits["train"], splits["test"], ranker, settings),
        build_context_results(list(splits.values())),
        build_tag_results(meetings, splits, ranker, settings),
    ]
    return PaperResults(
        [table for part in parts for table in part.tables],
        [claim for part in parts for claim in part.claims],
    )
