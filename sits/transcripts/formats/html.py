"""Saved web pages, as the lines that a browser would show."""

import re

from selectolax.lexbor import LexborHTMLParser

from sits.transcripts.formats.documents import DocumentBuilder
from sits.transcripts.transcript import Document, Reason

_OPENING = re.compile(
    r"\s*(?:<\?xml[^>]{0,200}>\s*)?<(?:!doctype html|!--|(?:html|head|body|meta|title|div|span"
    r"|p|h[1-6]|table|article|section|main|pre|b|strong|br|font|ul|dl)[\s>/])",
    flags=re.IGNORECASE,
)
_CODE_SELECTOR = "script, style, noscript, template, svg, iframe"
_NAVIGATION_SELECTOR = (
    "nav, aside, footer, button, select, [role=navigation], [role=contentinfo], #footer, .footer,"
    " #sidebar, div.sidebar, #comments"
)
_HIDDEN_SELECTOR = 'del, [hidden], [style*="display:none"], [style*="display: none"]'
_BLOCK_SELECTOR = (
    "p, div, br, hr, li, dt, dd, tr, h1, h2, h3, h4, h5, h6, blockquote, pre, section, article"
)
# Private-use characters, which survive the folding of white space.
_LINE, _CELL, _SPACE, _HEADING, _LINK_START, _LINK_END = map(chr, range(0xE000, 0xE006))
_MARKS = re.compile(f"[{_HEADING}{_LINK_START}{_LINK_END}]")
_LINK = re.compile(f"{_LINK_START}[^{_LINK_START}{_LINK_END}]*{_LINK_END}")


def is_html(text: str) -> bool:
    """Return whether `text` looks like HTML, whatever the file's suffix."""
    return bool(_OPENING.match(text[:2000])) or text[:5000].lower().count("</p>") > 1


def extract_html(page: str) -> Document:
    """Return the text of `page`: a line per paragraph or table row, with tabs between cells."""
    tree = LexborHTMLParser(page)
    builder = DocumentBuilder()
    for node in reversed(tree.css(_CODE_SELECTOR)):
        node.decompose()
    total_length = len(tree.body.text()) if tree.body else 0
    for selector, reason in (
        (_HIDDEN_SELECTOR, Reason.HIDDEN),
        (_NAVIGATION_SELECTOR, Reason.PAGE_LAYOUT),
    ):
        for node in reversed(tree.css(selector)):
            text = node.text(separator=" ")
            # A collapsed element that holds most of the page is the transcript itself.
            if node.tag not in ("html", "body") and (
                reason != Reason.HIDDEN or len(text) < total_length / 2
            ):
                builder.omit(text, reason)
                node.decompose()
    for node in reversed(tree.css("pre")):
        text = node.text().expandtabs().replace(" ", _SPACE).replace("\n", _LINE)
        node.replace_with(_LINE + text + _LINE)
    for node in tree.css("a[href]"):
        node.insert_before(_LINK_START)
        node.insert_after(_LINK_END)
    in_cells: set[int] = set()
    turn_row_count = 0
    for row in tree.css("tr"):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        for cell in cells[1:]:
            cell.insert_before(_CELL)
        # Rows whose first cell is short hold a speaker and a turn, and not the page's layout.
        if len(cells) > 1 and 0 < len(cells[0].text(strip=True)) < 60:
            turn_row_count += 1
            inner = [node for cell in cells for node in cell.css(_BLOCK_SELECTOR)]
            in_cells.update(node.mem_id for node in inner if len(inner) < 30)
    for node in tree.css(_BLOCK_SELECTOR):
        separator = " " if turn_row_count > 2 and node.mem_id in in_cells else _LINE
        node.insert_before(separator + _HEADING * bool(re.fullmatch(r"h\d", node.tag or "")))
        node.insert_after(separator)
    text = " ".join(tree.body.text().split()) if tree.body else ""
    for line in text.split(_LINE):
        visible = _MARKS.sub("", line).strip().replace(_CELL, "\t").replace(_SPACE, " ")
        is_menu = _LINK_START in line and not any(map(str.isalnum, _LINK.sub("", line)))
        if visible.strip():
            builder.add_line(visible, is_menu or _HEADING in line)
    return builder.build_document()
