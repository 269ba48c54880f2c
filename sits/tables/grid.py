"""Input tables: CSV, TSV and workbooks, with any delimiter and with title rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, islice
from pathlib import Path
from typing import Any

import pandas as pd

from sits.core.errors import InputError
from sits.io.text import (
    MAX_BYTES,
    check_archive,
    decode_text,
    get_suffix,
    normalize_text,
    read_bytes,
    translate_parser_errors,
)
from sits.tables.escaped_csv import unescape_formula
from sits.tables.stray_cells import remove_stray_cells

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
DELIMITERS = ",\t;|"
MAX_HEADER_ROWS = 30  # rows searched for the header
MAX_CELLS = 20_000_000
Row = tuple[int, list[str]]  # first line number, cells


@lru_cache(maxsize=4096)
def normalize_column_name(name: str) -> str:
    """Return `name` in snake case: `Reply-To`, `replyTo` and `reply to` give `reply_to`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").casefold()


def check_cell_count(path: Path, cell_count: int) -> None:
    """Raise `InputError` if `cell_count` exceeds `MAX_CELLS`."""
    if cell_count > MAX_CELLS:
        raise InputError(f"{path}: more than {MAX_CELLS:,} cells. Split the file, or drop columns.")


@dataclass
class Grid:
    """The non-empty rows of a delimited file or of one worksheet."""

    path: Path
    rows: list[Row]
    sheet: str = ""
    stray_cells: list[tuple[int, str]] = field(default_factory=list)  # row, description

    def find_header_index(self, expected: Collection[str] = ()) -> int:
        """Return the index of the first multi-cell row with the most `expected` column names."""
        first_rows = [cells for _, cells in self.rows[:MAX_HEADER_ROWS]]
        filled_counts = [sum(map(bool, cells)) for cells in first_rows]
        candidates = [
            row
            for row in range(len(first_rows))
            if filled_counts[row] >= min(2, max(filled_counts))
        ]
        return max(candidates, key=lambda row: _count_expected(first_rows[row], expected))

    def to_frame(self, expected: Collection[str] = ()) -> pd.DataFrame:
        """Return the rows below the header as strings, indexed by line number."""
        header_index = self.find_header_index(expected)
        header = self.rows[header_index][1]
        width = len(header)
        body = [row for row in self.rows[header_index + 1 :] if row[1] != header]
        first_cells = {cells[0] for _, cells in body if len(cells) == width + 1}
        if body and len(first_cells) == len(body) and all(c[:1].isdigit() for c in first_cells):
            header, width = ["", *header], width + 1  # R gives its row names no heading
        for line, cells in body:
            if any(cells[width:]):
                raise InputError(
                    f"{self.path}, line {line}: {len(cells)} cells under {width} headings. "
                    "Put text that holds the separator in double quotes."
                )
        name_counts: Counter[str] = Counter()
        names = []
        for name in header:
            names.append(f"{name}.{name_counts[name]}" if name_counts[name] else name)
            name_counts[name] += 1
        check_cell_count(self.path, width * len(body))
        rows = [cells[:width] + [""] * (width - len(cells)) for _, cells in body]
        # A stray cell far to the right leaves thousands of columns with no heading and no value.
        is_used = [any(column) for column in zip(header, *rows, strict=True)]
        return pd.DataFrame(
            [list(compress(cells, is_used)) for cells in rows],
            columns=list(compress(names, is_used)),
            index=pd.Index([line for line, _ in body], dtype=int),
            dtype=str,
        )


def _count_expected(cells: list[str], expected: Collection[str]) -> int:
    return len(
        {
            key
            for cell in cells
            if len(cell) < 200 and (key := normalize_column_name(cell)) in expected
        }
    )


def _strip_cells(cells: list[str]) -> list[str]:
    return [unescape_formula(cell.strip()) for cell in cells]


