"""Parts of a document that are not speech: editorial notes, headings and appendices.

The phrase lists are model-written.
"""

import re
from collections.abc import Collection

from sits.transcripts.prose import ends_sentence
from sits.transcripts.transcript import Line, Reason, Transcript

_MAX_BRACKET_LINES = 15
_CLOSING_BRACKETS = {"(": ")", "[": "]"}
_EVENT = r"(?:meeting|hearing|session|proceedings?|deposition|transcript|interview|recording)"
_ADJOURNMENT = re.compile(
    r"[(\[](?!.*\b(?:clip|video|tape|reading|sidebar|bench|off.the.record)).{0,300}"
    r"(?:\badjourn(?:ed|ment)\b|\bconcluded\b|\bwas submitted\b|\bSchluss\b.{0,20}\d|est levée"
    rf"|\bend of (?:the )?{_EVENT}).*"
    r"|(?:Whereupon|Thereupon),? at \d.*(?:adjourned|concluded|submitted).*"
    rf"|end of (?:the )?{_EVENT}\.?|(?:the )?(?:house|committee|senate|meeting) adjourned"
    r"(?: at \d.{0,20})?\.?|Se levanta la sesión a las .{0,60}|Sluiting:? \d.{0,15}",
    re.IGNORECASE,
)
_SPOKEN_ADJOURNMENT = re.compile(r"(?:^|\b(?:is|are|stands?|now|hereby) )adjourned\.$")
_APPENDIX_HEADING = re.compile(
    r"(?:appendix|appendices|annexe?s?|anexos?|anlagen?|addendum|attachments?|errata(?: sheet)?"
    r"|word index|(?:(?:court )?reporter['’]?s?['’]? )?certificat(?:e|ion))"
    r"(?: (?:[\dIVX]{1,4}|[A-Z])\b.{0,80}| (?:of|zum) .{1,40})?:?"
    r"|.{0,60}\b(?:questions|statements?|materials?|submissions?|responses?|answers)\b.{0,60}"
    r"\b(?:for the (?:hearing )?record|submitted (?:by|to)\b.*)|prepared statements? (?:of|by) .*",
    re.IGNORECASE,
)
_INSERTION = re.compile(
    r"[(\[].{0,400}(?:\bfollows?:|\b(?:statements?|information|letters?|materials?|testimony"
    r"|documents?)\b.{0,200}\bfollows?\.?)\s?[)\]]\.?|(?:PREPARED STATEMENT|Prepared Statement) "
    r"(?:OF|of|BY|by) .*"
)
_OPENING = re.compile(
    r"[(\[]?The [\w -]{3,60} (?:met|(?:re)?convened|resumed)(?:,? pursuant to|,? at \d).*"
    r"|[(\[]?(?:Beginn|Aanvang):? \d.{0,15}|.{0,5}La séance est ouverte à.*|PROCEEDINGS"
)
_RESUMPTION = re.compile(
    r"(?:MORNING|AFTERNOON|EVENING) SESSION|(?:(?:RE)?(?:DIRECT|CROSS).)?EXAMINATION"
)
_CALL_TO_ORDER = re.compile(
    r"\bwill (?:please |now )?come to order|\bI (?:now )?call .{0,40} to order"
    r"|(?:back|re) on the record\b"
)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s?(?:\d{1,6} ?[A-D]?|[ivxIVX]{1,5})$")
_CONNECTORS = frozenset({"of", "and", "the", "for", "on", "in", "to", "from", "with"})
_ABBREVIATION_END = re.compile(r"\b(?:[A-Z]|Mrs?|Ms|Dr)\.$")
_LETTER_SPACED = re.compile(r"(?:[A-Z]\s){4,}[A-Z]")


def _unspace(text: str) -> str:
    """Return `APPENDIX` for `A P P E N D I X`."""
    return "".join(text.split()) if _LETTER_SPACED.fullmatch(text) else text


def is_bracketed(text: str) -> bool:
    """Return whether all of `text` is inside one pair of brackets, which may nest others."""
    text = text.removesuffix(".")
    closing = _CLOSING_BRACKETS.get(text[:1])
    if not closing or not text.endswith(closing):
        return False
    depth = 0
    for bracket in re.finditer(f"[\\{text[0]}\\{closing}]", text):
        depth += -1 if bracket[0] == closing else 1
        if depth == 0:
            return bracket.end() == len(text)
    return False


def is_adjournment(text: str) -> bool:
    """Return whether the line `text` is the record's note that the event ended."""
    if len(text) > 400 or not _ADJOURNMENT.fullmatch(text):
        return False
    return is_bracketed(text) if text[0] in "([" else text[0].isupper()


def is_appendix_heading(text: str) -> bool:
    """Return whether the line `text` is a heading such as `APPENDIX` or `Anlage 2`."""
    if len(text) > 150 or not text[0].isupper() or text.endswith((".", "?", "!", ",")):
        return False
    words = text.split()
    is_title = sum(word[0].islower() for word in words) <= len(words) / 2
    return is_title and bool(_APPENDIX_HEADING.fullmatch(_unspace(text)))


