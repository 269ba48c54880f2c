"""Tendencies by conversation and over time."""

import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from sits.regression.variables import parse_dates
from sits.report.figures import MARKERS
from sits.report.style import COLOURS, FIGURE_WIDTH, StyledFigure, apply_style, truncate_label

MAX_SPEAKERS = 6
MAX_INTERVALS = 120  # With more points, the figure omits their intervals


def select_recurring_tendencies(
    tendencies: pd.DataFrame, speakers: pd.DataFrame, conversations: pd.DataFrame
) -> pd.DataFrame:
    """Select the tendencies of speakers who have counted turns in several conversations.

    Parameters
    ----------
    tendencies, speakers : DataFrame
        `Result.conversation_tendencies` and `Result.speakers`.
    conversations : DataFrame
        A row per conversation, optionally with an ISO 8601 `date`.

    Returns
    -------
    DataFrame
        In the order of `speakers` and then by date, with the column `date` if any is known.
    """
    rows = tendencies[tendencies["counted_turns"] > 0]
    rows = rows[rows["speaker"].duplicated(keep=False)]
    if "date" in conversations:
        dates = conversations.set_index("conversation")["date"]
        dates = dates[_parse_dates(dates).notna()]
        if rows["conversation"].isin(dates.index).any():
            rows = rows.assign(date=rows["conversation"].map(dates))
            rows = rows.sort_values("date", kind="stable")
    return speakers[["speaker"]].merge(rows, on="speaker")


@apply_style()
def plot_trends(tendencies: pd.DataFrame) -> StyledFigure:
    """Plot tendencies by date, for the speakers with most dated conversations.

    Parameters
    ----------
    tendencies : DataFrame
        From `select_recurring_tendencies`, with the column `date`.

    Returns
    -------
    Figure
    """
    dated = tendencies.assign(date=_parse_dates(tendencies["date"])).dropna(subset="date")
    counts = dated.groupby("speaker", sort=False)["counted_turns"].agg(["size", "sum"])
    speakers = counts.nlargest(MAX_SPEAKERS, ["size", "sum"]).index
    dated = dated[dated["speaker"].isin(speakers)]
    figure = StyledFigure(figsize=(FIGURE_WIDTH, 3))
    axes = figure.add_axes((0.09, 0.14, 0.68, 0.82))
    dodge = (dated["date"].max() - dated["date"].min()) / 200  # Keeps intervals from overlapping
    handles = []
    for index, speaker in enumerate(speakers):
        rows, colour = dated[dated["speaker"] == speaker], COLOURS[index]
        x = rows["date"] + dodge * (index - (len(speakers) - 1) / 2)
        handles += axes.plot(x, rows["tendency"], marker=MARKERS[index], c=colour, ms=4, lw=0.8)
        if len(dated) <= MAX_INTERVALS:
            axes.vlines(x, rows["tendency_low"], rows["tendency_high"], colour, lw=0.8, alpha=0.5)
    locator = AutoDateLocator(minticks=3, maxticks=8)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    axes.set(ylabel="Chance that a turn changes the topic", ylim=(0, None))
    labels = [truncate_label(speaker, 16) for speaker in speakers]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return figure


def _parse_dates(dates: pd.Series) -> pd.Series:
    return parse_dates(dates.astype(str)).dt.tz_localize(None)
