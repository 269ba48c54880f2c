"""A conversation along a line: who holds the floor, and where the topic shifts.

The page and the figure draw the same `Timeline`. Positions run from 0 to 100, by words spoken.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sits.report.figures import select_conversations
from sits.report.style import COLOURS, FIGURE_WIDTH, GREY, StyledFigure, apply_style, truncate_label

MAX_TURNS = 1500  # A longer conversation is split into equal parts
MAX_LANES = 8
DEFAULT_PANEL_COUNT = 5  # About one printed page
MIN_DRAWN_PROBABILITY = 0.02


class Mark(NamedTuple):
    """One turn."""

    row: int  # Row index in the table of turns
    turn: int
    speaker: str
    left: float
    right: float
    probability: float  # Shift probability; 0 for a conversation's first turn
    boundary: bool


class Lane(NamedTuple):
    name: str
    marks: list[Mark]

    def format_speech_path(self) -> str:
        """Return the SVG path of the turns' extents, in a 100 by 100 view box."""
        return "".join(f"M{mark.left} 100H{mark.right}" for mark in self.marks)

    def format_stem_path(self) -> str:
        """Return the SVG path of the shift probabilities, in a 100 by 100 view box."""
        stems = (mark for mark in self.marks if mark.probability >= MIN_DRAWN_PROBABILITY)
        return "".join(f"M{mark.left} 100v-{100 * mark.probability:.0f}" for mark in stems)


@dataclass(frozen=True)
class Timeline:
    conversation: str
    title: str
    marks: list[Mark]

    @cached_property
    def lanes(self) -> list[Lane]:
        """One lane per speaker, by descending shifts; the last merges those past `MAX_LANES`."""
        shifts: dict[str, float] = defaultdict(float)
        for mark in self.marks:
            shifts[mark.speaker] += mark.probability
        names = sorted(shifts, key=lambda name: -shifts[name])
        if len(names) > MAX_LANES:
            names[MAX_LANES - 1 :] = [f"{len(names) - MAX_LANES + 1:,} others"]
        lanes: dict[str, list[Mark]] = {name: [] for name in names}
        for mark in self.marks:
            lanes.get(mark.speaker, lanes[names[-1]]).append(mark)
        return [Lane(*lane) for lane in lanes.items()]

    @property
    def shifts(self) -> list[tuple[Mark, int]]:
        """The boundary marks in time order, each with the index of its lane."""
        lanes = enumerate(self.lanes)
        return sorted(
            (mark, index) for index, lane in lanes for mark in lane.marks if mark.boundary
        )

    @property
    def segments(self) -> list[tuple[Mark, Mark]]:
        """The first and last mark of each segment."""
        starts = [index for index, mark in enumerate(self.marks) if mark.boundary or not index]
        return [
            (self.marks[start], self.marks[stop - 1])
            for start, stop in pairwise([*starts, len(self.marks)])
        ]

    @property
    def ticks(self) -> list[Mark]:
        """The marks nearest to five evenly spaced positions."""
        lefts = np.array([mark.left for mark in self.marks])
        nearest = np.abs(lefts[:, None] - np.arange(0, 100, 20)).argmin(axis=0)
        return [self.marks[index] for index in np.unique(nearest)]