def is_insertion(text: str) -> bool:
    """Return whether the line `text` announces a written document, as `[The letter follows:]`."""
    return text[0] in "([P" and len(text) < 700 and bool(_INSERTION.fullmatch(text))


def is_opening(text: str) -> bool:
    """Return whether the line `text` is the record's note that the event began."""
    return bool(_OPENING.fullmatch(_unspace(text[:200])))


def is_resumption(text: str) -> bool:
    """Return whether the line `text` shows that speech begins again after an adjournment."""
    return is_opening(text) or bool(
        _RESUMPTION.fullmatch(text) or _CALL_TO_ORDER.search(text[:120])
    )


def _is_title_case(text: str) -> bool:
    words = text.split()
    is_short = len(words) <= 8 and len(text) > 5 and text[0].isupper() and text[-1].isalnum()
    return is_short and all(not word[0].islower() or word in _CONNECTORS for word in words)


def join_bracketed_lines(lines: list[Line]) -> list[Line]:
    """Join each bracketed note that spans several lines, so that no label is found inside it."""
    joined, index = [], 0
    while index < len(lines):
        number, text = lines[index]
        index += 1
        closing = _CLOSING_BRACKETS.get(text[0])
        if closing and len(text) < 500 and (depth := text.count(text[0]) - text.count(closing)) > 0:
            for end in range(index, min(index + _MAX_BRACKET_LINES, len(lines))):
                below = lines[end][1]
                depth += below.count(text[0]) - below.count(closing)
                if depth <= 0:
                    note = " ".join(part for _, part in lines[index - 1 : end + 1])
                    if is_bracketed(note) and not note.endswith((":)", ";)", "-)")):
                        text, index = note, end + 1
                    break
        joined.append((number, text))
    return joined


def remove_appendices(lines: list[Line], transcript: Transcript) -> list[Line]:
    """Remove entries of a table of contents, and appendices between adjournment and reopening.

    An appendix can contain labels (written questions and answers), so it is removed before the
    layout is chosen. The removed lines go to `transcript.left_out`.
    """
    kept: list[Line] = []
    lines_since_adjournment: int | None = None
    in_appendix = False
    for line in lines:
        text = line[1]
        if in_appendix:
            in_appendix = not is_resumption(text)
        elif lines_since_adjournment is not None:
            in_appendix = is_appendix_heading(text) or is_insertion(text)
            lines_since_adjournment += 1
            if in_appendix or lines_since_adjournment > 8:
                lines_since_adjournment = None
        if in_appendix:
            transcript.omit([line], Reason.APPENDIX)
        elif _CONTENTS_ENTRY.search(text[-30:]):
            transcript.omit([line], Reason.PAGE_LAYOUT)
        else:
            kept.append(line)
            if is_adjournment(text) or _SPOKEN_ADJOURNMENT.search(text[-20:]):
                lines_since_adjournment = 0
    return kept


def find_headings(
    lines: list[Line], label_indices: Collection[int], centered: Collection[int]
) -> set[int]:
    """Find headings between sentences: centered lines, and capitalized lines before a label.

    Parameters
    ----------
    lines : list of (int, str)
    label_indices : collection of int
        Indices into `lines` of the lines that start with a label.
    centered : collection of int
        Line numbers of the lines that are indented far more than the body text.

    Returns
    -------
    set of int
        Indices into `lines`.
    """
    headings: set[int] = set()
    if sum(text.isupper() for _, text in lines) > len(lines) / 2:
        return headings
    # Where turns mostly end in punctuation, a last line without it is a title.
    endings = [ends_sentence(lines[index - 1][1]) for index in label_indices if index]
    if sum(endings) > max(3, 0.6 * len(endings)):
        headings.update(
            index - 1
            for index in label_indices
            if index > 1
            and index - 1 not in label_indices
            and _is_title_case(lines[index - 1][1])
            and ends_sentence(lines[index - 2][1])
            and not _ABBREVIATION_END.search(lines[index - 2][1][-6:])
        )
    run: list[int] = []
    for index, (number, text) in enumerate([*lines, (0, "")]):
        is_candidate = index not in label_indices and text[:1] not in "([" and len(text) < 300
        is_centered = number in centered and not ends_sentence(text) and text[-1] != ","
        if is_candidate and (text.isupper() or is_centered):
            if run or (index and ends_sentence(lines[index - 1][1])):
                run.append(index)
        elif run:
            heading = " ".join(lines[i][1] for i in run)
            is_shouted = heading.endswith(("!", "?")) or (heading[-1] == "." and len(heading) < 40)
            precedes_turn = index in label_indices or text[:1] in ("(", "[")
            is_set_off = lines[run[0]][0] in centered and not text[:1].islower()
            if len(heading) > 5 and not is_shouted and (precedes_turn or is_set_off):
                headings.update(run)
            run = []
    return headings
