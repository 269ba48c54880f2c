"""Line layouts: the patterns by which a line names its speaker."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import fsum
from typing import Any

from sits.transcripts.annotations import COMMERCIAL_BREAK, is_annotation
from sits.transcripts.formats.period_labels import PERIOD_LABEL, select_period_labels
from sits.transcripts.labels import LabelSet, classify_label, is_heading
from sits.transcripts.prose import is_prose
from sits.transcripts.speakers.names import normalize_name, parse_name
from sits.transcripts.times import TIMESTAMP

MAX_LABEL_LENGTH = 140
_PREFIX = rf"(?:(?:>>+|[-–•*]|\d{{1,5}}[.)]?(?=\s))\s*)?(?:(?P<before>{TIMESTAMP})[\s:|–-]*)?"
_LABEL = r"(?P<label>[^\s:：][^:：\t]{0,139}?)"
_SHORT_LABEL = r"(?P<label>[^\s:：][^:：\t]{0,59}?)"
_TIMESTAMP_AFTER = rf"(?:[\s,•·|–—-]*(?P<after>{TIMESTAMP}))"
# Each is matched at the start of a line, in which no run of spaces is long.
LAYOUTS: dict[str, Any] = {
    "NAME: text": re.compile(
        rf"{_PREFIX}{_LABEL}{_TIMESTAMP_AFTER}?\s*[:：](?!//|(?<=\d:)\d)\s*(?P<late>(?=[\[(#]){TIMESTAMP}:?|{TIMESTAMP}$)?"
    ),
    "name and time, then text": re.compile(rf"{_SHORT_LABEL}(?<!\d(?=\d)){_TIMESTAMP_AFTER}:?$"),
    "time and name, then text": re.compile(rf"(?P<before>{TIMESTAMP})[\s|–-]+{_SHORT_LABEL}$"),
    "name, tab, text": re.compile(
        rf"(?:\d{{1,5}}\t)?{_PREFIX}{_SHORT_LABEL}{_TIMESTAMP_AFTER}? ?\t"
    ),
    "Name (time) text": re.compile(rf"{_SHORT_LABEL}\s(?P<after>(?=[\[(]){TIMESTAMP})\s"),
    "[Name] text": re.compile(
        rf"{_PREFIX}[\[<](?P<label>[^\[\]<>:]{{1,60}})[\]>]{_TIMESTAMP_AFTER}?"
    ),
    "Mr. NAME. text": PERIOD_LABEL,
    "Name - text": re.compile(rf"{_PREFIX}{_SHORT_LABEL}{_TIMESTAMP_AFTER}?\s[-–—]{{1,2}}\s"),
    "name, then text": re.compile(rf"{_SHORT_LABEL}(?<![.,?!;…-])$"),
}
INLINE, NAME_TIME, TIME_NAME, TABBED, *_, PERIOD, DASHED, STANDALONE = LAYOUTS
# Speech often looks like the later layouts, so they need more evidence.
_WEIGHTS = dict(zip(LAYOUTS, (1, 1.1, 0.9, 0.9, 0.9, 0.6, 0.9, 0.5, 0.4), strict=True))
TIMESTAMP_LINE = re.compile(rf"({TIMESTAMP}):?")
QUESTION_OR_ANSWER = re.compile(r"[QA](?:\.(?:\s|$)|\t|\s(?=[A-Z\d\"“(]|--))")
_SAMPLE_CHUNK, _MAX_SAMPLE_CHUNKS = 100, 100
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\xad]")
_LEADING_ANNOTATION = re.compile(r"[(\[][^()\[\]]{1,40}[)\]][\s_]*")
_SENTENCE_END = re.compile(r"(?:[.?!…)\]—–\"”]|--|\s-)[\"”’']?\s*")
_COLON = re.compile(r"[:;](?![/\d])")


@dataclass(slots=True)
class LabelMatch:
    """A label and the text that follows it on its line."""

    label: str
    text: str
    timestamp: str | None = None
    before: str = ""  # an annotation in front of the label, which belongs to the speaker before


def normalize_line(line: str) -> str:
    """Remove invisible characters and collapse each run of spaces or tabs."""
    cells = _INVISIBLE.sub("", line).split("\t")
    return "\t".join(filter(None, (" ".join(cell.split()) for cell in cells)))


def match_label(line: str, layout: str) -> LabelMatch | None:
    """Match the start of `line` against `layout`, a key of `LAYOUTS`."""
    before = ""
    annotation = _LEADING_ANNOTATION.match(line)
    if (
        annotation
        and not re.search(r"\d", annotation[0])
        and (is_annotation(annotation[0]) or COMMERCIAL_BREAK.match(line))
    ):
        before, line = annotation[0].strip("_ "), line[annotation.end() :]
    if layout == INLINE and not re.search("[:：]", line[: 2 * MAX_LABEL_LENGTH]):
        return None
    if layout in (NAME_TIME, TIME_NAME, STANDALONE) and len(line) > 100:
        return None
    if not (match := LAYOUTS[layout].match(line[: 2 * MAX_LABEL_LENGTH])):
        return None
    parts = match.groupdict()
    label = parts["label"].strip()
    if re.fullmatch(r"\[[^\[\]]*\]|<[^<>]*>", label):
        label = label[1:-1].strip()
    timestamp = parts.get("before") or parts.get("after") or parts.get("late")
    return (
        LabelMatch(label, line[match.end() :].strip(), timestamp, before)
        if normalize_name(label)
        else None
    )


def _score_layout(lines: list[str], layout: str) -> float:
    """Count the labels that speech follows; those of recurring speakers weigh most."""
    counts: Counter[str] = Counter()
    evidence: defaultdict[str, float] = defaultdict(float)
    for line, below in pairwise([*lines, ""]):
        if match := match_label(line, layout):
            counts[match.label] += 1
            # A roster or menu has a name after each name.
            is_listed = not match.timestamp and not is_prose(match.text or below)
            evidence[match.label] += (0.5 if layout == INLINE else 0.05) if is_listed else 1
    if layout == PERIOD:
        names = select_period_labels(counts)
    else:
        accepts_loose = _WEIGHTS[layout] >= 0.9
        names = {
            label
            for label, count in counts.items()
            if not is_heading(label)
            and classify_label(label) != "speech"
            and (classify_label(label) != "loose" or (count > 1 and accepts_loose))
        }
    if _WEIGHTS[layout] < 0.9 and sum(evidence[name] > 1 for name in names) < 2:
        return 0
    score = fsum(evidence[name] * (1 if counts[name] > 1 else 0.3) for name in names)
    if layout == INLINE:  # `Q` and `A` have no colon, but the other speakers of such a file do
        markers = Counter(line[0] for line in lines if QUESTION_OR_ANSWER.match(line))
        score += 2 * min(markers["Q"], markers["A"])
    return _WEIGHTS[layout] * score


def choose_layout(lines: list[str]) -> str:
    """Return the key of `LAYOUTS` that fits `lines` best. A long file is sampled evenly."""
    step = max(_SAMPLE_CHUNK, len(lines) // _MAX_SAMPLE_CHUNKS)
    sample = [line for i in range(0, len(lines), step) for line in lines[i : i + _SAMPLE_CHUNK]]
    inline_score = _score_layout(sample, INLINE)
    if inline_score > 0.6 * len(sample):
        return INLINE
    return max(
        LAYOUTS, key=lambda key: inline_score if key == INLINE else _score_layout(sample, key)
    )


def _is_inside_brackets(text: str, index: int) -> bool:
    before, after = text[max(0, index - 300) : index], text[index : index + 300]
    return any(
        before.rfind(opening) > before.rfind(closing)
        and 0 <= after.find(closing) < (after + opening).find(opening)
        for opening, closing in ("()", "[]")
    )


def find_inline_labels(text: str, labels: LabelSet) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, label) for each candidate label after a sentence end in `text`."""
    offset = 0
    for colon in _COLON.finditer(text):
        low, high = max(offset, colon.start() - MAX_LABEL_LENGTH), colon.start()
        offset = colon.end()
        last_word = text[low:high].rstrip().rpartition(" ")[2]
        if last_word.islower() and last_word not in labels.accepted and last_word[-1] != ")":
            continue
        if _is_inside_brackets(text, high):  # a heckle
            continue
        for end in list(_SENTENCE_END.finditer(text, low, high))[-6:]:
            label = text[end.end() : high].strip()
            has_space = end[0][-1].isspace()
            if not label or label[0] in ",(" or not label[0].isalpha():
                continue
            if labels.is_uppercase and classify_label(label) != "capitals":
                continue
            is_known = labels.is_known(label) and (len(label) > 1 or labels.counts[label] > 1)
            if colon[0] == ";":
                is_label = is_known and classify_label(label) == "capitals" and len(label) > 3
            else:
                is_new = classify_label(label) in ("capitals", "name") and not is_heading(label)
                is_label = is_known or (is_new and has_space and parse_name(label).words != ("i",))
            if is_label:
                yield end.end(), colon.end(), label
                break