def build_timelines(turns: pd.DataFrame) -> Iterator[Timeline]:
    """Yield the timelines of `turns`, which is `Result.turns` or its first rows."""
    is_first_turn = (turns["conversation"] != turns["conversation"].shift()).to_numpy()
    names, numbers, speakers = (
        turns[column].tolist() for column in ("conversation", "turn", "speaker")
    )
    probability = turns["shift_probability"].mask(is_first_turn, 0).tolist()
    boundary = (turns["boundary"].astype(bool) & ~is_first_turn).tolist()
    word_offsets = np.append(0, (turns["words"] + 1).cumsum())
    for first, end in pairwise([*np.flatnonzero(is_first_turn), len(turns)]):
        part_count = -((first - end) // MAX_TURNS)
        for start, stop in pairwise(np.linspace(first, end, part_count + 1, dtype=int).tolist()):
            edges = (
                100
                * (word_offsets[start : stop + 1] - word_offsets[start])
                / (word_offsets[stop] - word_offsets[start])
            ).round(2)
            marks = [
                Mark(
                    row,
                    numbers[row],
                    speakers[row],
                    *span,
                    probability[row],
                    boundary[row],
                )
                for row, span in enumerate(pairwise(edges.tolist()), start)
            ]
            part = f", turns {numbers[start]:,}–{numbers[stop - 1]:,}" if part_count > 1 else ""
            yield Timeline(names[start], names[start] + part, marks)


def plot_conversations(
    turns: pd.DataFrame, conversations: str | Sequence[str] | None = None
) -> Figure:
    """Plot the timelines of some conversations.

    Parameters
    ----------
    turns : DataFrame
        `Result.turns`.
    conversations : str or sequence of str, optional
        By default the first five timelines are drawn.

    Returns
    -------
    Figure
    """
    if conversations is None:
        return plot_timelines(list(islice(build_timelines(turns), DEFAULT_PANEL_COUNT)))
    names = np.atleast_1d(conversations).tolist()
    return plot_timelines(list(build_timelines(select_conversations(turns, names))))


@apply_style()
def plot_timelines(timelines: list[Timeline]) -> Figure:
    """Plot one panel per timeline. Axes are placed explicitly, which halves the drawing time."""
    above, lane, below, footer = 0.28, 0.24, 0.25, 0.3  # inches
    lanes = [timeline.lanes for timeline in timelines]
    top = height = sum(above + lane * len(panel_lanes) + below for panel_lanes in lanes) + footer
    left = 0.04 + 0.011 * max(
        len(truncate_label(name, 20)) for panel_lanes in lanes for name, _ in panel_lanes
    )
    figure = StyledFigure(figsize=(FIGURE_WIDTH, height))
    for timeline, panel_lanes in zip(timelines, lanes, strict=True):
        top -= above + lane * len(panel_lanes)
        axes = figure.add_axes((left, top / height, 0.98 - left, lane * len(panel_lanes) / height))
        top -= below
        _draw_lanes(axes, panel_lanes)
        axes.set_title(truncate_label(timeline.title, 55), y=1)
        ticks = timeline.ticks
        axes.set_xticks([mark.left for mark in ticks], [f"{mark.turn:,}" for mark in ticks])
    axes.set_xlabel(
        "Turn, spaced by words. Grey: speaking. Stem: chance of a shift. Dot: new topic."
    )
    axes.xaxis.label.set_fontsize(8)
    return figure


def _draw_lanes(axes: Axes, lanes: list[Lane]) -> None:
    marks = pd.DataFrame([mark for _, lane_marks in lanes for mark in lane_marks])
    marks["base"] = -np.repeat(np.arange(len(lanes)), [len(lane.marks) for lane in lanes])
    marks["tip"] = marks["base"] + 0.7 * marks["probability"]
    stems, dots = marks[marks["probability"] >= MIN_DRAWN_PROBABILITY], marks[marks["boundary"]]
    axes.hlines(marks["base"], marks["left"], marks["right"], color=GREY, linewidth=2.5)
    axes.vlines(stems["left"], stems["base"], stems["tip"], color=COLOURS[0], linewidth=0.9)
    axes.plot(dots["left"], dots["tip"], "o", color=COLOURS[0], markersize=3)
    for row, (name, _) in enumerate(lanes):
        axes.text(-1.5, 0.15 - row, truncate_label(name, 20), ha="right", va="center", size=8)
    axes.set(xlim=(0, 100), ylim=(0.7 - len(lanes), 0.9), yticks=[])
    axes.spines["left"].set_visible(False)
