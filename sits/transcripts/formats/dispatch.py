"""Selection of the parser for a file, by its suffix and content."""

import re
from pathlib import Path

from sits.core.errors import InputError
from sits.io.text import decode_text, get_suffix
from sits.tables.grid import (
    DELIMITERS,
    MAX_HEADER_ROWS,
    WORKBOOK_SUFFIXES,
    normalize_column_name,
    parse_text_grid,
    read_workbook_grids,
)
from sits.transcripts.formats import documents
from sits.transcripts.formats.chat import is_chat, read_chat
from sits.transcripts.formats.columns import get_expected_names
from sits.transcripts.formats.html import extract_html, is_html
from sits.transcripts.formats.java import read_java
from sits.transcripts.formats.markup import read_xml
from sits.transcripts.formats.pdf import extract_pdf
from sits.transcripts.formats.records import read_json
from sits.transcripts.formats.rtf import extract_rtf
from sits.transcripts.formats.subtitles import has_cues, read_cues
from sits.transcripts.formats.table import read_grids
from sits.transcripts.formats.talkbank import is_talkbank, read_talkbank
from sits.transcripts.formats.text import read_lines
from sits.transcripts.listing import JAVA_SUFFIXES
from sits.transcripts.settings import ReadSettings
from sits.transcripts.transcript import (
    Document,
    NotATranscriptError,
    Transcript,
    UnreadableFileError,
    number_lines,
)

_TABLES = {".csv", ".tsv", ".tab"}
_JSON = {".json", ".jsonl", ".ndjson"}
_HTML = {".html", ".htm", ".xhtml"}
_MARKDOWN = {".md", ".markdown"}
_CUES = {".vtt", ".srt", ".sbv"}
_XML = {".xml", ".eaf", ".tei"}
_DOCUMENTS = {
    ".docx": ("Word", documents.extract_docx),
    ".odt": ("OpenDocument", documents.extract_odt),
    ".pdf": ("PDF", extract_pdf),
}
SUPPORTED_SUFFIXES = {".txt", ".text", ".rtf", ".cha", ".words"}.union(
    _TABLES, _JSON, _HTML, _MARKDOWN, _CUES, _XML, _DOCUMENTS, WORKBOOK_SUFFIXES
)
# Unsupported formats that may hold a transcript, and how to convert them.
CONVERSION_HINTS = {
    **dict.fromkeys((".doc", ".pages", ".wpd"), "save it as .docx or .txt"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "unpack it"),
    **dict.fromkeys(
        (".textgrid", ".trs", ".parquet", ".rds", ".dta", ".sav", ".numbers"),
        "export it as CSV with the columns speaker and text",
    ),
}
_XML_ROOT = re.compile(rb"<(?:ANNOTATION_DOCUMENT|TEI|teiCorpus)[\s>]")


def _has_header(text: str, settings: ReadSettings) -> bool:
    """Return whether `text` starts with the header row of a table, whatever its suffix."""
    speakers, texts = get_expected_names(settings, "speaker"), get_expected_names(settings, "text")
    for _, line in number_lines(text[:20_000])[:MAX_HEADER_ROWS]:
        names = [normalize_column_name(cell) for cell in re.split(f"[{DELIMITERS}]", line)]
        if speakers.intersection(names) and texts.intersection(names) and ":" not in line:
            return all(name.count("_") < 4 for name in names)
    return False


def _read_text(path: Path, document: Document, settings: ReadSettings) -> Transcript:
    text, suffix = document.text, get_suffix(path)
    lines = number_lines(text)
    if is_talkbank(text) or suffix == ".cha":
        return read_talkbank(path, lines)
    if has_cues(lines):
        return read_cues(path, lines, settings)
    if suffix in _TABLES or _has_header(text, settings):
        grid = parse_text_grid(path, text, get_expected_names(settings))
        return read_grids(path, [grid], "table", settings)
    if is_chat(lines):
        return read_chat(lines, settings)
    if suffix in _CUES:
        raise InputError(f"{path}: no timed cues; it may be truncated. Download it again.")
    return read_lines(lines, settings, document.headings)


def _read_document(
    path: Path, container: str, document: Document, settings: ReadSettings
) -> Transcript:
    try:
        transcript = _read_text(path, document, settings)
    except NotATranscriptError as error:
        if document.warnings:
            raise UnreadableFileError("; ".join([str(error), *document.warnings])) from error
        raise
    transcript.format = f"{container}, {transcript.format}" if container else transcript.format
    transcript.left_out += document.left_out
    transcript.warnings += document.warnings
    return transcript


def _read_decoded(path: Path, text: str, settings: ReadSettings) -> Transcript:
    suffix = get_suffix(path)
    text = re.sub(r"(?m)^```\w*(?=\r?$)", "", text)  # copied from a chat with its code fence
    if text.startswith("{\\rtf"):
        return _read_document(path, "RTF", extract_rtf(path, text), settings)
    if re.match(r'\s*(?:\[\s*)?\{\s*"', text[:1000]) or (suffix in _JSON and not is_html(text)):
        return read_json(path, text, settings)
    if suffix in _HTML or (suffix not in _TABLES | _CUES | _MARKDOWN and is_html(text)):
        return _read_document(path, "HTML", extract_html(text), settings)
    if suffix in _MARKDOWN or len(re.findall(r"^\*\*", text[:5000], flags=re.MULTILINE)) > 1:
        return _read_document(path, "Markdown", documents.extract_markdown(text), settings)
    return _read_document(path, "", Document(text), settings)


def parse_file(path: Path, data: bytes, settings: ReadSettings) -> Transcript:
    """Parse one file, keeping its labels and annotations as written.

    Parameters
    ----------
    path : Path
        Its suffix guides the choice of parser. Only the Java SITS's input is read from it.
    data : bytes
        The decompressed content.
    settings : ReadSettings

    Returns
    -------
    Transcript

    Raises
    ------
    NotATranscriptError
        If the file is something else.
    InputError
        If it is a transcript that cannot be parsed.
    """
    suffix = ".pdf" if data.startswith(b"%PDF-") else get_suffix(path)
    if suffix == ".words":
        return read_java(path)
    if suffix in JAVA_SUFFIXES and path.with_suffix(".words").exists():
        raise NotATranscriptError(f"it belongs to {path.with_suffix('.words').name}")
    if suffix == ".zip":
        raise UnreadableFileError("an archive inside an archive is not read. Unpack the outer one")
    if not data.strip():
        raise NotATranscriptError("it is empty")
    if suffix in WORKBOOK_SUFFIXES:
        return read_grids(path, read_workbook_grids(path, data), "workbook", settings)
    if suffix in _DOCUMENTS:
        container, extract_document = _DOCUMENTS[suffix]
        return _read_document(path, container, extract_document(path, data), settings)
    if suffix in _XML or (data.startswith(b"<?xml") and _XML_ROOT.search(data, 0, 2000)):
        return read_xml(path, data)
    text, encoding = decode_text(path, data, settings.encoding)
    transcript = _read_decoded(path, text, settings)
    if not encoding.startswith(("utf", "ascii")):
        transcript.notes.append(f"decoded as {encoding}; if accents look wrong, use --encoding")
    return transcript
