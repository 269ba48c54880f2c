"""Who agrees and disagrees with whom, as a grid per conversation."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import pandas as pd

MAX_GRID_SPEAKERS = 10
MIN_FIRM_PROBABILITY = 0.5  # Tags below it are counted separately, as tentative

# (speaker, addressee) -> (label, is_firm, count) for each kind of tag that occurs
Cells = dict[tuple[str, str], list[tuple[str, bool, int]]]


@dataclass(frozen=True)
class Grid:
    conversation: str
    speakers: list[str]  # By descending number of exchanges
    addressees: list[str]
    omitted_count: int
    cells: Cells


def select_exchanges(agreement: pd.DataFrame) -> pd.DataFrame:
    """Return the agree and disagree tags that have an addressee, with `probability`, `is_firm`."""
    has_addressee = agreement["addressee"].fillna("") != ""
    exchanges = agreement[agreement["label"].isin(["agree", "disagree"]) & has_addressee]
    probability = exchanges["p_agree"].where(exchanges["label"] == "agree", exchanges["p_disagree"])
    return exchanges.assign(probability=probability, is_firm=probability >= MIN_FIRM_PROBABILITY)


def build_grids(exchanges: pd.DataFrame) -> list[Grid]:
    """Return one grid per conversation of `exchanges`, the result of `select_exchanges`."""
    cells: dict[str, Cells] = {
        conversation: defaultdict(list) for conversation in exchanges["conversation"].unique()
    }
    keys = ["conversation", "speaker", "addressee", "label", "is_firm"]
    counts = exchanges.value_counts(keys).reset_index()
    counts = counts.sort_values(keys, ascending=[True, True, True, True, False])
    for conversation, speaker, addressee, label, is_firm, count in counts.itertuples(index=False):
        cells[conversation][speaker, addressee].append((label, is_firm, count))
    return [_build_grid(*item) for item in cells.items()]


def _build_grid(conversation: str, cells: Cells) -> Grid:
    exchange_counts: Counter[str] = Counter()
    for pair, tags in cells.items():
        exchange_counts.update(dict.fromkeys(pair, sum(count for _, _, count in tags)))
    names = [name for name, _ in exchange_counts.most_common(MAX_GRID_SPEAKERS)]
    speakers, addressees = (
        [name for name in names if name in present]
        for present in map(set, zip(*cells, strict=True))
    )
    return Grid(conversation, speakers, addressees, len(exchange_counts) - len(names), cells)
