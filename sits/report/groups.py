"""Tendencies by the attributes of speakers and conversations, such as role and party."""

from dataclasses import dataclass

import pandas as pd

from sits.posterior.pooling import Posterior
from sits.regression.covariates import KEYS
from sits.regression.groups import compare_groups
from sits.transcripts.sheet import OWN_COLUMNS

MAX_GROUPS = 15  # A column with more distinct values is not compared


@dataclass(frozen=True)
class Groups:
    tendencies: pd.DataFrame | None  # A row per column and group; None if nothing can be compared
    differences: pd.DataFrame | None  # A row per column and pair of its groups


def join_sheet_columns(speakers: pd.DataFrame, sheet: pd.DataFrame | None) -> pd.DataFrame:
    """Return `speakers` with the non-empty metadata columns of the speaker sheet appended."""
    if sheet is None:
        return speakers
    columns = sheet.drop_duplicates("speaker").set_index("speaker").astype("string").fillna("")
    columns = columns.drop(columns=[*OWN_COLUMNS, *speakers.columns], errors="ignore")
    return speakers.join(columns.loc[:, (columns != "").any()], on="speaker")


def compare_attributes(posterior: Posterior, participants: pd.DataFrame) -> Groups:
    """Compare tendencies by each attribute, except `date`, that has 2 to `MAX_GROUPS` values.

    Parameters
    ----------
    posterior : Posterior
    participants : DataFrame
        From `build_participant_table`.

    Returns
    -------
    Groups
    """
    tendencies, differences = {}, {}
    for name, values in participants.drop(columns=[*KEYS, "date"], errors="ignore").items():
        if 2 <= values[values != ""].nunique() <= MAX_GROUPS:
            rates, pairs = compare_groups(posterior, participants, str(name))
            if len(rates) >= 2:
                tendencies[name], differences[name] = rates, pairs
    if not tendencies:
        return Groups(None, None)
    return Groups(_concatenate_tables(tendencies), _concatenate_tables(differences))


def _concatenate_tables(tables: dict) -> pd.DataFrame:
    return pd.concat(tables, names=["column"]).reset_index("column").reset_index(drop=True)
