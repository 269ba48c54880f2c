"""Word, OpenDocument and Markdown files as plain text, a line per paragraph or table row."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sits.io.text import check_archive, normalize_text, translate_parser_errors
from sits.io.xml import parse_xml
from sits.transcripts.formats.layouts import INLINE, match_label
from sits.transcripts.labels import classify_label
from sits.transcripts.transcript import Document, Reason

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_BOLD_START = re.compile(r"\*\*([^*\n]{1,100}[^*:\s])\*\*(?= +[^\s:*\d])")
_LINK = re.compile(r"(!?)\[([^\[\]]{0,200})\]\((?:https?:|data:|#|\w+/)[^()\s]*\)")
_MARKS = re.compile(
    r"\*{1,3}|(?<!\w)__|__(?!\w)|`|^ {0,3}(?:#{1,6} |> ?)|\\(?=\W|_)|<br ?/?>|\[\^\w{1,20}\]"
)
_COMMENT_DELIMITER = re.compile(r"(<!--|-->)")
_STRUCK_OUT = re.compile(r"~~[^~]{1,2000}~~")
_FRONT_MATTER = re.compile(r"---\r?\n(?:[a-z_-]+:.*\n)(?:(?:[a-z_-]+:|[ \t-]).*\n){0,100}?---")


class DocumentBuilder:
    """Collects the lines of a `Document`, and omitted text at the current line number."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._document = Document("")

    def add_line(self, text: str, is_heading: bool = False) -> None:
        """Append `text`, which may contain line breaks."""
        if is_heading:
            self._document.headings.add(len(self._lines) + 1)
        self._lines += normalize_text(text).replace("\r", "\n").split("\n")

    def omit(self, text: str, reason: Reason) -> None:
        """Record `text` as left out of the next line."""
        if text := " ".join(normalize_text(text).split()):
            self._document.left_out.append((len(self._lines) + 1, text, reason))

    def build_document(self) -> Document:
        """Return the document with all lines added so far."""
        self._document.text = "\n".join(self._lines)
        return self._document


def format_table_row(cells: list[list[str]]) -> str:
    """Join the paragraphs of `cells` into one tab-separated line; a single cell is only a frame."""
    if len(cells) == 1:
        return "\n".join(cells[0])
    return "\t".join(" ".join(" ".join(cell).split()) for cell in cells)


