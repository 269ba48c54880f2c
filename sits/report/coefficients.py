"""The figure of a regression's coefficients."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sits.report.figures import MAX_ROWS, plot_intervals
from sits.report.style import GREY, apply_style, truncate_label


@apply_style()
def plot_coefficients(coefficients: pd.DataFrame) -> Figure:
    """Plot each term of `Regression.coefficients`, omitting the intercept if there are others."""
    rows = coefficients.rename(columns={"low": "estimate_low", "high": "estimate_high"})
    if len(rows) > 1:
        rows = rows[rows["term"] != "Intercept"]
    figure = plot_intervals(rows, "term", "estimate", "Coefficient, with its 90% interval")
    axes = figure.axes[0]
    shown = rows.head(MAX_ROWS)
    # Truncated labels would make the terms of an interaction indistinguishable.
    labels = [
        ":".join(truncate_label(part, 40) for part in term.split(":")) for term in shown["term"]
    ]
    axes.set_yticks(range(len(shown)), labels)
    for index in np.flatnonzero(shown["estimate_low"].isna()).tolist():
        position = shown["estimate"].iloc[index], index
        axes.annotate("no interval", position, (6, 0), textcoords="offset points", va="center")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.autoscale(axis="x")
    return figure
