"""The text layer of a PDF, a line per printed line and a form feed before each further page."""

import re
from pathlib import Path
from statistics import median
from typing import Any

from sits.core.errors import InputError
from sits.io.text import MAX_BYTES, translate_parser_errors
from sits.transcripts.formats.documents import DocumentBuilder
from sits.transcripts.transcript import Document, Reason, UnreadableFileError, format_examples

MAX_PAGES = 20_000
_MIN_PAGE_LENGTH = 40  # characters; a scanned page may carry a stamp
_MAX_FOOTNOTE_LINES = 15
_LINE = re.compile(r"[^\r\n\ufffe]+\ufffe?")  # PDFium writes U+FFFE for a hyphen that ends a line
_FOOTNOTE_START = re.compile(r"\s*(?:\d{1,2}[./)]?|[*†]+)(?:\s*$|\s?[^\W\d])")
_COLUMN_START = re.compile(r"(?<=\w) +(?=[^\sa-z])")
_MIN_COLUMN_GAP = 1.5  # line heights
_OCR_HINT = "Run OCR on it, for example with `ocrmypdf --force-ocr`"


def _get_box(text_page: Any, offset: int) -> tuple[float, float, float, float]:
    """Return (left, bottom, right, top) of the character at `offset` in the page's text."""
    import pypdfium2.raw as pdfium

    index = pdfium.FPDFText_GetCharIndexFromTextIndex(text_page, offset)
    return text_page.get_charbox(index, loose=True) if index >= 0 else (0, 0, 0, 0)


def _restore_tab(text_page: Any, line: re.Match[str]) -> str:
    """Return the line with a tab for a wide gap after its first words; PDFium writes one space."""
    text = line[0].replace("\ufffe", "-")
    for space in _COLUMN_START.finditer(text, 0, 40) if text[0].isupper() else ():
        _, bottom, right, top = _get_box(text_page, line.start() + space.start() - 1)
        if (
            0
            < _MIN_COLUMN_GAP * (top - bottom)
            < _get_box(text_page, line.start() + space.end())[0] - right
        ):
            return f"{text[: space.start()]}\t{text[space.end() :]}"
    return text


def _find_footnotes(text_page: Any, lines: list[re.Match[str]]) -> range:
    """Return the indices of the last lines, if they start with a mark and are in smaller type."""

    def measure_height(line: re.Match[str]) -> float:
        offset = line.start() + len(line[0].rstrip().rpartition(" ")[0]) + 1
        _, bottom, _, top = _get_box(text_page, min(offset, line.end() - 1))
        return top - bottom

    first = max(len(lines) - _MAX_FOOTNOTE_LINES, len(lines) // 2, 3)
    starts = [i for i in range(first, len(lines)) if _FOOTNOTE_START.match(lines[i][0])]
    if not starts:
        return range(0)
    threshold = 0.9 * median(map(measure_height, lines[: first : max(1, first // 7)]))
    for start in starts:
        end = start
        while end < len(lines) and 0 < measure_height(lines[end]) < threshold:
            end += 1
        if end > max(start, len(lines) - 3) and any(m[0].count(" ") > 1 for m in lines[start:end]):
            return range(start, end)
    return range(0)


def extract_pdf(path: Path, data: bytes) -> Document:
    """Extract the text of the PDF `data` in the order in which it is stored, without footnotes.

    Raises
    ------
    UnreadableFileError
        If it has no usable text layer, as a scan has not.
    InputError
        If it is corrupt, encrypted, or has more than `MAX_PAGES`. The message names `path`.
    """
    import pypdfium2

    builder = DocumentBuilder()
    scanned_pages, length = [], 0
    with translate_parser_errors(path, "PDF"), pypdfium2.PdfDocument(data) as pdf:
        page_count = len(pdf)
        for page_index in range(page_count):
            if page_count > MAX_PAGES or length > MAX_BYTES:
                raise InputError(
                    f"{path}: more than {MAX_PAGES:,} pages or too much text. Split it."
                )
            page = pdf[page_index]
            text_page = page.get_textpage()
            text = text_page.get_text_range().replace("\f", " ")
            length += len(text)
            images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
            if len(text.strip()) < _MIN_PAGE_LENGTH and next(images, None) is not None:
                scanned_pages.append(page_index + 1)
            lines = list(_LINE.finditer(text))
            footnotes = _find_footnotes(text_page, lines)
            prefix = "\f" * bool(page_index)
            for index, line in enumerate(lines):
                if index in footnotes:
                    builder.omit(line[0].replace("\ufffe", "-"), Reason.NOTE)
                else:
                    builder.add_line(prefix + _restore_tab(text_page, line))
                    prefix = ""
            if prefix:
                builder.add_line(prefix)
            page.close()
    document = builder.build_document()
    sample = "".join(document.text[:100_000].split())
    if len(scanned_pages) == page_count or sum(map(str.isalnum, sample)) <= len(sample) / 4:
        raise UnreadableFileError(f"no usable text layer; it may be a scan. {_OCR_HINT}")
    if scanned_pages:
        document.warnings.append(
            f"{len(scanned_pages)} of {page_count} pages are images without text "
            f"({format_examples(scanned_pages)}). {_OCR_HINT}"
        )
    return document
