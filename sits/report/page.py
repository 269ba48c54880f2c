"""Render the HTML templates. Every value is escaped, and a page is self-contained."""

import base64
import math
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from sits.core.formatting import format_count
from sits.io.atomic import write_atomically
from sits.report.formats import format_cell, format_for_print, get_numeric_mask

CARDS_PER_PAGE = 6
MAX_TABLE_ROWS = 5000
_MEDIA_TYPES = {".png": "image/png", ".pdf": "application/pdf", ".tex": "application/x-tex"}


def encode_data_uri(path: Path) -> str:
    """Return the PNG, PDF or LaTeX file at `path` as a data URI."""
    content = base64.b64encode(path.read_bytes()).decode()
    return f"data:{_MEDIA_TYPES[path.suffix]};base64,{content}"


def compute_axis_limit(shares: pd.Series) -> float:
    """Return the largest of `shares` rounded up to a tenth, and at least 0.1."""
    return max(math.ceil(10 * shares.max()), 1) / 10 if shares.count() else 1.0


def format_percent(share: float) -> str:
    """Return `share` as a whole percentage, or an empty string if it is missing."""
    return "" if pd.isna(share) else f"{share:z.0%}"


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sits.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "axis_limit": compute_axis_limit,
        "cell": format_cell,
        "counted": format_count,
        "data_uri": encode_data_uri,
        "numeric_columns": get_numeric_mask,
        "percent": format_percent,
        "readable": format_for_print,
    }
    environment.globals |= {"CARDS_PER_PAGE": CARDS_PER_PAGE, "MAX_TABLE_ROWS": MAX_TABLE_ROWS}
    environment.tests["interval"] = re.compile(r"[-+\d.,]+ \[[-+\d., ]+\]").fullmatch
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def compile_templates(prefix: str) -> None:
    """Compile the templates whose names start with `prefix` now, not when they are rendered."""
    environment = _get_environment()
    for name in environment.list_templates(filter_func=lambda name: name.startswith(prefix)):
        environment.get_template(name)


def render_fragment(template: str, **values: Any) -> str:
    """Render `template`, a file in sits/report/templates, with `values`."""
    return _get_environment().get_template(template).render(values)


def write_page(path: Path, template: str, **values: Any) -> None:
    """Render `template`, a file in sits/report/templates, with `values` and write it to `path`."""
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as page,
    ):
        page.writelines(_get_environment().get_template(template).generate(values))
