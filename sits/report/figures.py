"""The figures of a study, sized for a printed page."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.report.style import COLOURS, FIGURE_WIDTH, GREY, StyledFigure, apply_style, truncate_label

MAX_ROWS = 40
TENDENCY_AXIS_LABEL = "Chance that a turn changes the topic, with its 90% interval"
MARKERS = "osD^vPX"  # Distinguish groups in monochrome print


@apply_style()
def plot_intervals(
    rows: pd.DataFrame, name: str, value: str, axis_label: str, *, group: str | None = None
) -> Figure:
    """Plot one point estimate with its interval per row, from the top.

    Parameters
    ----------
    rows : DataFrame
        Only the first `MAX_ROWS` rows are drawn.
    name, value : str
        The columns of labels and estimates. `{value}_low` and `{value}_high` hold the
        interval.
    axis_label : str
    group : str, optional
        The column that selects colour and marker.

    Returns
    -------
    Figure
    """
    shown = rows.head(MAX_ROWS).reset_index(drop=True)
    figure = StyledFigure(figsize=(FIGURE_WIDTH, 1.0 + 0.22 * len(shown)), layout="constrained")
    axes = figure.add_subplot()
    groups = shown[group].astype("string").fillna("") if group else pd.Series("", shown.index)
    group_names = list(groups[groups != ""].value_counts().index[: len(COLOURS)])
    handles = [
        _draw_intervals(axes, shown[groups == entry], value, colour, marker)
        for entry, colour, marker in zip(group_names, COLOURS, MARKERS, strict=False)
    ]
    _draw_intervals(
        axes, shown[~groups.isin(group_names)], value, GREY if group_names else COLOURS[0], "o"
    )
    if group_names:
        axes.legend(
            handles, map(truncate_label, group_names), loc="upper left", bbox_to_anchor=(1, 1)
        )
    axes.set_yticks(np.arange(len(shown)), [truncate_label(entry, 34) for entry in shown[name]])
    axes.set(xlabel=axis_label, ylim=(max(len(shown), 1) - 0.4, -0.6))
    axes.set_xlim(left=min(0, axes.dataLim.x0))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    if len(rows) > len(shown):
        axes.set_title(f"The first {len(shown)} of {len(rows):,}")
    return figure


def _draw_intervals(axes: Axes, rows: pd.DataFrame, value: str, colour: str, marker: str) -> Line2D:
    axes.hlines(rows.index, rows[f"{value}_low"], rows[f"{value}_high"], color=colour)
    return axes.plot(rows[value], rows.index, marker, color=colour, markersize=5, clip_on=False)[0]


def plot_tendencies(speakers: pd.DataFrame, sheet: pd.DataFrame | None = None) -> Figure:
    """Plot the speakers' shift tendencies; unranked speakers come last, with an asterisk.

    Parameters
    ----------
    speakers : DataFrame
        `Result.speakers`.
    sheet : DataFrame, optional
        The speaker sheet; its column `role` selects colour and marker.

    Returns
    -------
    Figure
    """
    ranked = speakers.dropna(subset="tendency")
    is_unranked = (
        ranked["rank"].isna() if "rank" in ranked else pd.Series(False, index=ranked.index)
    )
    ranked = ranked.assign(
        is_unranked=is_unranked,
        name=ranked["speaker"].map(truncate_label) + np.where(is_unranked, " *", ""),
    )
    ranked = ranked.sort_values(["is_unranked", "tendency"], ascending=[True, False])
    group = None
    if sheet is not None and "role" in sheet:
        group = "role"
        roles = dict(zip(sheet["speaker"], sheet["role"], strict=True))
        ranked = ranked.assign(role=ranked["speaker"].map(roles))
    axis_label = TENDENCY_AXIS_LABEL + (
        "\n* too little text to rank" if ranked["is_unranked"][:MAX_ROWS].any() else ""
    )
    return plot_intervals(ranked, "name", "tendency", axis_label, group=group)


def plot_influence(influence: pd.DataFrame, conversation: str) -> Figure:
    """Plot the influence scores of one conversation's speakers, with their 90% intervals.

    Parameters
    ----------
    influence : DataFrame
        `Result.influence`.
    conversation : str

    Returns
    -------
    Figure
    """
    rows = select_conversations(influence, [conversation])
    rows = rows.sort_values("influence", ascending=False, kind="stable")
    return plot_intervals(rows, "speaker", "influence", "Share of influence, with its 90% interval")


def select_conversations(table: pd.DataFrame, conversations: Sequence[object]) -> pd.DataFrame:
    """Return the rows of `table` in `conversations`; raise `InputError` for an unknown name."""
    names, known = [str(name) for name in conversations], table["conversation"].unique()
    unknown = [name for name in names if name not in known]
    if unknown or not names:
        problem = (
            f"There is no conversation '{unknown[0]}'" if names else "No conversation was given"
        )
        raise InputError(f"{problem}. Choose from {format_truncated_list(known)}.")
    return table[table["conversation"].isin(names)]
