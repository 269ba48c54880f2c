"""HTML representations for Jupyter. They hold no script, and every value is escaped."""

from collections.abc import Sequence

import pandas as pd

from sits.analysis.result import Result
from sits.report.formats import format_for_print, select_ranking_columns
from sits.report.page import render_fragment

MAX_ROWS = 20


def format_table_html(frame: pd.DataFrame, notes: Sequence[str] = (), summary: str = "") -> str:
    """Return the first `MAX_ROWS` rows of `frame` as HTML, between `summary` and `notes`."""
    if len(frame) > MAX_ROWS:
        notes = [f"The first {MAX_ROWS} of {len(frame):,} rows.", *notes]
    table = format_for_print(frame.head(MAX_ROWS), 2)
    return render_fragment("notebook.html", summary=summary, table=table, notes=notes)


def format_result_html(result: Result) -> str:
    """Return the verdict and the ranking of speakers of `result` as HTML."""
    notes = [
        "Brackets hold 90% intervals. Further tables: turns, segments, influence, diagnostics."
        " Figures: plot_tendencies(), plot_timelines(), plot_issues(), plot_influence(name)."
    ]
    return format_table_html(select_ranking_columns(result.speakers), notes, result.verdict)