def _find_nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the descendants with one of `tags` that are not nested in another such descendant."""
    for child in parent:
        if child.tag in tags:
            yield child
        else:
            yield from _find_nearest(child, *tags)


class _OfficeExtractor:
    """The traversal that Word and OpenDocument share: paragraphs, table rows and text boxes."""

    paragraph_tags: tuple[str, ...]
    row_tag: str
    cell_tag: str
    box_tag: str

    def __init__(self) -> None:
        self.builder = DocumentBuilder()

    def get_text(self, paragraph: Any) -> str:
        raise NotImplementedError

    def is_heading(self, paragraph: Any) -> bool:
        raise NotImplementedError

    def iterate_lines(self, parent: Any, reads_all_boxes: bool) -> Iterator[tuple[str, bool]]:
        for element in _find_nearest(parent, *self.paragraph_tags, self.row_tag):
            if element.tag == self.row_tag:
                cells = [
                    [text for text, _ in self.iterate_lines(cell, reads_all_boxes)]
                    for cell in _find_nearest(element, self.cell_tag)
                ]
                yield format_table_row(cells), False
                continue
            boxes = list(_find_nearest(element, self.box_tag))
            yield self.get_text(element), self.is_heading(element)
            for box in boxes:
                lines = list(self.iterate_lines(box, reads_all_boxes))
                match = match_label(lines[0][0], INLINE) if lines else None
                if reads_all_boxes or (match and classify_label(match.label) != "speech"):
                    yield from lines
                else:
                    self.builder.omit(" ".join(text for text, _ in lines), Reason.NOTE)

    def extract_document(self, body: Any) -> Document:
        boxed = sum(len(t) for box in _find_nearest(body, self.box_tag) for t in box.itertext())
        reads_all_boxes = boxed > sum(map(len, body.itertext())) / 2
        for text, is_heading in self.iterate_lines(body, reads_all_boxes):
            self.builder.add_line(text, is_heading)
        return self.builder.build_document()


class _DocxExtractor(_OfficeExtractor):
    paragraph_tags = (f"{_WORD}p",)
    row_tag, cell_tag, box_tag = f"{_WORD}tr", f"{_WORD}tc", f"{_WORD}txbxContent"

    def __init__(self, styles: Any, notes: dict[tuple[str, str], str]) -> None:
        super().__init__()
        self._notes = notes
        self._hidden_styles, self._heading_styles = set(), set()
        for style in styles.iter(f"{_WORD}style"):
            style_id = style.get(f"{_WORD}styleId")
            if self._get_flag(style, "vanish"):
                self._hidden_styles.add(style_id)
            if re.match("heading|title|subtitle", self._get_value(style, "name"), re.IGNORECASE):
                self._heading_styles.add(style_id)

    @staticmethod
    def _get_value(element: Any, *path: str) -> str:
        child = element.find("/".join(_WORD + tag for tag in path))
        return "" if child is None else child.get(f"{_WORD}val", "true")

    def _get_flag(self, element: Any, name: str) -> bool | None:
        value = self._get_value(element, "rPr", name)
        return value not in ("0", "false", "off") if value else None

    def is_heading(self, paragraph: Any) -> bool:
        return self._get_value(paragraph, "pPr", "pStyle") in self._heading_styles

    def get_text(self, paragraph: Any) -> str:
        # python-docx's paragraph text misses tracked insertions and content controls.
        style, parts = self._get_value(paragraph, "pPr", "pStyle"), []
        for run in _find_nearest(paragraph, f"{_WORD}r"):
            is_hidden = self._get_flag(run, "vanish")
            if is_hidden is None:
                is_hidden = bool(
                    {style, self._get_value(run, "rPr", "rStyle")} & self._hidden_styles
                )
            is_deleted = (
                next(run.iterancestors(f"{_WORD}del", f"{_WORD}moveFrom"), None) is not None
            )
            if is_hidden or is_deleted:
                self.builder.omit(run.text or run.findtext(f"{_WORD}delText", ""), Reason.HIDDEN)
            else:
                parts.append(run.text)
            for child in run:
                self.builder.omit(
                    self._notes.get((child.tag, child.get(f"{_WORD}id")), ""), Reason.NOTE
                )
        return "".join(parts)


def extract_docx(path: Path, data: bytes) -> Document:
    """Extract the body of the Word file `data`, with tracked changes accepted."""
    import docx
    from lxml import etree

    check_archive(path, data)
    with translate_parser_errors(path, "Word file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        notes = {
            (f"{_WORD}{kind}Reference", note.get(f"{_WORD}id")): "".join(note.itertext(f"{_WORD}t"))
            for kind in ("footnote", "endnote", "comment")
            if f"word/{kind}s.xml" in archive.namelist()
            for note in parse_xml(archive.read(f"word/{kind}s.xml"))
        }
        document = docx.Document(io.BytesIO(data))
        # A fallback repeats its text box for older programs.
        etree.strip_elements(document.element, "{*}Fallback", with_tail=False)
        extractor = _DocxExtractor(document.styles.element, notes)
        return extractor.extract_document(document.element.body)


class _OdtExtractor(_OfficeExtractor):
    paragraph_tags = (f"{_ODF}p", f"{_ODF}h")
    row_tag = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}table-row"
    cell_tag = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}table-cell"
    box_tag = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}text-box"

    def __init__(self, root: Any) -> None:
        super().__init__()
        self._hidden_styles = {
            properties.getparent().get("{urn:oasis:names:tc:opendocument:xmlns:style:1.0}name", "")
            for properties in root.iter("{*}text-properties")
            if properties.get(f"{_ODF}display") == "none"
        }

    def is_heading(self, paragraph: Any) -> bool:
        return bool(paragraph.tag == f"{_ODF}h")

    def get_text(self, paragraph: Any) -> str:
        name = str(paragraph.tag).rpartition("}")[2]
        is_hidden = (
            name == "hidden-text" or paragraph.get(f"{_ODF}style-name") in self._hidden_styles
        )
        if is_hidden or name in ("note", "annotation"):
            self.builder.omit(
                " ".join(paragraph.itertext()), Reason.HIDDEN if is_hidden else Reason.NOTE
            )
            return ""
        if name in ("s", "tab", "line-break", "frame"):
            return {"tab": "\t", "line-break": "\n"}.get(name, " ")
        children = (self.get_text(child) + (child.tail or "") for child in paragraph)
        return (paragraph.text or "") + "".join(children)


def extract_odt(path: Path, data: bytes) -> Document:
    """Extract the body of the OpenDocument text `data`, with tracked changes accepted."""
    check_archive(path, data)
    with (
        translate_parser_errors(path, "OpenDocument file"),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        root = parse_xml(archive.read("content.xml"))
        extractor = _OdtExtractor(root)
        for changes in list(root.iter(f"{_ODF}tracked-changes")):
            for paragraph in changes.iter(f"{_ODF}p"):
                extractor.builder.omit("".join(paragraph.itertext()), Reason.HIDDEN)
            changes.clear()
        return extractor.extract_document(root)


def extract_markdown(source: str) -> Document:
    """Return the lines of `source` without markup. A bold label without a colon gets a tab."""
    builder = DocumentBuilder()
    lines = source.replace("\r\n", "\n").split("\n")
    front_matter = _FRONT_MATTER.match(source[:10_000])
    body_start = front_matter[0].count("\n") + 1 if front_matter else 0
    last_comment_end = max((i for i, line in enumerate(lines) if "-->" in line), default=-1)
    in_comment = False
    for index, raw_line in enumerate(lines):
        if index < body_start or re.match(r"\[(?:\^\w+|//|comment)\]:", raw_line):
            builder.omit(raw_line, Reason.PREAMBLE if index < body_start else Reason.NOTE)
            builder.add_line("")
            continue
        visible = []
        for part in _COMMENT_DELIMITER.split(raw_line):
            if part == ("-->" if in_comment else "<!--") and index <= last_comment_end:
                in_comment = not in_comment
            elif in_comment:
                builder.omit(part, Reason.NOTE)
            else:
                visible.append(part)
        line = "".join(visible)
        builder.omit(" ".join(_STRUCK_OUT.findall(line)), Reason.HIDDEN)
        line = _LINK.sub(
            lambda link: "" if link[1] else link[2], _STRUCK_OUT.sub("", line)
        ).lstrip()
        is_underlined = index + 1 < len(lines) and re.fullmatch(r"={3,}|-{3,}", lines[index + 1])
        is_heading = re.match(r"#{1,6} ", line) or (is_underlined and line[-1:].isalnum())
        if bold := _BOLD_START.match(line):
            line = f"{bold[1]}\t{line[bold.end() :]}"
        if line.startswith("|"):
            line = "\t".join(line.strip().strip("|").split("|")) if line.strip("|:- \r") else ""
        builder.add_line(_MARKS.sub("", line), bool(is_heading))
    return builder.build_document()
