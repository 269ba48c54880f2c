"""Labels that end in a period, as in hearings and central bank meetings: `Mr. DOE. text`.

Sentences also end in a name and a period, so these labels need more evidence than others.
"""

import re
from collections import Counter

import regex

from sits.transcripts.labels import classify_label, is_heading
from sits.transcripts.speakers.names import TITLES, normalize_name, parse_name
from sits.transcripts.transcript import Line

_ABBREVIATION = (
    r"(?i:Mrs?|Ms|Mx|Drs?|Prof|Rev|Hon|Sen|Rep|Gov|Gen|Adm|Lt|Col|Capt|Sgt|Amb|St|Sra?|Mme)"
)
_WORD = r"\p{Lu}[\p{L}\p{M}'’-]{1,30}"
_NAME = (
    rf"(?:(?:{_ABBREVIATION}|\p{{Lu}})\. |{_WORD} |(?<= )(?:of|de|van|von|del|la|der) ){{0,6}}"
    rf"(?!{_ABBREVIATION}\.)(?:{_WORD}|(?<= )de{_WORD})(?: pro tempore| \d\d?)?"
)
_REMARK = r"(?: ?(?:\(\?\)|\([^()]{1,40}\)))?"
_STAGE_DIRECTION = r"(?: ?\[[^\[\]]{1,30}\])?"  # `[presiding]`
# A digit after the period is a footnote mark.
PERIOD_LABEL = regex.compile(
    rf"(?:\d{{1,2}}\s+)?(?P<label>{_NAME}{_REMARK}){_STAGE_DIRECTION}\.\d?(?:\s|$)"
)
_INLINE_LABEL = regex.compile(
    rf"(?<=[\p{{Ll}}\d][.?!\]”\"—-]{{1,3}}\s{{0,2}})(?={_WORD})({_NAME}{_REMARK})\.(?=\s)"
)
_OFFICER = re.compile(
    r"(?:the )?(?:(?:acting|vice|deputy|presiding|court) )*(?:chair\w*|clerk|witness|court|speaker"
    r"|president|officer|reporter|interpreter|videographer|convener|voices?|staff)(?: pro tempore)?"
)


def _has_uppercase_name(label: str) -> bool:
    words = re.split(r" of | pro |[(\[]", label)[0].split()
    return re.sub(r"^(?:Ma?c|[Dd]e|L[ae]|Di|Van)", "", words[-1]).isupper()


def _has_title(label: str) -> bool:
    """True for `Mr. Doe`; False for a form of address such as `Mr. Chairman`."""
    name = parse_name(label)
    return name.has_title and (name.words[-1] not in TITLES or label.isupper())


def select_period_labels(counts: Counter[str]) -> set[str]:
    """Return the candidates in `counts` (occurrences at a line's start) that are labels."""
    titled = {label for label in counts if _has_title(label)}
    uppercase_count = sum(counts[label] for label in titled if _has_uppercase_name(label))
    is_uppercase = uppercase_count > 0.7 * sum(counts[label] for label in titled)
    selected = set()
    for label, count in counts.items():
        name = parse_name(label)
        key = normalize_name(re.split(r"[(\[]", label)[0])
        if is_uppercase and not _has_uppercase_name(label) and not key.startswith("the "):
            continue
        if label in titled or _OFFICER.fullmatch(key):
            is_label = " " in key or count > 1 or label.isupper() or key.startswith("voice")
        elif name.has_title or is_heading(label) or classify_label(label) == "speech":
            is_label = label == "PARTICIPANTS" and is_uppercase
        elif name.kind != "person":
            is_label = label.isupper() or (count > 1 and key != "question")
        elif label.isupper():
            is_label = (is_uppercase and " " in key) or (count > 1 and len(key) > 4 and not titled)
            is_label = is_label or (count > 1 and not titled and key not in ("ok", "okay"))
        else:
            is_label = count > 2 and " " in key and not key.startswith("the ")
        if is_label:
            selected.add(label)
    return selected


def split_run_on_lines(lines: list[Line]) -> list[Line]:
    """Start a new line at each period label that follows a sentence within a line."""
    matches = {
        index: [match for match in _INLINE_LABEL.finditer(text) if _is_inline_label(match[1])]
        for index, (_, text) in enumerate(lines)
        if len(text) > 200 or re.search(r"[A-Z)]{2}\. ", text[12:])
    }
    inline_count = sum(map(len, matches.values()))
    if not inline_count:
        return lines
    # A name in title case is a label only in a file that has lost its line breaks.
    is_run_on = inline_count > 3 * len(lines) and not any(": " in text[:40] for _, text in lines)
    if not is_run_on:
        leading = (PERIOD_LABEL.match(text[:200]) for _, text in lines)
        if not any(
            m and _has_title(m["label"]) and _has_uppercase_name(m["label"]) for m in leading
        ):
            return lines
    split = []
    for index, (number, text) in enumerate(lines):
        candidates = matches.get(index, [])
        starts = [m.start() for m in candidates if _has_uppercase_name(m[1])]
        if is_run_on and len(starts) < len(candidates) / 2:
            starts = [m.start() for m in candidates]
        bounds = zip([0, *starts], [*starts, len(text)], strict=True)
        split += [(number, text[start:end].strip()) for start, end in bounds]
    return split


def _is_inline_label(label: str) -> bool:
    if _has_title(label) or "(?)" in label:
        return True
    return label.lower().startswith("the ") and bool(_OFFICER.fullmatch(label.lower()))
