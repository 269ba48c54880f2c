"""Tests that distinguish running text from names, headings and menus, and line joining."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

_SENTENCE_END = re.compile(r"(?:[.?!…。？！؟।)\]—–]|--|\s-)[\"”“’'»_\s]{0,3}$")
_HYPHENATED = re.compile(r"(?<!\w)(\w{1,40}[^\W\d_])-$")
_FIRST_WORD = re.compile(r"\w{1,40}")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "en", "of", "och", "og"})


def ends_sentence(text: str) -> bool:
    """Return whether `text` ends in sentence punctuation, a dash or a closing bracket."""
    return bool(_SENTENCE_END.search(text[-6:]))


def is_prose(text: str) -> bool:
    """Return whether `text` starts like speech, as opposed to a name, title or number."""
    words = [word for word in text[:200].split() if word[0].isalpha()]
    lowercase_count = sum(not word[0].isupper() for word in words)
    if not words or (words[1:] and lowercase_count < len(words) / 3):
        return text.endswith(("?", "!")) or (text.endswith(".") and "," not in text[-12:])
    return lowercase_count > 0 or ends_sentence(text)


def is_hard_wrapped(texts: Sequence[str]) -> bool:
    """Return whether the sentences of `texts` often continue on the next line."""
    break_count = sum(
        below[:1].islower() and ":" not in below[:30] and not ends_sentence(above)
        for above, below in pairwise(texts)
    )
    return break_count > len(texts) / 10


class LineJoiner:
    """Joins wrapped lines and undoes hyphenation, using the document's own vocabulary.

    Parameters
    ----------
    texts : sequence of str
        All lines of the document.
    words : collection of str
        Its distinct words.
    """

    def __init__(self, texts: Sequence[str], words: Collection[str]) -> None:
        self._words = {word.lower() for word in words}
        halves = filter(None, (self._find_halves(*pair) for pair in pairwise(texts)))
        votes = Counter(self._look_up_separator(*pair) for pair in halves)
        # An unknown word follows the majority: typeset text hyphenates, typed text does not.
        self._default_separator = "" if votes[""] > votes["-"] else "-"
        self._is_wrapped = is_hard_wrapped(texts)

    @staticmethod
    def _find_halves(above: str, below: str) -> tuple[str, str] | None:
        if not above.endswith("-") or not below[:1].islower():
            return None
        first, second = _HYPHENATED.search(above[-45:]), _FIRST_WORD.match(below)
        return (first[1].lower(), second[0].lower()) if first and second else None

    def _look_up_separator(self, first: str, second: str) -> str | None:
        return next((s for s in ("-", "") if f"{first}{s}{second}" in self._words), None)

    def join_lines(self, texts: Sequence[str]) -> str:
        """Return `texts` as one line."""
        parts = []
        for above, below in pairwise([*texts, ""]):
            halves = self._find_halves(above, below) if self._is_wrapped else None
            separator = self._look_up_separator(*halves) if halves else None
            if halves and separator is None and halves[1] not in _CONJUNCTIONS:
                separator = self._default_separator
            parts.append(f"{above} " if separator is None else above[:-1] + separator)
        return "".join(parts).strip()
