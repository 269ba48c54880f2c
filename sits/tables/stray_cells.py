"""Removal of isolated cells far from a worksheet's table.

The workbook parser allocates the whole bounding rectangle, which one such cell makes enormous.
"""

import io
import re
import zipfile
from collections import Counter
from itertools import pairwise

_CELL_REFERENCE = re.compile(
    rb'<(?:\w+:)?c\b[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,7})"[^<>]{0,200}(?<!/)>'
)
_CELL_END = re.compile(rb"</(?:\w+:)?c>")
_DIMENSION = re.compile(rb"<(?:\w+:)?dimension\b[^<>]{0,100}/>")
_MAX_GAP = 200  # empty rows or columns inside a table
_MAX_STRAY_CELLS = 100
_MAX_DENSE_AREA = 1_000_000  # cells; a smaller rectangle is parsed as it is


def _convert_column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _find_last_index(counts: Counter[int]) -> int:
    """Return the last row or column before a wide gap that only a few cells lie beyond."""
    indices, remaining = sorted(counts), counts.total()
    for index, following in pairwise(indices):
        remaining -= counts[index]
        if following - index > _MAX_GAP and remaining <= min(_MAX_STRAY_CELLS, counts.total() / 2):
            return index
    return indices[-1]


def _remove_from_sheet(xml: bytes) -> tuple[bytes, list[tuple[int, str]]]:
    rows: Counter[int] = Counter()
    letters: Counter[bytes] = Counter()
    for match in _CELL_REFERENCE.finditer(xml):
        rows[int(match[2])] += 1
        letters[match[1]] += 1
    numbers = {key: _convert_column(key) for key in letters}
    if not rows or max(rows) * max(numbers.values()) <= _MAX_DENSE_AREA:
        return xml, []
    last_row = _find_last_index(rows)
    last_column = _find_last_index(Counter({numbers[key]: count for key, count in letters.items()}))
    parts, strays, offset = [], [], 0
    for match in _CELL_REFERENCE.finditer(xml):
        is_stray = int(match[2]) > last_row or numbers[match[1]] > last_column
        if is_stray and match.start() >= offset and (end := _CELL_END.search(xml, match.end())):
            parts.append(xml[offset : match.start()])
            offset = end.end()
            strays.append((int(match[2]), f"cell {(match[1] + match[2]).decode()}"))
    return _DIMENSION.sub(b"", b"".join([*parts, xml[offset:]]), count=1), strays


def remove_stray_cells(data: bytes) -> tuple[bytes, list[tuple[int, str]]]:
    """Return the .xlsx file `data` without stray cells, and (row, description) of each."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [
            name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)
        ]
        sheets = {
            name: result for name in names if (result := _remove_from_sheet(archive.read(name)))[1]
        }
        if not sheets:
            return data, []
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, sheets[name][0] if name in sheets else archive.read(name))
    return buffer.getvalue(), [stray for _, strays in sheets.values() for stray in strays]