def _detect_delimiter(text: str, expected: Collection[str]) -> str:
    """Return the delimiter that yields the most `expected` names, then the most equal widths.

    `csv.Sniffer` fails on a file with a title row.
    """
    first_rows = [
        line[:10_000] for line in islice(io.StringIO(text, newline=None), MAX_HEADER_ROWS)
    ]

    def score_delimiter(delimiter: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=delimiter), []) for line in first_rows]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        names = max((_count_expected(cells, expected) for cells in rows if cells[1:]), default=0)
        return names, max(widths.values(), default=0)

    return max(DELIMITERS, key=score_delimiter)


def _split_rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    csv.field_size_limit(MAX_BYTES)
    if delimiter == "\t" and len({line.count("\t") for line in lines if line.strip()}) == 1:
        # Such files often have no quoting, and a lone quotation mark would swallow the next rows.
        for line_number, line in enumerate(lines, 1):
            yield line_number, [_unquote(cell) for cell in line.rstrip("\n").split("\t")]
        return
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    line_number = 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line_number}: a quotation mark is not closed, or the file is "
            "truncated. "
            "Fix that row, or save the table again from a spreadsheet."
        ) from error


def _unquote(cell: str) -> str:
    is_quoted = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    )
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def parse_text_grid(path: Path, text: str, expected: Collection[str] = ()) -> Grid:
    """Parse delimited text.

    Parameters
    ----------
    path : Path
        Used in error messages only.
    text : str
    expected : collection of str
        Normalized column names, which identify the delimiter.

    Returns
    -------
    Grid
    """
    rows = list(_split_rows(path, text, _detect_delimiter(text, expected)))
    widths = [len(cells) for _, cells in rows[-3:]]
    if len(widths) == 3 and widths[0] == widths[1] > widths[2] and text[-1] not in "\r\n":
        raise InputError(
            f"{path}, line {rows[-1][0]}: the last row lacks cells; the file may be truncated. "
            "Copy it again, or complete the row."
        )
    cleaned = ((line, _strip_cells(cells)) for line, cells in rows)
    return Grid(path, [row for row in cleaned if any(row[1]) and row[1][0] != "sep="])


def _format_cell(value: Any) -> str:
    return normalize_text(
        str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )


def read_workbook_grids(path: Path, data: bytes) -> list[Grid]:
    """Return a `Grid` per visible, non-empty worksheet of the workbook `data`."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if get_suffix(path) != ".xls":
        check_archive(path, data)
    grids = []
    with translate_parser_errors(path, "workbook"):
        data, strays = (
            remove_stray_cells(data) if get_suffix(path) in (".xlsx", ".xlsm") else (data, [])
        )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                check_cell_count(path, cells.total_height * cells.total_width)
                values = cells.to_python(skip_empty_area=False)
                rows = enumerate((_strip_cells(list(map(_format_cell, row))) for row in values), 1)
                grids.append(Grid(path, [row for row in rows if any(row[1])], sheet.name))
    grids = [grid for grid in grids if grid.rows]
    for grid in grids[:1]:
        grid.stray_cells = strays
    return grids


def read_table(path: Path | str, required: Collection[str] = ()) -> pd.DataFrame:
    """Read a CSV, TSV or workbook, skipping title rows and empty rows.

    Parameters
    ----------
    path : path
    required : collection of str
        Normalized column names. They match in any case and are renamed to this spelling.

    Returns
    -------
    DataFrame
        Strings ("" where empty), indexed by line number.

    Raises
    ------
    InputError
        If a `required` column is missing or duplicated.
    """
    path = Path(path)
    data = read_bytes(path)
    if get_suffix(path) in WORKBOOK_SUFFIXES:
        grids = read_workbook_grids(path, data)
    else:
        grids = [parse_text_grid(path, decode_text(path, data)[0], required)]
    frames = [
        grid.to_frame(required).rename(
            columns=lambda name: key if (key := normalize_column_name(name)) in required else name
        )
        for grid in grids
        if grid.rows
    ]
    if not frames:
        raise InputError(f"{path}: the table is empty. Give it a row of headings and rows below.")
    frame = max(frames, key=lambda frame: sum(name in frame for name in required))
    for name in required:
        if (count := list(frame).count(name)) != 1:
            raise InputError(
                f"{path}: {count or 'no'} columns named '{name}' among "
                f"{', '.join(frame.columns)[:200]}. Give exactly one column that heading."
            )
    return frame
