"""Reply structure of posts, and removal of the text that a reply quotes."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.core.errors import InputError

NO_PARENT, MISSING_PARENT = -1, -2

_QUOTE_PREFIX = re.compile(r"\s*(?:>|&gt;)(?![\d=])")
_QUOTE_TAG = re.compile(r"\[/?quote[^\]\n]{0,80}\]", re.IGNORECASE)
_QUOTE_BLOCK = re.compile(r"\[quote[^\]\n]{0,80}\]((?:(?!\[quote).)*?)\[/quote\]", re.I | re.S)
# The leading character class lets the regex engine skip to the punctuation.
_SENTENCE_END = re.compile(
    r"[.!?:\"”“。！？](?:(?<=\s[\"“])|(?<=[.!?:\"”])(?=\s)|(?<=\.\.\.)(?=\w)|(?<=[。！？]))"
)
_WORD = re.compile(r"\w+")
_ASCII_KEY_TABLE = bytes(c if _WORD.match(chr(c)) else ord(" ") for c in range(256)).lower()
_MIN_LINE_WORDS, _MIN_SENTENCE_WORDS = 3, 5  # shorter spans repeat by chance
_MIN_COMMON_PHRASE_AUTHORS = 3  # a phrase of this many authors is not a quotation


def find_parent_rows(turns: pd.DataFrame) -> NDArray[np.int64]:
    """Find the row that each row replies to.

    Parameters
    ----------
    turns : DataFrame
        With `conversation` and optionally `id` and `reply_to`.

    Returns
    -------
    int array of shape (n_turns,)
        The parent's row index, `NO_PARENT` or `MISSING_PARENT`.
    """
    if "id" not in turns or "reply_to" not in turns:
        return np.full(len(turns), NO_PARENT)
    rows_by_id = defaultdict(list)
    for row, key in enumerate(zip(turns["conversation"], _format_ids(turns["id"]), strict=True)):
        rows_by_id[key].append(row)
    parents = np.full(len(turns), NO_PARENT)
    for row, key in enumerate(
        zip(turns["conversation"], _format_ids(turns["reply_to"]), strict=True)
    ):
        candidates = rows_by_id.get(key, [MISSING_PARENT]) if key[1] else [NO_PARENT]
        if len(candidates) > 1:
            raise InputError(
                f"Conversation {key[0]} has {len(candidates)} posts with the id {key[1]}, so a "
                "reply "
                "to it has no unique parent. Give each post a unique id."
            )
        if candidates[0] != row:
            parents[row] = candidates[0]
    return parents


def _format_ids(column: pd.Series) -> list[str]:
    # pandas turns a column of whole numbers with one gap into floats.
    return [
        ""
        if pd.isna(value)
        else f"{value:.0f}"
        if _is_integral_float(value)
        else str(value).strip()
        for value in column
    ]


def _is_integral_float(value: object) -> bool:
    return isinstance(value, float) and value.is_integer()


def _make_key(text: str) -> str:
    """Return the lower-case words, delimited by spaces so that `in` matches whole words."""
    if text.isascii():  # The same result, three times as fast
        return f" {b' '.join(text.encode().translate(_ASCII_KEY_TABLE).split()).decode()} "
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _count_words(key: str) -> int:
    return key.count(" ") - 1 if key != "  " else 0


def _split_line(line: str) -> list[str]:
    """Split after sentence-final punctuation, and before an opening quotation mark."""
    cuts = [0]
    for match in _SENTENCE_END.finditer(line):
        start = match.start()
        if line[start] in '"“' and line[start - 1 : start].isspace():
            cuts.append(start)
            if line[start] == "“" or not line[start + 1 : start + 2].isspace():
                continue
        cuts.append(start + 1)
    return [line[start:end] for start, end in pairwise([*cuts, len(line)])]


def _split_sentences(text: str, parent: str) -> list[list[tuple[str, str]]]:
    """Return (sentence, key) pairs per line. Tagged quotations become lines with '>'."""
    text = _QUOTE_BLOCK.sub(lambda block: f"\n> {' '.join(block[1].split())}\n", text)
    text = _QUOTE_TAG.sub("\n", text)
    if parent.count(" ") >= _MIN_SENTENCE_WORDS - 1:
        text = text.replace(parent, f"\n{parent}\n", 1)
    lines = (line for line in text.splitlines() if line.strip())
    return [[(sentence, _make_key(sentence)) for sentence in _split_line(line)] for line in lines]


def remove_quotations(turns: pd.DataFrame) -> pd.DataFrame:
    """Remove quoted text from each post.

    A quotation is marked ('>' or [quote]) or repeats a line or sentence of the parent. A post
    that consists only of quotations is kept whole.

    Parameters
    ----------
    turns : DataFrame
        With `conversation`, `speaker`, `text` and optionally `id` and `reply_to`.

    Returns
    -------
    DataFrame
        Indexed like `turns`: the remaining `text`, the counts `quotations` and `quoted_words`,
        and `parent` as from `find_parent_rows`.
    """
    parents, texts = find_parent_rows(turns), turns["text"].tolist()
    parent_keys = {row: _make_key(texts[row]) for row in set(parents[parents >= 0])}
    threaded = set(turns["conversation"][parents != NO_PARENT])
    posts = {
        row: _split_sentences(texts[row], texts[parents[row]].strip() if parents[row] >= 0 else "")
        for row in np.flatnonzero(turns["conversation"].isin(threaded))
    }
    speakers = turns["speaker"].tolist()
    authors = defaultdict(set)
    for row, lines in posts.items():
        parent = parent_keys.get(parents[row], "")
        for _, key in (sentence for line in lines for sentence in line):
            if key not in parent:
                authors[key].add(speakers[row])
    common_phrases = {
        key for key, names in authors.items() if len(names) >= _MIN_COMMON_PHRASE_AUTHORS
    }

    results = [(text, 0, 0) for text in texts]
    for row, lines in posts.items():
        result = _remove_quoted_text(lines, parent_keys.get(parents[row], ""), common_phrases)
        if result[1] and result[0]:
            results[row] = result
    columns = ["text", "quotations", "quoted_words"]
    return pd.DataFrame(results, columns=columns, index=turns.index).assign(parent=parents)


def _remove_quoted_text(
    lines: list[list[tuple[str, str]]], parent: str, common_phrases: set[str]
) -> tuple[str, int, int]:
    own_lines, quotations, quoted_words, in_quotation = [], 0, 0, False
    for line in lines:
        line_key = f" {' '.join(key.strip() for _, key in line if key.strip())} "
        is_distinctive = _count_words(line_key) >= _MIN_LINE_WORDS and (
            line_key not in common_phrases or parent.endswith(line_key)
        )
        is_repeated = line_key == parent or (is_distinctive and line_key in parent)
        is_quoted_line = is_repeated or bool(_QUOTE_PREFIX.match(line[0][0]))
        own_text = ""
        for sentence, key in line:
            if is_quoted_line or (
                _count_words(key) >= _MIN_SENTENCE_WORDS
                and key in parent
                and key not in common_phrases
            ):
                quotations += not in_quotation
                quoted_words += _count_words(key)
                in_quotation = True
            else:
                own_text += sentence
                in_quotation = in_quotation and not key.strip()
        if own_text.strip():
            own_lines.append(own_text.strip())
    return "\n".join(own_lines), quotations, quoted_words
