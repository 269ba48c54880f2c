"""Subgroups for the page, and the figure of one conversation's subgroups."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from sits.report.excerpt import Excerpt
from sits.report.style import COLOURS, FIGURE_WIDTH, GREY, StyledFigure, apply_style, truncate_label

MAX_SUBGROUPS, MAX_MEMBERS = 4, 12  # Drawn per figure; drawn per subgroup
_ROW_HEIGHT = 0.24  # inches
_QUOTE_LINES = 5


def mark_side_members(subgroups: pd.DataFrame) -> pd.DataFrame:
    """Add `is_on_side`: whether the speaker shares a subgroup with someone, against another."""
    sizes = subgroups.groupby(["conversation", "group"])["speaker"].transform("size")
    is_assigned = (subgroups["sides"] > 1) & (subgroups["group"] > 0)
    return subgroups.assign(is_on_side=is_assigned & (sizes > 1))


def select_divided_conversations(subgroups: pd.DataFrame, limit: int | None = 6) -> list[str]:
    """Return up to `limit` conversations with two sides of two or more, by summed confidence."""
    members = mark_side_members(subgroups).query("is_on_side")
    members = members[members.groupby("conversation")["group"].transform("nunique") > 1]
    weights = 2 * members["confidence"].fillna(1) - 1
    totals = weights.groupby(members["conversation"], sort=False).sum()
    return totals.sort_values(ascending=False, kind="stable").index[:limit].tolist()


def collect_divisions(subgroups: pd.DataFrame, excerpt: Excerpt) -> dict[str, list[Any]]:
    """Return the speakers of each embedded conversation that has opposed subgroups.

    Rows are named tuples, the most confident first, with `is_on_side` and the excerpt's row of
    each piece of evidence in `quote_row`, `ally_row` and `opponent_row`.
    """
    defaults: dict[str, int | str] = {
        "role": "participant",
        "ally_turn": 0,
        "ally_quote": "",
        "opponent_turn": 0,
        "opponent_quote": "",
    }
    table = subgroups.assign(**{key: defaults[key] for key in defaults if key not in subgroups})
    table = mark_side_members(table).query("sides > 1")
    for name in "quote", "ally", "opponent":
        table = excerpt.add_row_indices(table, f"{name}_turn", f"{name}_row")
    table = table.sort_values(["confidence", "posts"], ascending=False, kind="stable")
    return excerpt.group_by_conversation(table)


@apply_style()
def plot_subgroups(subgroups: pd.DataFrame, conversation: str) -> Figure:
    """Plot one column per subgroup, with the ties between speakers and a quotation.

    Parameters
    ----------
    subgroups : DataFrame
        The result of `find_sides`.
    conversation : str

    Returns
    -------
    Figure
    """
    assigned = subgroups[(subgroups["conversation"] == conversation) & (subgroups["group"] > 0)]
    assigned = assigned.sort_values(["confidence", "posts"], ascending=False, kind="stable")
    groups = [rows for _, rows in assigned.groupby("group")]
    shown = groups[:MAX_SUBGROUPS]
    rows = min(max(map(len, shown), default=1), MAX_MEMBERS)
    depth = rows + 1.6 + 0.62 * (_QUOTE_LINES + 1)
    figure = StyledFigure(figsize=(FIGURE_WIDTH, _ROW_HEIGHT * depth + 0.7))
    margin = 0.35 / figure.get_figheight()
    axes = figure.add_axes(
        (0.01, margin, 0.98, 1 - 2 * margin), xlim=(0, max(len(shown), 1)), ylim=(depth - 1.6, -1.6)
    )
    axes.set_axis_off()
    truncation_note = (
        f" (the largest {len(shown)} of {len(groups)} sides)" if groups[MAX_SUBGROUPS:] else ""
    )
    axes.set_title(truncate_label(conversation, 60) + truncation_note, y=1)

    positions: dict[str, tuple[float, float]] = {}
    for column, members in enumerate(shown):
        positions |= _draw_subgroup(axes, members, column, rows, line_length=96 // len(shown) - 4)
    for kind, colour, curvature in ("opponent", GREY, 0.0), ("ally", "#333333", 0.35):
        ties = assigned[assigned["speaker"].isin(positions) & assigned[kind].isin(positions)]
        pairs = zip(ties["speaker"], ties[kind], strict=True)
        for ends in sorted({tuple(sorted((positions[a], positions[b]))) for a, b in pairs}):
            curve = f"arc3,rad={curvature / max(abs(ends[1][1] - ends[0][1]) / 2, 1)}"
            line_style: dict[str, Any] = {
                "color": colour,
                "linewidth": 0.7,
                "linestyle": "-" if curvature else ":",
            }
            axes.add_patch(
                FancyArrowPatch(*ends, arrowstyle="-", connectionstyle=curve, **line_style)
            )
    handles = [
        Line2D([], [], color="#333333", linewidth=0.7, label="closest ally"),
        Line2D([], [], color=GREY, linewidth=0.7, linestyle=":", label="main opponent"),
        Line2D([], [], color=GREY, marker="o", linewidth=0, label="size: posts; %: confidence"),
    ]
    figure.legend(handles=handles, loc="lower center", ncols=3, fontsize=7.5)
    return figure


def _draw_subgroup(
    axes: Axes, members: pd.DataFrame, column: int, rows: int, line_length: int
) -> dict[str, tuple[float, float]]:
    """Draw one column and return each member's position."""
    colour, left, drawn = COLOURS[column], column + 0.04, members.head(MAX_MEMBERS)
    count = f"{len(drawn)} of {len(members):,}" if len(drawn) < len(members) else len(members)
    title = f"Side {members['group'].iloc[0]} ({count})" if len(members) > 1 else "Alone"
    axes.text(left, -1, title, color=colour, fontsize=10)
    x = left + 2.5 / line_length
    areas = 15 + 25 * np.sqrt(drawn["posts"].clip(upper=25) - 1)
    axes.scatter([x] * len(drawn), range(len(drawn)), areas, colour, zorder=3)
    text_box = {"facecolor": "white", "edgecolor": "none", "pad": 0.6, "alpha": 0.85}
    for row, (name, confidence) in enumerate(
        zip(drawn["speaker"], drawn["confidence"], strict=True)
    ):
        text = truncate_label(name, min(line_length - 7, 28)) + (
            "" if pd.isna(confidence) else f"  {confidence:.0%}"
        )
        axes.text(x + 2 / line_length, row, text, va="center", fontsize=8, bbox=text_box)
    for quote, name in drawn.loc[drawn["quote"] != "", ["quote", "speaker"]].head(1).to_numpy():
        lines = textwrap.wrap(
            truncate_label(quote, 300), line_length, max_lines=_QUOTE_LINES, placeholder="…"
        )
        text = "“" + "\n".join(lines) + f"”\n— {truncate_label(name, line_length - 2)}"
        axes.text(left, rows, text, va="top", fontsize=7.5, color=colour)
    return {name: (x, row) for row, name in enumerate(drawn["speaker"])}
