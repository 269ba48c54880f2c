"""Format a table as CSV, Markdown and LaTeX, escaping every cell."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sits.io.atomic import write_text
from sits.tables import write_csv

_HEADINGS = {
    "auc_pr": "AUC-PR",
    "auc_roc": "AUC-ROC",
    "emd_hat": "EMD-hat",
    "emd_extra_mass": "EMD-hat: extra mass",
    "emd_transport": "EMD-hat: transport",
    "df": "df",
    "p_value": "p",
    "std_error": "Standard error",
    "ess": "Effective sample size",
    "mc_error": "Monte Carlo error",
    "p_top": "Chance of being first",
    "rhat": "R-hat",
    "window_diff": "WindowDiff",
}
# Brackets are not escaped, since R Markdown reads \[ as math; a link's destination is.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_<>|$~&#@^]|(?<=\])[({:]")
_WHITESPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # control characters too
_MAX_LATEX_CELL_LENGTH = 50  # characters; a column with a longer cell wraps
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After the \\ that ends a row, [ and * would be read as its options.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
    }
)


def format_cell(value: Any, digits: int = 3) -> str:
    """Return `value` on one line, with floats to `digits` decimals; empty if it is missing."""
    if isinstance(value, str):
        return _WHITESPACE.sub(" ", value).strip()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        return f"{value:z,.{digits}f}"
    return format_cell(str(value))


def format_for_print(frame: pd.DataFrame, digits: int = 3) -> pd.DataFrame:
    """Return `frame` with readable headings, and `x`, `x_low`, `x_high` as `x [low, high]`."""
    frame = frame.copy()
    for name in [name for name in frame if f"{name}_low" in frame and f"{name}_high" in frame]:
        columns = frame[name], frame.pop(f"{name}_low"), frame.pop(f"{name}_high")
        cells = (
            [format_cell(value, digits) for value in row] for row in zip(*columns, strict=True)
        )
        frame[name] = [
            f"{estimate} [{low}, {high}]" if estimate and low else estimate
            for estimate, low, high in cells
        ]
    return frame.rename(
        columns=lambda name: _HEADINGS.get(name, name.replace("_", " ").capitalize())
    )


def select_ranking_columns(speakers: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of `Result.speakers` that a printed ranking shows."""
    intervals = [f"{name}_{end}" for name in ("tendency", "rank") for end in ("low", "high")]
    return speakers[["speaker", "turns", "counted_turns", "shifts", "tendency", "rank", *intervals]]


def get_numeric_mask(frame: pd.DataFrame) -> list[bool]:
    """Return, for each column of `frame`, whether its dtype is numeric."""
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def escape_markdown(text: str) -> str:
    """Escape the Markdown syntax in `text`."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def escape_latex(text: str) -> str:
    """Escape the characters of `text` that are active in LaTeX."""
    return text.translate(_LATEX_ESCAPES)


def format_markdown_table(frame: pd.DataFrame, digits: int = 3) -> str:
    """Return `frame` as a Markdown table, with floats rounded to `digits` decimals."""
    alignments = ["right" if is_numeric else "left" for is_numeric in get_numeric_mask(frame)]
    table = _escape_cells(frame, digits, escape_markdown).to_markdown(
        index=False, disable_numparse=True, colalign=alignments if len(frame) else None
    )
    # Padding to the longest cell would multiply the size of a table that holds sentences.
    header, rule, *rows = re.sub(" {2,}", " ", table).splitlines()
    return "\n".join([header, re.sub("-{4,}", "---", rule), *rows]) + "\n"


def format_latex_table(frame: pd.DataFrame, caption: str, digits: int = 3) -> str:
    """Return `frame` as a LaTeX float with `caption`, scaled down if it exceeds the page."""
    cells = _escape_cells(frame, digits, escape_latex)
    tabular = cells.style.hide(axis="index").to_latex(
        column_format="".join(_get_latex_column_format(column) for _, column in frame.items()),
        hrules=True,
    )
    lines = [
        r"% Needs \usepackage{adjustbox,booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escape_latex(format_cell(caption))}}}",
        r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
        tabular.rstrip(),
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write_table(
    frame: pd.DataFrame,
    stem: Path,
    caption: str,
    digits: int = 3,
    *,
    printed: pd.DataFrame | None = None,
) -> None:
    """Write a table as CSV at full precision, and rounded as Markdown and LaTeX.

    Parameters
    ----------
    frame : DataFrame
    stem : Path
        The path without the suffixes .csv, .md and .tex.
    caption : str
    digits : int
        Decimals in Markdown and LaTeX.
    printed : DataFrame, optional
        Replaces `frame` in Markdown and LaTeX.
    """
    write_csv(frame, stem.with_name(stem.name + ".csv"))
    frame = frame if printed is None else printed
    markdown = f"{format_markdown_table(frame, digits)}\n{escape_markdown(format_cell(caption))}\n"
    write_text(stem.with_name(stem.name + ".md"), markdown)
    write_text(stem.with_name(stem.name + ".tex"), format_latex_table(frame, caption, digits))


def _get_latex_column_format(column: pd.Series) -> str:
    if any(len(format_cell(value)) > _MAX_LATEX_CELL_LENGTH for value in column):
        return f"p{{{_MAX_LATEX_CELL_LENGTH}ex}}"
    return "r" if get_numeric_mask(column.to_frame())[0] else "l"


def _escape_cells(frame: pd.DataFrame, digits: int, escape: Callable[[str], str]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            [escape(format_cell(value, digits)) for value in row]
            for row in frame.itertuples(index=False, name=None)
        ],
        columns=[escape(format_cell(str(name))) for name in frame.columns],
    )
