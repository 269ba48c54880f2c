"""The figures of Nguyen et al. 2014, and the traces from the two initial states."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure

from sits.evaluation.influencers import STRUCTURAL, TOPIC_CHANGE
from sits.report.figures import plot_tendencies
from sits.report.style import COLOURS, FIGURE_WIDTH, StyledFigure, apply_style
from sits.reproduction.nguyen.convergence import get_start_pairs
from sits.reproduction.nguyen.influence import build_rankings
from sits.reproduction.nguyen.summary import DatasetSummary, select_run
from sits.reproduction.nguyen.tendencies import MIN_FREQUENT_TURNS, select_frequent_speakers


class Plot(NamedTuple):
    """A figure that is drawn on demand."""

    name: str  # File name without the suffix
    caption: str
    draw: Callable[[], Figure]


def list_tendency_plots(summaries: dict[str, DatasetSummary]) -> Iterator[Plot]:
    """Yield Figs. 5 and 6 for each data set of `summaries` that they apply to."""
    for name, summary in summaries.items():
        if summary.public == "debates2008":
            for run in filter(None, map(summary.find_run, ("p-sits", "np-sits", "ensemble"))):
                yield Plot(
                    f"tendencies_{name}_{run}",
                    f"{summary.title}: {run}, chains pooled (Fig. 5).",
                    partial(plot_tendencies, select_run(summary.speakers, run), summary.sheet),
                )
        elif summary.public in ("primaries", None):
            speakers = select_frequent_speakers(summary, summary.main_run)
            yield Plot(
                f"tendencies_{name}_{summary.main_run}",
                f"{summary.title}: {summary.main_run}, chains pooled; speakers with"
                f" {MIN_FREQUENT_TURNS} or more turns (Fig. 6).",
                partial(plot_tendencies, speakers, summary.sheet),
            )


def list_curve_plots(summaries: dict[str, DatasetSummary]) -> Iterator[Plot]:
    """Yield the ranking curves of each data set of `summaries` that has influencer labels."""
    for name, summary in summaries.items():
        if not summary.influence.empty:
            caption = (
                f"{summary.title}: ROC and precision-recall curves of the rankings in Table 9"
                f" ({summary.main_run}, chains pooled). Dotted grey is chance."
            )
            yield Plot(f"curves_{name}", caption, partial(plot_ranking_curves, summary))


def list_start_plots(summaries: dict[str, DatasetSummary]) -> Iterator[Plot]:
    """Yield the traces of each data set of `summaries` that was run from both initial states."""
    for name, summary in summaries.items():
        if not (summary.starts.empty or summary.draws.empty):
            caption = f"{summary.title}: a line for each chain. Converged chains would mingle."
            yield Plot(f"starts_{name}", caption, partial(plot_start_traces, summary))


@apply_style()
def plot_ranking_curves(summary: DatasetSummary) -> Figure:
    """Plot the ROC and precision-recall curves of the rankings of `summary.main_run`."""
    figure = StyledFigure(figsize=(FIGURE_WIDTH, 3.5), layout="constrained")
    roc_axes, precision_axes = figure.subplots(1, 2)
    ranking = build_rankings(summary, summary.main_run)
    for method in [*TOPIC_CHANGE, *STRUCTURAL]:
        curve, line_style = ranking.compute_curve(method), "--" if method in STRUCTURAL else "-"
        roc_axes.plot(
            curve["false_positive_rate"], curve["recall"], line_style, lw=1.2, label=method
        )
        precision_axes.step(
            curve["recall"], curve["precision"].bfill(), line_style, lw=1.2, where="pre"
        )
    roc_axes.plot([0, 1], [0, 1], ":", color="grey")
    precision_axes.axhline(ranking.label.mean(), ls=":", color="grey")
    limits = {"xlim": (0, 1), "ylim": (0, 1.02)}
    roc_axes.set(title="ROC", xlabel="False positive rate", ylabel="Recall", **limits)
    precision_axes.set(title="Precision and recall", xlabel="Recall", ylabel="Precision", **limits)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


@apply_style()
def plot_start_traces(summary: DatasetSummary) -> Figure:
    """Plot each chain's segment count by iteration, with one panel per pair of runs."""
    pairs, runs = get_start_pairs(summary), summary.runs.set_index("run").to_dict("index")
    figure = StyledFigure(figsize=(FIGURE_WIDTH, 2.9), layout="constrained")
    panels = figure.subplots(1, len(pairs), sharey=True, squeeze=False)[0]
    segments = summary.draws[summary.draws["quantity"] == "segments"]
    for axes, pair in zip(panels, pairs.items(), strict=True):
        for run, colour in zip(pair, COLOURS, strict=False):
            trace = select_run(segments, run).pivot(index="draw", columns="chain", values="value")
            iteration = runs[run]["burn_in"] + trace.index * runs[run]["lag"]
            axes.plot(iteration, trace, color=colour, lw=0.6, alpha=0.7)
        axes.set(title=pair[0], xlabel="Iteration")
    panels[0].set(ylabel="Segments", ylim=(0, None))
    lines = panels[0].get_lines()
    legend_labels = ["from no shifts", "from all shifts"]
    figure.legend([lines[0], lines[-1]], legend_labels, loc="outside lower center", ncols=2)
    return figure
