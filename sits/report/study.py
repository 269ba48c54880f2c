"""Write a study's output directory: tables, figures and report.html."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from sits.analysis.result import Result
from sits.core.forking import run_concurrently
from sits.evaluation.captions import CAPTIONS
from sits.posterior.sensitivity import format_sensitivity_verdict
from sits.regression.covariates import build_conversation_table, build_participant_table
from sits.report.coefficients import plot_coefficients
from sits.report.excerpt import Excerpt
from sits.report.figures import TENDENCY_AXIS_LABEL, plot_intervals, plot_tendencies
from sits.report.formats import format_for_print, select_ranking_columns, write_table
from sits.report.groups import compare_attributes, join_sheet_columns
from sits.report.issues import MIN_LABELLED_SHIFTS, plot_issues
from sits.report.methods import describe_methods
from sits.report.page import compile_templates, write_page
from sits.report.style import save_figure
from sits.report.subgroups import collect_divisions, plot_subgroups, select_divided_conversations
from sits.report.timelines import plot_conversations
from sits.report.trends import plot_trends, select_recurring_tendencies
from sits.tables import write_csv, write_parquet
from sits.tables.escaped_csv import write_csv_batches
from sits.tables.parquet import write_parquet_batches

RESULT_TABLES = (
    "turns",
    "segments",
    "topics",
    "influence",
    "diagnostics",
    "draws",
    "conversation_tendencies",
    "turn_draws",
)
# Also written as Parquet, whose text has no formula escaping.
PARQUET_TABLES = frozenset(
    {"turns", "speakers", "segments", "topics", "influence", "agreement", "subgroups"}
    | {"issues", "speaker_issues", "conversation_tendencies", "coefficients"}
)
SUBGROUP_FIGURE_COUNT = 2
type Plots = dict[str, Callable[[], Figure]]  # By file stem
type Batches = Callable[[], Iterable[pd.DataFrame]]


def write_report(
    output_directory: Path | str,
    result: Result,
    *,
    sheet: pd.DataFrame | None = None,
    files: pd.DataFrame | None = None,
    provenance: Mapping[str, Any] | None = None,
    subgroups: pd.DataFrame | None = None,
    scores: Mapping[str, pd.DataFrame] | None = None,
    sensitivity: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
    excerpt: Excerpt | None = None,
    batches: Mapping[str, Batches] | None = None,
    core_count: int = 1,
) -> None:
    """Write the files listed in docs/report.md. Equal results give identical bytes.

    Parameters
    ----------
    output_directory : Path or str
    result : Result
    sheet, files : DataFrame, optional
        The speaker sheet and the table of input files, from `read_transcripts`.
    provenance : mapping, optional
        Entries for the table of settings; `dataset` is shown as the subtitle.
    subgroups : DataFrame, optional
        From `find_sides`.
    scores : mapping of str to DataFrame, optional
        Scores against the user's labels, keyed as `CAPTIONS` is.
    sensitivity : DataFrame, optional
        From `build_sensitivity_table`.
    notes : sequence of str
        Warnings to show at the top of the page, after those of `result`.
    excerpt : Excerpt, optional
        The turns to embed in the page; by default the first of `result.turns`.
    batches : mapping of str to callable, optional
        By name, the tables that are too large for memory, as functions that yield their rows in
        consecutive frames. They replace the tables of `result`.
    core_count : int
        With more than one, forked processes draw the figures.
    """
    output_directory, scores, provenance = Path(output_directory), scores or {}, provenance or {}
    batches = batches or {}
    from_sheet = build_participant_table(result.turns, speakers=sheet)
    new_columns = from_sheet.columns.difference(result.participants.columns, sort=False)
    participants = result.participants.join(from_sheet[new_columns])
    conversations = build_conversation_table(participants)
    groups = compare_attributes(result, participants)
    speakers = join_sheet_columns(result.speakers, sheet)
    divided = [] if subgroups is None else select_divided_conversations(subgroups, None)
    figure_stems: dict[str, Path] = {}

    def draw_figures(plots: Plots) -> AbstractContextManager[None]:
        figure_stems.update({name: output_directory / "figures" / name for name in plots})
        return run_concurrently(partial(_save_figures, plots, figure_stems), fork=core_count > 1)

    turns = (excerpt or result).turns
    with draw_figures(
        _list_speaker_plots(speakers, sheet, turns, groups.tendencies, subgroups, divided)
    ):
        candidates = {
            "speakers": speakers,
            **result.agenda.tables,
            "participants": participants,
            "conversations": conversations,
            "coefficients": _concatenate_coefficients(result),
            "groups": groups.tendencies,
            "group_differences": groups.differences,
            "files": files,
            "agreement": result.agreement,
            "subgroups": subgroups,
            "sensitivity": sensitivity,
            **{f"scores_{name}": table for name, table in scores.items()},
            **{name: getattr(result, name) for name in RESULT_TABLES if name not in batches},
        }
    tables = {name: table for name, table in candidates.items() if table is not None}
    recurring = select_recurring_tendencies(
        result.conversation_tendencies, result.speakers, conversations
    )
    with draw_figures(_list_derived_plots(result, tables, recurring)):
        _write_tables(output_directory, tables, batches)
        excerpt = excerpt or Excerpt(
            result.turns, result.segments, result.agreement, tables["segment_issues"]
        )
        compile_templates("study")

    write_page(
        output_directory / "report.html",
        "study.html",
        directory=output_directory,
        result=result,
        dataset=provenance.get("dataset"),
        verdict=result.verdict.removesuffix(" ".join(result.warnings)),
        warnings=[*result.warnings, *notes],
        tables={**tables, **batches},
        figures=figure_stems,
        groups=groups,
        excerpt=excerpt,
        recurring_tendencies=recurring,
        divisions={} if subgroups is None else collect_divisions(subgroups, excerpt),
        subgroup_conversations=divided,
        scores=[(name, table, CAPTIONS.get(name, "")) for name, table in scores.items()],
        robustness=None if sensitivity is None else format_sensitivity_verdict(sensitivity),
        methods=describe_methods(result, provenance),
    )


def _concatenate_coefficients(result: Result) -> pd.DataFrame | None:
    tables = {
        (name, regression.settings.formula): regression.coefficients
        for name, regression in result.regressions.items()
    }
    keys = ["regression", "formula"]
    return pd.concat(tables, names=keys).reset_index(keys) if tables else None


def _write_tables(
    output_directory: Path, tables: Mapping[str, pd.DataFrame], batches: Mapping[str, Batches]
) -> None:
    for name, iterate_batches in batches.items():
        write_csv_batches(iterate_batches(), output_directory / f"{name}.csv")
        if name in PARQUET_TABLES:
            write_parquet_batches(iterate_batches(), output_directory / f"{name}.parquet")
    for name, table in tables.items():
        write_csv(table, output_directory / f"{name}.csv", bom=name == "issue_sheet")
        if name in PARQUET_TABLES:
            write_parquet(table, output_directory / f"{name}.parquet")
    printed = {"speaker": select_ranking_columns(tables["speakers"]), "group": tables.get("groups")}
    for unit, frame in printed.items():
        if frame is not None:
            caption = f"Each {unit}'s tendency to shift the topic, with 90% intervals in brackets."
            stem = output_directory / "tables" / f"{unit}s"
            write_table(format_for_print(frame, 2), stem, caption, 1)


def _save_figures(plots: Plots, stems: Mapping[str, Path]) -> None:
    for name, plot in plots.items():
        save_figure(plot(), stems[name])


def _list_speaker_plots(
    speakers: pd.DataFrame,
    sheet: pd.DataFrame | None,
    turns: pd.DataFrame,
    groups: pd.DataFrame | None,
    subgroups: pd.DataFrame | None,
    divided_conversations: Sequence[str],
) -> Plots:
    """Return the plots that can be drawn while the issues and the influence are computed."""
    plots: Plots = {
        "tendency": partial(plot_tendencies, speakers, sheet),
        "timelines": partial(plot_conversations, turns),
    }
    if groups is not None:
        arguments = groups, "group", "tendency", TENDENCY_AXIS_LABEL
        plots["groups"] = partial(plot_intervals, *arguments, group="column")
    if subgroups is not None:
        for number, conversation in enumerate(divided_conversations[:SUBGROUP_FIGURE_COUNT], 1):
            plots[f"camps-{number}"] = partial(plot_subgroups, subgroups, conversation)
    return plots


def _list_derived_plots(
    result: Result, tables: Mapping[str, pd.DataFrame], recurring: pd.DataFrame
) -> Plots:
    """Return the plots of issues, coefficients and trends that have something to show."""
    plots: Plots = {}
    if (tables["speaker_issues"]["shifts_to"] >= MIN_LABELLED_SHIFTS).any():
        plots["issues"] = partial(plot_issues, tables)
    for number, regression in enumerate(result.regressions.values(), 1):
        plots[f"coefficients-{number}"] = partial(plot_coefficients, regression.coefficients)
    if "date" in recurring and recurring["date"].nunique() > 1:
        plots["over_time"] = partial(plot_trends, recurring)
    return plots
