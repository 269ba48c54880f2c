"""Removal of page layout: line numbers, margin times, running headers and word indexes.

Each is recognized by its regularity within the file, not by a publisher's wording.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from statistics import median

from sits.transcripts.prose import ends_sentence, is_prose
from sits.transcripts.speakers.names import parse_name
from sits.transcripts.times import CLOCK
from sits.transcripts.transcript import Line, Reason, Transcript

_MARGIN_DEPTH = 4  # lines at the top or bottom of a page that can be a header or footer
_MIN_RUN_LENGTH = 3  # consecutive line numbers
_MAX_HEADER_LENGTH = 200
_LINE_NUMBER = re.compile(r"\s*(\d{1,7})(?=\s|$)")
_LEADING_TIME = re.compile(rf"\s*{CLOCK}(?=\s+\d{{1,2}}(?:\s|$))")
_TIME_AFTER_NUMBER = re.compile(rf"\s*{CLOCK}(?=\s|$)")
_TRAILING_TIME = re.compile(rf"(?:^|(?<=\s)){CLOCK}$")
_DATE = r"(?:\d[\d/.–-]{3,14}\d|[^\W\d]{3,9}\.? \d[\d–-]{0,5},? \d{4})"
_PAGE_NUMBER = re.compile(
    rf"(?:{_DATE} )?(?:[-–] ?\d{{1,4}} ?[-–]|\[{{0,2}}(?:Page|PAGE|Seite|Página|Pagina) "
    rf"[A-Z]?\d{{1,5}}(?: ?(?:of|von|de|sur|/) ?\d{{1,5}})?\]{{0,2}})"
    rf"|{_DATE} \d{{1,4}} of \d{{1,4}}"
)
_NUMBER = re.compile(r"\d{1,9}")
_INDEX_REFERENCE = re.compile(r"\d{1,4}:\d{1,2}(?:[,;]\d{1,4}(?::\d{1,2})?)*[,;]?|[\[(]\d+[\])]")


def remove_page_layout(raw_lines: list[Line], transcript: Transcript) -> list[Line]:
    """Remove everything that pagination adds to a text.

    Parameters
    ----------
    raw_lines : list of (int, str)
        The file's lines. A form feed starts a page.
    transcript : Transcript
        Receives the removed lines, notes and `page_starts`.

    Returns
    -------
    list of (int, str)
        The remaining non-blank lines, with their indentation.
    """
    transcript.page_starts = [
        number for number, text in raw_lines if "\f" in text for _ in range(text.count("\f"))
    ]
    # Court reporting software writes spaces as middle dots.
    has_dots = sum("· ·" in text for _, text in raw_lines) > len(raw_lines) / 10
    lines = [
        (number, stripped)
        for number, text in raw_lines
        if (stripped := (text.replace("·", " ") if has_dots else text).replace("\f", "").rstrip())
    ]
    lines = _omit_indices(lines, _find_word_index(lines), transcript)
    lines = _omit_indices(lines, _find_number_columns(lines), transcript)
    lines, numbered = _strip_line_numbers(lines, transcript)
    lines = _strip_margin_times(lines, bool(numbered), transcript)
    headers = _find_running_headers(lines, transcript.page_starts)
    return _omit_indices(lines, {i for i in headers if lines[i][0] not in numbered}, transcript)


def _omit_indices(lines: list[Line], indices: set[int], transcript: Transcript) -> list[Line]:
    transcript.omit((lines[index] for index in sorted(indices)), Reason.PAGE_LAYOUT)
    return [line for index, line in enumerate(lines) if index not in indices] if indices else lines


def _get_headwords(text: str) -> list[str] | None:
    """Return the words of an index line such as `able (2) 4:7 9:12`, or None for other lines."""
    if not (text[-1].isdigit() or text[-1] in ",;)]") or len(text) > _MAX_HEADER_LENGTH:
        return None
    tokens = text.split()
    words = [token for token in tokens if not _INDEX_REFERENCE.fullmatch(token)]
    return words if len(words) <= len(tokens) / 2 else None


def _find_word_index(lines: list[Line]) -> set[int]:
    """Find runs of index lines whose headwords are distinct, unlike names before timestamps."""
    runs: list[list[tuple[int, list[str]]]] = [[]]
    for index, (_, text) in enumerate(lines):
        if (headwords := _get_headwords(text)) is not None:
            runs[-1].append((index, headwords))
        elif runs[-1] and (index - runs[-1][-1][0] > 6 or text.endswith((".", "?", "!"))):
            runs.append([])
    indices: set[int] = set()
    for run in runs:
        words = [word for _, headwords in run for word in headwords]
        if len(words) >= 5 and len(set(words)) > 0.8 * len(words):
            span = range(run[0][0], run[-1][0] + 1)
            if sum(map(str.islower, words)) > len(words) / 2 and len(run) > 0.55 * len(span):
                indices.update(span)
    return indices


def _find_number_columns(lines: list[Line]) -> set[int]:
    """Find line numbers that a PDF stores as a column of their own: 1, 2, 3, ... without text."""
    indices: set[int] = set()
    start, length = 0, 0
    for index, (_, text) in enumerate([*lines, (0, "")]):
        if text.strip() == str(length + 1):
            start, length = index - length, length + 1
        elif length:
            indices.update(range(start, start + length) if length >= 10 else ())
            length = int(text.strip() == "1")
    return indices


def _find_number_runs(numbers: list[int | None]) -> list[list[int]]:
    """Return the indices of each run of numbers that increase by 1, skipping other lines."""
    runs: list[list[int]] = []
    open_runs: dict[int, list[int]] = {}  # by the next expected number
    for index, number in enumerate(numbers):
        if number is None:
            continue
        run = open_runs.pop(number, None)
        if run is None or index - run[-1] > 8:
            runs.append(run := [])
        run.append(index)
        # A page number must not displace the run of line numbers that expects the same value.
        rival = open_runs.get(number + 1)
        if rival is None or len(run) > 1 or index - rival[-1] > 2:
            open_runs[number + 1] = run
    return [run for run in runs if len(run) >= _MIN_RUN_LENGTH]


def _blank_prefix(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return " " * match.end() + text[match.end() :] if match else text


def _strip_line_numbers(lines: list[Line], transcript: Transcript) -> tuple[list[Line], set[int]]:
    """Return the lines without printed numbers, and the file line numbers that had one."""
    texts = [_blank_prefix(_LEADING_TIME, text) for _, text in lines]
    numbers = [int(match[1]) if (match := _LINE_NUMBER.match(text)) else None for text in texts]
    runs = _find_number_runs(numbers)
    numbered = {index for run in runs for index in run}
    page_runs = [run for run in runs if numbers[run[0]] == 1]
    is_paginated = (
        len(page_runs) > 1
        and len(numbered) > 0.2 * len(lines)
        and len(numbered) > 0.5 * (max(numbered) - min(numbered))
    )
    if not is_paginated and len(numbered) <= 0.6 * len(lines):
        return lines, set()
    margins: set[int] = set()
    if is_paginated:
        # A last page can be too short for a run.
        tail = range(max(numbered) + 1, min(max(numbered) + 2 * _MARGIN_DEPTH, len(lines)))
        first = next((i for i in tail if numbers[i] == 1 and texts[i].strip() != "1"), None)
        if first is not None:
            runs.append([first, first + 1] if numbers[first + 1 : first + 2] == [2] else [first])
            numbered.update(runs[-1])
        # Where every line of a page has a number, the lines between pages are margins.
        if len(numbered) > 0.9 * sum(run[-1] - run[0] + 1 for run in runs):
            for above, below in pairwise([*sorted(numbered), len(lines)]):
                is_last = below == len(lines)
                if is_last or (numbers[below] == 1 and below - above <= 3 * _MARGIN_DEPTH):
                    reason = Reason.APPENDIX if is_last else Reason.PAGE_LAYOUT
                    transcript.omit(lines[above + 1 : below], reason)
                    margins.update(range(above + 1, below))
    transcript.notes.append(f"line numbers removed: {len(numbered)}")
    stripped = (
        (number, _blank_prefix(_LINE_NUMBER, texts[index]) if index in numbered else text)
        for index, (number, text) in enumerate(lines)
        if index not in margins
    )
    return [line for line in stripped if line[1].strip()], {lines[index][0] for index in numbered}


def _strip_margin_times(lines: list[Line], is_numbered: bool, transcript: Transcript) -> list[Line]:
    """Remove a column of times beside wrapped speech. Times beside names are labels, and stay."""
    starts = {
        index: len(text) - len(match[0])
        for index, (_, text) in enumerate(lines)
        if text[-1] in "0123456789Mm" and (match := _TRAILING_TIME.search(text[-24:]))
    }
    remainders = [lines[index][1][:start].strip() for index, start in starts.items()]
    prose_count = sum(" " in text and is_prose(text) for text in remainders)
    if not is_numbered and len(starts) <= 0.6 * len(lines):
        # A sparser column is evident only from the gap before it.
        starts = {i: start for i, start in starts.items() if lines[i][1][:start].endswith("   ")}
    if len(starts) < max(3, 0.15 * len(lines)) or prose_count < len(remainders) / 2:
        starts = {}
    stripped = [(number, text[: starts.get(i)].rstrip()) for i, (number, text) in enumerate(lines)]
    count = len(starts)
    if is_numbered:
        timed = [text for _, text in stripped if _TIME_AFTER_NUMBER.match(text)]
        if sum(text.count(":") == text[:20].count(":") for text in timed) > 0.4 * len(lines):
            stripped = [(n, _blank_prefix(_TIME_AFTER_NUMBER, text)) for n, text in stripped]
            count += len(timed)
    if count:
        transcript.notes.append(f"margin times removed: {count}")
    return [line for line in stripped if line[1].strip()]


def _has_page_counter(texts: list[str]) -> bool:
    """Return whether one of the numbers in `texts` counts pages from line to line."""
    for column in zip(*(map(int, _NUMBER.findall(text)) for text in texts), strict=False):
        if sum(b - a in (1, 2) for a, b in pairwise(column)) >= 0.8 * (len(texts) - 1):
            return True
    return False


def _find_page_markers(texts: list[str], occurrences: dict[str, list[int]]) -> set[int]:
    """Find page numbers, and lines that recur at the interval of a page."""
    markers: set[int] = set()
    for key, indices in occurrences.items():
        if "#" in key and _PAGE_NUMBER.fullmatch(texts[indices[0]]):
            markers.update(indices)
        elif len(indices) >= 3 and not key.endswith((".", "?", "!", ":")) and "#:#" not in key:
            gaps = [below - above for above, below in pairwise(indices)]
            if median(gaps) < 8 or ": " in key or ends_sentence(key.strip("()[]–- ")):
                continue
            is_periodic = len(gaps) > 2 and min(gaps) >= 15 and max(gaps) <= 1.2 * min(gaps)
            is_counter = _has_page_counter([texts[index] for index in indices])
            if key == "#" or parse_name(texts[indices[0]]).kind == "person":
                is_title = key.count(" ") > 2 and not key[0].islower()
                markers.update(indices if is_counter or (is_periodic and is_title) else ())
    return markers


def _find_running_headers(lines: list[Line], page_starts: list[int]) -> set[int]:
    """Find lines that recur, apart from their numbers, at the top or bottom of pages."""
    texts = [" ".join(text.split()) if len(text) < 1000 else text for _, text in lines]
    keys = [_NUMBER.sub("#", text) if len(text) < _MAX_HEADER_LENGTH else "" for text in texts]
    occurrences = defaultdict(list)
    for index, key in enumerate(keys):
        if key:
            occurrences[key].append(index)
    headers = _find_page_markers(texts, occurrences)
    if page_starts:
        groups = groupby(range(len(lines)), lambda i: bisect_right(page_starts, lines[i][0]))
        pages = {page: list(indices) for page, indices in groups}
    else:
        bounds = [-1, *sorted(headers), len(lines)] if headers else []
        pages = {page: list(range(a + 1, b)) for page, (a, b) in enumerate(pairwise(bounds))}
    margins = [
        (page, margin)
        for page, indices in pages.items()
        for margin in (indices[:_MARGIN_DEPTH], indices[: -_MARGIN_DEPTH - 1 : -1])
        if margin
    ]
    if page_starts:
        headers |= _find_numbered_headers(texts, margins, len(pages))
    margin_counts = Counter(keys[index] for index in {i for _, margin in margins for i in margin})
    # A header keeps its distance from the edge; a frequent label or answer does not.
    slot_counts = Counter(
        (keys[index], side % 2, depth)
        for side, (_, margin) in enumerate(margins)
        for depth, index in enumerate(margin)
    )
    running_keys = {
        key
        for (key, _, _), count in slot_counts.items()
        if key
        and count >= max(2, 0.3 * len(pages))
        and margin_counts[key] >= 0.75 * len(occurrences[key])
        and (count >= max(4, 0.8 * len(pages)) or not _resembles_turn(key))
    }
    for _, margin in margins:
        for index in margin:
            if index not in headers and keys[index] not in running_keys:
                break
            headers.add(index)
    return headers


def _resembles_turn(key: str) -> bool:
    is_open = key.count("(") != key.count(")")
    return is_open or key.endswith((".", "?", "!", ":")) or "#:#" in key[-8:] or key[0].islower()


def _find_numbered_headers(
    texts: list[str], margins: list[tuple[int, list[int]]], page_count: int
) -> set[int]:
    """Find headers whose text varies but that start or end with the page or column number."""
    indices_by_offset = defaultdict(set)
    for page, (index, *_) in margins:
        words = texts[index].split()
        for position in (0, -1) if not texts[index].endswith((".", "?", "!")) else ():
            if _NUMBER.fullmatch(words[position]):
                for step in (1, 2):
                    indices_by_offset[step, int(words[position]) - step * page].add(index)
    series = [s for s in indices_by_offset.values() if len(s) >= max(3, page_count / 2)]
    return set().union(*series)
