import re

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sits.report.formats import (
    format_for_print,
    format_latex_table,
    format_markdown_table,
    write_table,
)
from sits.tables import read_csv

markup_text = st.text("ab1 \n\\`*_[]()<>|$~&#;!%^{}-+=:.é", min_size=1, max_size=12)
quick_settings = settings(max_examples=150, derandomize=True, deadline=None)


@quick_settings
@given(markup_text)
@example("<img src=x> &amp; [a](b) **c** `d` \\| ~~e~~")
def test_markdown_table_round_trips_any_cell(text):
    table = format_markdown_table(pd.DataFrame({text: [text], "n": [1]}))
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(table)
    cells = LexborHTMLParser(html).css("th, td")
    line = " ".join(text.split())
    assert [cell.text() for cell in cells] == [line, "n", line, "1"]
    assert not LexborHTMLParser(html).css("th *, td *")


@quick_settings
@given(markup_text)
@example(r"\input{secret} 5% $x$")
def test_latex_table_escapes_active_characters(text):
    lines = format_latex_table(pd.DataFrame({"name": [text]}), text).splitlines()
    row = lines[lines.index(r"\midrule") + 1].removesuffix(r" \\")
    harmless = r"\\[&%$#_{}]|\\text[a-z]+\{\}|\{[][*]\}"
    assert not set(re.sub(harmless, "", row)) & set("\\&%$#_{}~^[]*<>|")
    assert rf"\caption{{{row}}}" in lines


def test_latex_table_wraps_only_long_columns():
    frame = pd.DataFrame({"name": ["a", "b"], "said": ["Yes.", "word " * 30], "n": [1, 2]})
    assert r"\begin{tabular}{lp{50ex}r}" in format_latex_table(frame, "Turns.").splitlines()


def test_write_table_rounds_all_formats_but_csv(tmp_path):
    frame = pd.DataFrame({"name": ["=A1", "b"], "n": [1200, 3], "p": [0.12345, np.nan]})
    write_table(frame, tmp_path / "table.1", "Some 5%.")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "table.1.csv"), frame, check_dtype=False)
    assert (tmp_path / "table.1.md").read_text().splitlines()[1:4] == [
        "|:---|---:|---:|",
        "| =A1 | 1,200 | 0.123 |",
        "| b | 3 | |",
    ]
    assert r"=A1 & 1,200 & 0.123 \\" in (tmp_path / "table.1.tex").read_text()


def test_format_for_print_merges_interval_columns():
    frame = pd.DataFrame(
        {"auc_roc": [0.5, 0.7], "auc_roc_low": [0.25, np.nan], "auc_roc_high": 1.0}
    )
    assert format_for_print(frame, 2).to_dict("list") == {"AUC-ROC": ["0.50 [0.25, 1.00]", "0.70"]}
