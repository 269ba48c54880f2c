"""Removal of a transcript's cover, header and footer, whose fields and rosters resemble turns."""

import re
from collections import Counter
from itertools import pairwise

from sits.transcripts.formats.blocks import MAX_HEADER_BLOCKS, Block
from sits.transcripts.formats.sections import is_opening
from sits.transcripts.labels import TITLE_WORDS, LabelSet, classify_label, is_heading
from sits.transcripts.prose import ends_sentence, is_prose
from sits.transcripts.speakers.names import (
    PARTICLES,
    is_role,
    normalize_name,
    parse_name,
    split_label,
)
from sits.transcripts.transcript import Line, Reason, Transcript

_SENTENCE_BREAK = re.compile(r"\b[a-z]+[.?!] ")


def _is_punctuated(blocks: list[Block], min_count: int = 4) -> bool:
    endings = [ends_sentence(block.lines[-1][1]) for block in blocks if block.lines]
    return len(endings) >= min_count and sum(endings) > 0.6 * len(endings)


def _is_spoken(block: Block) -> bool:
    """Return whether `block` starts with prose and is not mostly a list of names."""
    texts = [text for _, text in block.lines[:12]]
    if texts and block.label.upper().startswith("THE ") and texts[0].endswith((".", "?")):
        return True  # an officer, whom the witness's name and oath may follow
    has_sentence = any(ends_sentence(text) or ". " in text for text in texts) or len(texts) > 3
    starts_as_prose = bool(texts) and (is_prose(texts[0]) or bool(_SENTENCE_BREAK.search(texts[0])))
    return has_sentence and starts_as_prose and sum(map(is_prose, texts)) > 0.6 * len(texts)


def _get_source_lines(block: Block) -> list[Line]:
    has_text = bool(block.lines) and block.lines[0][0] == block.line
    first_line = f"{block.label}: {block.lines[0][1] if has_text else ''}"
    return [(block.line, first_line), *block.lines[has_text:]]


def remove_cover(blocks: list[Block], lines: list[Line], transcript: Transcript) -> list[Block]:
    """Return `blocks` without those of a cover or roster, which go to `transcript.left_out`.

    The cover ends at the record's opening note in `lines`, or with the last block that is not
    prose before the first turn of a recurring speaker.
    """
    if not _is_punctuated(blocks):
        return blocks
    spoken = list(map(_is_spoken, blocks))
    surnames = [parse_name(block.label).words[-1] for block in blocks]
    counts = Counter(surnames)
    last_indices = {block.label: index for index, block in enumerate(blocks)}
    spoken_counts = Counter(
        name for name, is_spoken in zip(surnames, spoken, strict=True) if is_spoken
    )
    recurring = [
        index
        for index, name in enumerate(surnames)
        if counts[name] > 1
        and spoken_counts[name] >= counts[name] / 2
        and (spoken[index] or last_indices[blocks[index].label] > index + 2)
        and not is_heading(blocks[index].label)
    ]
    if not recurring:
        return blocks
    end = max((index + 1 for index in range(recurring[0]) if not spoken[index]), default=0)
    if opening := next((number for number, text in lines if is_opening(text)), 0):
        # A speaker may use the same words; then those who spoke before also speak after them.
        count = sum(block.line < opening for block in blocks)
        later = set(surnames[count:])
        spoke_before = sum(spoken[index] and surnames[index] in later for index in range(count))
        if count < len(blocks) / 2 and spoke_before <= len(recurring) // 50:
            end = max(end, count)
    for block in blocks[:end]:
        transcript.omit(_get_source_lines(block), Reason.PREAMBLE)
    return blocks[end:]


def remove_footer(blocks: list[Block], transcript: Transcript) -> None:
    """Cut the last block where a menu, signature or list of names follows its last sentence."""
    if not _is_punctuated(blocks[:-1], min_count=3):
        return
    lines = blocks[-1].lines
    is_entry = [
        len(text) < 60 and text[0].isupper() and not ends_sentence(text) and text[-1] not in ",;:"
        for _, text in lines
    ]
    list_start = max((index + 1 for index, value in enumerate(is_entry) if not value), default=0)
    for index, (first, second) in enumerate(pairwise(is_entry)):
        if not (index and first and second and ends_sentence(lines[index - 1][1])):
            continue
        if index >= list_start or not all(is_prose(text) for _, text in lines[index : index + 2]):
            transcript.omit(lines[index:], Reason.APPENDIX)
            del lines[index:]
            return


def _is_roster(block: Block) -> bool:
    """`MODERATOR: John King (CNN)` or `I: Interviewer`: it says who someone is."""
    first = block.lines[0][1] if block.lines else ""
    if len(first) > 200 or not first or first[-1] in ".?!":
        return False
    words = split_label(first.partition(";")[0])[0].split()
    names = all(word[0].isupper() or word in PARTICLES or word == "and" for word in words)
    named = len(words) > 1 or "(" in first or classify_label(first) == "name"
    is_name = names and named and not first.isupper()
    return is_role(normalize_name(first)) or (is_role(normalize_name(block.label)) and is_name)


def _is_title(block: Block, labels: LabelSet, punctuated: bool) -> bool:
    """`Episode 12: Rents` or `Climate Debate: Round One`, above turns that are sentences."""
    first = block.lines[0][1] if block.lines else ""
    if (
        labels.counts[block.label] > 1
        or len(first) > 120
        or parse_name(block.label).kind != "person"
    ):
        return False
    if TITLE_WORDS.intersection(normalize_name(block.label).split()):
        return True
    capitalised = sum(word[0].isupper() for word in first.split()) > len(first.split()) / 2
    return punctuated and first[-1:].isalnum() and (capitalised or len(block.lines) == 1)


def remove_header(blocks: list[Block], labels: LabelSet, transcript: Transcript) -> list[Block]:
    """Return `blocks` without header fields and rosters, which go to `transcript.left_out`."""
    end = 0
    punctuated = _is_punctuated(blocks[:200])
    for index, block in enumerate(blocks[:MAX_HEADER_BLOCKS]):
        heading = is_heading(block.label) and block.label not in labels.accepted
        first = block.lines[0][1] if block.lines else ""
        if heading or _is_roster(block) or _is_title(block, labels, punctuated):
            end = index + 1
        elif labels.counts[block.label] > 1 or len(first) > 60 or first.endswith((".", "?", "!")):
            break
    kept: list[Block] = []
    for index, block in enumerate(blocks):
        if index >= end and (block.label in labels.accepted or not is_heading(block.label)):
            kept.append(block)
            continue
        if kept:
            kept[-1].lines += _get_source_lines(block)
        else:
            transcript.omit(_get_source_lines(block), Reason.PREAMBLE)
    return kept
