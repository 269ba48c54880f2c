"""Replacement of the former names of people whom the speaker sheet renames."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import regex

from sits.transcripts.labels import WORDLIKE_NAMES
from sits.transcripts.speakers.names import PARTICLES, TITLES, is_role, parse_name

# Scripts without spaces have a token per character; `AnnLee` and `ann_lee2` have several.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\p{Lu}\p{M}*(?:\p{Ll}\p{M}*)+"
    r"|(?:[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]\p{M}*)+?(?=\p{Lu}\p{Ll}|[^\p{L}\p{M}]"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|$)|\d+",
    regex.VERSION1,
)
_MIN_WORD_LENGTH = 3  # of a given name or surname that identifies someone by itself
_MAX_NAME_TOKENS = 12


@lru_cache(maxsize=2**16)
def _fold(token: str) -> str:
    decomposed = unicodedata.normalize("NFKD", token.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def _split_tokens(text: str) -> list[str]:
    return [_fold(token) for token in _TOKEN.findall(text)]


def is_former_name(label: str, speaker: str) -> bool:
    """Return whether `label` reveals a name that `speaker` does not contain."""
    name = parse_name(label)
    if name.kind not in ("person", "several") and not name.qualifier:
        return False
    tokens = {
        token for token in _split_tokens(name.display_name) if len(token) > 1 or not token.isascii()
    }
    new_tokens = _split_tokens(speaker)
    return (
        not tokens <= set(new_tokens)
        and "".join(_split_tokens(name.display_name)) not in new_tokens
    )


class NameRedactor:
    """Finds former names in text, in any case, with any separators, whole or as one word.

    Parameters
    ----------
    former_names : mapping of str to str
        The new name for each former one.
    current_names : iterable of str
        All speakers' names. These and their words are never replaced.
    """

    def __init__(self, former_names: Mapping[str, str], current_names: Iterable[str]) -> None:
        current = [_split_tokens(name) for name in current_names] if former_names else []
        protected = {key for tokens in current for key in (*tokens, "".join(tokens))}
        self._new_names: dict[str, str] = {}  # by concatenated tokens
        self._prefixes: set[str] = set()
        for label, speaker in former_names.items():
            name = parse_name(label)
            words = ["".join(_split_tokens(word)) for word in name.display_name.split()]
            forms = [_split_tokens(label), _split_tokens(name.display_name), words[::-1]]
            forms += [
                _split_tokens(word)
                for word, key in zip(name.display_name.split(), words, strict=True)
                if len(key) >= _MIN_WORD_LENGTH
                and not (key.isdigit() or is_role(key))
                and not any(
                    key in common for common in (TITLES, PARTICLES, WORDLIKE_NAMES, {"and"})
                )
            ]
            for tokens in forms:
                if (key := "".join(tokens)) and key not in protected:
                    self._new_names.setdefault(key, speaker)
                    self._prefixes.update("".join(tokens[:n]) for n in range(1, len(tokens) + 1))

    def find_names(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield (start, end, new name) for each former name in `text`, longest match first."""
        tokens = list(_TOKEN.finditer(text)) if self._new_names else []
        index = 0
        while index < len(tokens):
            key, longest = "", None
            for last in range(index, min(index + _MAX_NAME_TOKENS, len(tokens))):
                if (key := key + _fold(tokens[last][0])) not in self._prefixes:
                    break
                longest = (last, key) if key in self._new_names else longest
            if longest:
                yield tokens[index].start(), tokens[longest[0]].end(), self._new_names[longest[1]]
            index = (longest[0] if longest else index) + 1

    def redact(self, text: str) -> str:
        """Return `text` with each former name replaced by the new one."""
        parts, offset = [], 0
        for start, end, new_name in self.find_names(text):
            parts += [text[offset:start], new_name]
            offset = end
        return "".join(parts) + text[offset:]

    def redact_keys(self, keys: Iterable[str]) -> dict[str, str]:
        """Map each of `keys` to its redacted form, numbered where two would become equal."""
        redacted = {key: self.redact(key) for key in dict.fromkeys(keys)}
        taken = {key for key, value in redacted.items() if key == value}
        for key, stem in redacted.items():
            number = 1
            while key != stem and redacted[key] in taken:
                redacted[key] = f"{stem} ({(number := number + 1)})"
            taken.add(redacted[key])
        return redacted
