"""The figure of who shifts to and away from each issue."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from sits.report.style import COLOURS, FIGURE_WIDTH, StyledFigure, apply_style, truncate_label

MAX_SPEAKERS, MAX_ISSUES = 8, 20
MIN_LABELLED_SHIFTS = 0.5


@apply_style()
def plot_issues(tables: Mapping[str, pd.DataFrame]) -> StyledFigure:
    """Plot expected shifts to and away from each issue, as two issue-by-speaker heat maps.

    Parameters
    ----------
    tables : mapping of str to DataFrame
        `Agenda.tables`. The largest issues and the speakers who shift most are drawn.

    Returns
    -------
    Figure
    """
    moves, issues = tables["speaker_issues"], tables["issues"]
    issues = issues.nlargest(MAX_ISSUES, "share")
    speakers = moves.groupby("speaker")["shifts_to"].sum().nlargest(MAX_SPEAKERS).index
    moves = moves[moves["speaker"].isin(speakers) & moves["issue"].isin(issues["issue"])]
    limit = max(1.0, *moves["shifts_to"], *moves["shifts_away"])
    speaker_labels = [truncate_label(name, 14) for name in speakers]
    issue_labels = [truncate_label(name, 30) for name in issues["name"]]

    top, row_height = 0.3, 0.21  # Inches
    bottom = 0.25 + 0.06 * max(map(len, speaker_labels), default=0)
    left = (0.15 + 0.068 * max(map(len, issue_labels), default=0)) / FIGURE_WIDTH
    height = top + row_height * len(issues) + bottom
    figure = StyledFigure(figsize=(FIGURE_WIDTH, height))
    width = (0.96 - left) / 2
    panels = [("shifts_to", "Shifts to the issue"), ("shifts_away", "Shifts away from it")]
    for index, (column, title) in enumerate(panels):
        grid = moves.pivot(index="issue", columns="speaker", values=column)
        values = grid.reindex(index=issues["issue"], columns=speakers).fillna(0).to_numpy(float)
        box = left + index * (width + 0.03), bottom / height, width, 1 - (top + bottom) / height
        axes = figure.add_axes(box, xticks=[], yticks=[], frame_on=False)
        colours = LinearSegmentedColormap.from_list("", ["#f5f7f9", COLOURS[index]])
        axes.pcolormesh(values, cmap=colours, vmin=0, vmax=limit, edgecolor="white", linewidth=0.5)
        axes.set_ylim(len(issues), 0)
        axes.set_title(title, y=1)
        for row, position in np.argwhere(values >= MIN_LABELLED_SHIFTS).tolist():
            value = values[row, position]
            colour = "white" if value > 0.65 * limit else "black"
            text = f"{value:.1f}" if limit < 10 else f"{value:.0f}"
            axes.text(position + 0.5, row + 0.55, text, ha="center", va="center", size=7, c=colour)
        for position, label in enumerate(speaker_labels):
            style = {"rotation": 60, "rotation_mode": "anchor", "ha": "right", "va": "center"}
            axes.text(position + 0.5, len(issues) + 0.2, label, style, size=8)
        for row, label in enumerate(issue_labels if index == 0 else []):
            axes.text(-0.15, row + 0.5, label, ha="right", va="center", size=8)
    return figure
