"""Rich Text Format as plain text.

RTF libraries return tracked deletions, hidden text and footnotes as ordinary text.
"""

import codecs
import re
from dataclasses import dataclass, replace
from pathlib import Path

from sits.core.errors import InputError
from sits.transcripts.formats.documents import DocumentBuilder, format_table_row
from sits.transcripts.transcript import Document, Reason

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<value>-?\d{1,10})? ?|\\'(?P<hex>[\da-fA-F]{2})"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_MAX_DEPTH = 1000
_IGNORED_DESTINATION = re.compile(
    r"fonttbl|colortbl|stylesheet|info|pict|object|fldinst|(?:header|footer)[lrf]?|listtext|pntext"
    r"|nonesttables|shprslt|sp|tc|xe"
)
_CHARACTERS = {
    **{"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "emspace": " "},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "enspace": " "},
    **{"~": " ", "_": "-", "\\": "\\", "{": "{", "}": "}", "nestcell": " "},
}
# Windows code pages by the value of \fcharset.
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}


@dataclass(slots=True)
class _Group:
    """The formatting state, which a closing brace restores."""

    is_ignored: bool = False
    is_note: bool = False
    is_deleted: bool = False
    is_hidden: bool = False
    in_table: bool = False
    font: int = 0
    fallback_length: int = 1  # characters that follow \u for readers without Unicode


class _Parser:
    def __init__(self) -> None:
        self.builder = DocumentBuilder()
        self.groups = [_Group()]
        self._parts: list[str] = []
        self._cells: list[list[str]] = []
        self._omitted: dict[Reason, list[str]] = {Reason.HIDDEN: [], Reason.NOTE: []}
        self._pending_bytes = bytearray()
        self._skip_count = 0
        self._default_code_page = 1252
        self._font_code_pages: dict[int, int] = {}
        self._is_optional = False  # after \*, an unknown destination is ignored

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.is_ignored:
            return
        if group.is_note or group.is_deleted or group.is_hidden:
            self._omitted[Reason.NOTE if group.is_note else Reason.HIDDEN].append(text)
        else:
            self._parts.append(text)

    def _flush_bytes(self) -> None:
        code_page = self._font_code_pages.get(self.groups[-1].font, self._default_code_page)
        try:
            encoding = codecs.lookup(f"cp{code_page}").name
        except LookupError:
            encoding = "cp1252"
        self._write(self._pending_bytes.decode(encoding, "replace"))
        self._pending_bytes.clear()

    @staticmethod
    def _pop_text(parts: list[str]) -> str:
        """Join and clear `parts`. `\\u` writes UTF-16 code units, so surrogates are paired here."""
        text = "".join(parts).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        parts.clear()
        return text

    def end_line(self) -> None:
        for reason, parts in self._omitted.items():
            self.builder.omit(self._pop_text(parts), reason)
        text = self._pop_text(self._parts)
        self.builder.add_line(format_table_row(self._cells) + text if self._cells else text)
        self._cells = []

    def _apply_word(self, word: str, value: int) -> None:
        group = self.groups[-1]
        is_visible = not (group.is_ignored or group.is_note or group.is_deleted or group.is_hidden)
        is_optional, self._is_optional = self._is_optional, False
        match word:
            case "footnote" | "annotation" | "shptxt":
                group.is_note = True
            case _ if (is_optional and word != "shpinst") or _IGNORED_DESTINATION.fullmatch(word):
                group.is_ignored = True
            case "par" | "sect" | "page" if group.in_table or not is_visible:
                self._write("\n")
            case "par" | "sect" | "page" | "row" if is_visible:
                self.end_line()
            case "cell" if is_visible:
                self._cells.append([self._pop_text(self._parts)])
            case "intbl" | "pard":
                group.in_table = word == "intbl"
            case "plain":
                group.is_deleted = group.is_hidden = False
            case "deleted":
                group.is_deleted = bool(value)
            case "v":
                group.is_hidden = bool(value)
            case "u":
                self._write(chr(value % 2**16))
                self._skip_count = group.fallback_length
            case "uc":
                group.fallback_length = max(value, 0)
            case "f":
                group.font = value
            case "fcharset" if value in _CODE_PAGES:
                self._font_code_pages[group.font] = _CODE_PAGES[value]
            case "ansicpg":
                self._default_code_page = value
            case _ if word in _CHARACTERS:
                self._write(_CHARACTERS[word])

    def feed(self, token: re.Match[str]) -> None:
        if token["hex"] and self._skip_count:
            self._skip_count -= 1
            return
        if token["hex"]:
            self._pending_bytes.append(int(token["hex"], 16))
            return
        text = token["text"] or ""
        text, self._skip_count = text[self._skip_count :], 0
        if self._pending_bytes:
            # The second byte of a double-byte character may be written as ASCII.
            if text.isascii():
                self._pending_bytes += text.encode()
                text = ""
            self._flush_bytes()
        if token["word"]:
            self._apply_word(token["word"], int(token["value"] or 1))
        elif token["brace"] == "{":
            self.groups.append(replace(self.groups[-1]))
        elif token["brace"]:
            self.groups.pop()
        elif token["symbol"] == "*":
            self._is_optional = True
        elif token["symbol"] in ("\n", "\r"):
            self._apply_word("par", 1)
        else:
            self._write(text or _CHARACTERS.get(token["symbol"], ""))


def extract_rtf(path: Path, source: str) -> Document:
    """Extract the text of the RTF `source`, with tracked changes accepted.

    Raises
    ------
    InputError
        If its groups are not closed. The message names `path`.
    """
    parser = _Parser()
    for token in _TOKEN.finditer(source):
        parser.feed(token)
        if not 1 < len(parser.groups) < _MAX_DEPTH:
            break
    if len(parser.groups) != 1:
        raise InputError(
            f"{path}: not a readable RTF file; it may be truncated. Save or download it again."
        )
    parser.end_line()
    return parser.builder.build_document()
