"""Sentence splitting. A sentence is the unit at which a topic can open."""

from itertools import pairwise

import regex

MAX_SENTENCE_WORDS = 80  # Longer runs, as in text without punctuation, are split
_CHUNK_WORDS = 25

_SENTENCE_END = regex.compile(
    r"""(?: [.!?…؟।]++ ["'”’)\]]*+ (?: \s++ | (?<=\p{Ll}{2}[.!?])(?=\p{Lu}[\p{Ll}\s'’]) )
          | [。！？]++ [”」』）]*+ \s*+ ) (?=\S)""",
    regex.VERBOSE,
)
_ABBREVIATION = regex.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|Hon|Sen|Gov|Rep|Gen|Rev|Lt|Col|St|Jr|Sr|vs?|Mme|e\.g|i\.e)"
    r"|(?<![\w'’])\p{Lu})\.\s*$"
)
_WORD = regex.compile(r"\S+")


def find_sentence_offsets(text: str) -> list[int]:
    """Return the character offset of each sentence of `text`. The first is always 0."""
    offsets = [0]
    for match in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text, max(0, match.start() - 6), match.end()):
            offsets.append(match.end())
    for start, end in list(pairwise([*offsets, len(text)])):
        if (
            end - start > 2 * MAX_SENTENCE_WORDS
            and text.count(" ", start, end) >= MAX_SENTENCE_WORDS
        ):
            word_offsets = [word.start() for word in _WORD.finditer(text, start, end)]
            offsets += word_offsets[_CHUNK_WORDS : -_CHUNK_WORDS // 2 : _CHUNK_WORDS]
    return sorted(offsets)
