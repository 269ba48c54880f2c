"""Resolution of names and titles in the text to the speakers of the same conversation.

The word lists are model-written and English.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import pandas as pd

from sits.corpus.words import is_stop_word
from sits.transcripts.speakers.names import TITLES, make_word_set, parse_name

MENTION_COLUMN_TYPES = {
    "row": "int64",
    "target": "str",
    "start": "int64",
    "end": "int64",
    "is_vocative": "bool",
}
_CHAIR = "chair"
_OPPONENT = "opponent"
# Titles that can identify a speaker without a name, by spelling.
_OFFICES = (
    {word: word for word in make_word_set("senator governor president secretary mayor speaker")}
    | {word: word for word in make_word_set("ambassador minister admiral professor commissioner")}
    | {"sen": "senator", "gov": "governor", "prof": "professor", "judge": "judge"}
    | {"vice-president": "vice president"}
    | dict.fromkeys(make_word_set("congressman congresswoman representative"), "representative")
    | dict.fromkeys(make_word_set("chair chairman chairwoman chairperson"), _CHAIR)
)
_TITLE_KEYS = frozenset({*_OFFICES, _OPPONENT})
_HONORIFICS = make_word_set("mr mister mrs ms madam madame dr")
_DEFINITE_DETERMINERS = make_word_set("the this our")
_WORD = re.compile(r"[^\W_]+(?:['’-](?!(?:s|ll|d|re|ve)\b)[^\W_]+)*", re.IGNORECASE)
_INNER_APOSTROPHE = re.compile(r"['’](?!(?:s|ll|d|re|ve)\b)(?<=\w.)(?=\w)")
_VOCATIVE_PREFIX = re.compile(
    r"(?:^|[.,;:?!@–—-]|\b(?:well|look|listen|and|but|so|now|no|yes|yeah|okay|you|thanks|sorry))"
    r"\s*$",
    re.IGNORECASE,
)
_VOCATIVE_SUFFIX = re.compile(r"\s*(?:$|[.,;:?!–—-]|(?:you|your|please)\b)", re.IGNORECASE)
# A period after at most four letters may end a title, so it does not end a clause.
_CLAUSE = re.compile(r"(?:[^,;:?!.]++|(?<!\w{5})\.)++")
_POST_NOMINAL = re.compile(r"[a-z] [A-Z]{2,3}$")  # "Ann Lee AM"
_CONTEXT_CHARACTERS = 20
_MIN_MAIN_SPEAKER_RATIO = 0.4  # Of the highest word count, to be the referent of "my opponent"


class _Token(NamedTuple):
    key: str  # Lower case, without apostrophes
    start: int
    end: int
    is_capitalised: bool
    is_joined: bool  # Only a space, or a title's or initial's period, precedes it


@dataclass
class _NameIndex:
    """The speakers of one conversation by surname, given name and office."""

    surnames: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    given_names: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    offices: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    has_given_name: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)  # Every word that can end a mention
    common_words: set[str] = field(default_factory=set)  # Occur in lower case in cased text

    @classmethod
    def build(cls, speakers: list[str], texts: list[str]) -> Self:
        index = cls()
        for speaker in dict.fromkeys(speakers):
            index._add_label(speaker)
        index._add_aliases(texts)
        index.keys = {*index.surnames, *index.given_names, *_TITLE_KEYS}
        word_counts: Counter[str] = Counter()
        for speaker, text in zip(speakers, texts, strict=True):
            word_counts[speaker] += len(text.split())
        threshold = _MIN_MAIN_SPEAKER_RATIO * max(word_counts.values())
        ranked = word_counts.most_common()
        index.offices[_OPPONENT] = [speaker for speaker, count in ranked if count >= threshold]
        if not index.offices[_CHAIR]:
            index.offices[_CHAIR].append(Counter(speakers).most_common(1)[0][0])
        return index

    def _add_label(self, speaker: str) -> None:
        name = parse_name(speaker)
        for token in _tokenize(speaker):
            if token.key in _OFFICES and (name.has_title or name.kind == "lead"):
                self.offices[_OFFICES[token.key]].append(speaker)
        keys = [token.key for token in _tokenize(name.display_name)]
        if _POST_NOMINAL.search(name.display_name):
            keys.pop()
        if name.kind != "person" or not keys or len(keys[-1]) < 2:
            return
        self.surnames[name.words[-1] if name.words[-1] in keys else keys[-1]].append(speaker)
        if len(name.words) > 1 and len(name.words[0]) > 1:
            self.given_names[name.words[0]].append(speaker)
            self.has_given_name.add(speaker)

    def _add_aliases(self, texts: list[str]) -> None:
        """Learn offices and given names from the words that precede each surname."""
        given_names: dict[str, Counter[str]] = defaultdict(Counter)
        offices: dict[str, Counter[str]] = defaultdict(Counter)
        for text in texts:
            if not text.islower():
                self.common_words.update(filter(str.islower, _WORD.findall(text)))
            tokens = _tokenize_clauses(text, self.surnames.keys())
            for position, token in enumerate(tokens):
                if not (token.is_joined and token.is_capitalised):
                    continue
                for speaker in self.surnames.get(token.key, ()):
                    previous = tokens[position - 1]
                    if office := _get_office(tokens, position - 1):
                        offices[speaker][office] += 1
                    elif _is_name_like(previous):
                        given_names[speaker][previous.key] += 1
        for speaker, counts in offices.items():
            self.offices[counts.most_common(1)[0][0]].append(speaker)
        for speaker, counts in given_names.items():
            for key, count in counts.most_common():
                if key in self.common_words and count < 2:
                    continue
                if speaker not in self.has_given_name or count >= 3:
                    self.given_names[key].append(speaker)
                    self.has_given_name.add(speaker)
                break

    def find_spans(self, text: str) -> Iterator[tuple[list[str], int, int]]:
        """Yield the possible referents and the character span of each mention in `text`."""
        tokens, is_uncased = _tokenize_clauses(text, self.keys), text.islower()
        for position, token in enumerate(tokens):
            referents = self._match_name(tokens, position, is_uncased)
            if referents := referents or self._match_office(tokens, position):
                first = position
                while tokens[first].is_joined and self._is_name_prefix(tokens[first - 1]):
                    first -= 1
                yield referents, tokens[first].start, token.end

    def _is_name_prefix(self, token: _Token) -> bool:
        return token.key in TITLES or token.key in self.given_names

    def _match_name(self, tokens: list[_Token], position: int, is_uncased: bool) -> list[str]:
        token = tokens[position]
        if token.key not in self.surnames and token.key not in self.given_names:
            return []
        previous = tokens[position - 1] if token.is_joined else None
        following = _get_joined_successor(tokens, position)
        is_common_word = token.key in self.common_words or is_stop_word(token.key)
        if not token.is_capitalised:
            if is_common_word and not any(map(str.isdigit, token.key)):
                return []
            if not is_uncased and token.key.isalpha():
                return []
        elif is_common_word and previous is None and following is not None:
            return []  # Sentence-initial "Will" or "Mark"
        if following and following.key in self.surnames:
            return []  # The span ends at the surname
        if following and _is_name_like(following) and following.key not in self.common_words:
            return []  # Another person with the same given name
        referents = self.surnames.get(token.key) or self.given_names[token.key]
        if previous and _is_name_like(previous):
            named = [name for name in referents if name in self.given_names.get(previous.key, ())]
            if named or previous.key not in self.common_words:
                return named
        if previous and (office := _get_office(tokens, position - 1)):
            return [name for name in referents if name in self.offices[office]] or referents
        return referents

    def _match_office(self, tokens: list[_Token], position: int) -> list[str]:
        token = tokens[position]
        if token.key not in _TITLE_KEYS:
            return []
        following = _get_joined_successor(tokens, position)
        if token.key == _OPPONENT:
            is_own = token.is_joined and tokens[position - 1].key == "my"
            return self.offices[_OPPONENT] if is_own else []
        office = _get_office(tokens, position)
        if not office or (following and (following.key == "of" or _is_name_like(following))):
            return []
        first = position - (office == "vice president" and token.key == "president")
        determiner = tokens[first - 1].key if tokens[first].is_joined else ""
        if determiner in _HONORIFICS or (determiner in _DEFINITE_DETERMINERS and office != _CHAIR):
            return self.offices[office]
        is_bare = not determiner or determiner in ("well", "look", "you", "and", "but")
        return self.offices[office] if is_bare and following is None else []


def find_mentions(turns: pd.DataFrame) -> pd.DataFrame:
    """Find where a speaker refers to another speaker of the conversation by name or title.

    Given names and offices that the labels lack are learned from phrases such as "Governor Lee".
    An ambiguous mention refers to the matching speaker who spoke last.

    Parameters
    ----------
    turns : DataFrame
        Columns `conversation, speaker, text`, in spoken order within each conversation.

    Returns
    -------
    DataFrame
        One row per mention, sorted by `row` (position in `turns`) and `start`. `target` is the
        mentioned speaker, `start` and `end` are character offsets, and `is_vocative` is true
        for direct address. Self-references are omitted.
    """
    all_speakers, all_texts = turns["speaker"].tolist(), turns["text"].fillna("").tolist()
    records = []
    for rows in turns.groupby("conversation", sort=False).indices.values():
        speakers, texts = [all_speakers[row] for row in rows], [all_texts[row] for row in rows]
        index = _NameIndex.build(speakers, texts)
        last_rows: dict[str, int] = {}
        for row, speaker, text in zip(map(int, rows), speakers, texts, strict=True):
            for referents, start, end in index.find_spans(text):
                if others := [name for name in referents if name != speaker]:
                    target = max(others, key=lambda name: last_rows.get(name, -1))
                    records.append((row, target, start, end, _is_vocative(text, start, end)))
            last_rows[speaker] = row
    mentions = pd.DataFrame(records, columns=list(MENTION_COLUMN_TYPES))
    return mentions.astype(MENTION_COLUMN_TYPES).sort_values(["row", "start"], ignore_index=True)


def _normalize_word(word: str) -> str:
    return _INNER_APOSTROPHE.sub("", word.lower())


def _tokenize_clauses(text: str, keys: Set[str]) -> list[_Token]:
    """Tokenise only the clauses that contain one of `keys`; no mention spans two clauses."""
    present = {word for word in _WORD.findall(_normalize_word(text)) if word in keys}
    tokens: list[_Token] = []
    for clause in _CLAUSE.finditer(text) if present else ():
        normalized = _normalize_word(clause[0])
        if any(word in normalized for word in present):
            tokens += _tokenize(text, *clause.span())
    return tokens


def _tokenize(text: str, start: int = 0, end: int = sys.maxsize) -> list[_Token]:
    tokens: list[_Token] = []
    for match in _WORD.finditer(text, start, end):
        is_joined = False
        if tokens:
            separator, previous = text[tokens[-1].end : match.start()], tokens[-1].key
            is_abbreviation = previous in TITLES and len(previous) <= 4
            is_joined = separator.isspace() or (separator.rstrip() == "." and is_abbreviation)
        word = match[0]
        key = word.lower() if word.isalnum() else _normalize_word(word)
        tokens.append(_Token(key, *match.span(), word[0].isupper(), is_joined))
    return tokens


def _get_joined_successor(tokens: list[_Token], position: int) -> _Token | None:
    has_successor = position + 1 < len(tokens) and tokens[position + 1].is_joined
    return tokens[position + 1] if has_successor else None


def _get_office(tokens: list[_Token], position: int) -> str:
    office = _OFFICES.get(tokens[position].key, "")
    is_vice = tokens[position].is_joined and tokens[position - 1].key == "vice"
    return "vice president" if office == "president" and is_vice else office


def _is_name_like(token: _Token) -> bool:
    key = token.key
    return token.is_capitalised and len(key) > 1 and key not in TITLES and not is_stop_word(key)


def _is_vocative(text: str, start: int, end: int) -> bool:
    prefix = _VOCATIVE_PREFIX.search(text, max(start - _CONTEXT_CHARACTERS, 0), start)
    return bool(prefix and _VOCATIVE_SUFFIX.match(text, end))
