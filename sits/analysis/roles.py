"""The speakers' roles, as the agreement and subgroup stages take them."""

import pandas as pd


def select_roles(table: pd.DataFrame) -> pd.DataFrame | None:
    """Return `speaker, role` for each speaker with one role in `table`, if it has roles."""
    if "role" not in table:
        return None
    roles = table[["speaker", "role"]].dropna().astype(str).drop_duplicates()
    return roles[roles["role"] != ""].drop_duplicates("speaker", keep=False)
