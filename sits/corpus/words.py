"""The tokeniser and the stop lists."""

import runpy
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import regex
import stopwordsiso

# Scripts written without spaces. Their runs become overlapping pairs of characters.
_UNSPACED = r"\p{Han}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}\p{{Hiragana}}\p{{Katakana}}ー]]"
_PIECE = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]*+"
_WORD = regex.compile(
    rf"""( (?:[a-z]\.){{2,6}}+(?!\w)              # u.s.
         | (?:https?://|www\.)[!-~]++
         | {_PIECE}(?:(?:['_]|(?<=\d)[.,](?=\d)){_PIECE})*+
         | \p{{Hiragana}}++ | [\p{{Katakana}}ー]++ )
       | ( [[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]++ )""",
    regex.VERBOSE | regex.V1,
)
_CHARACTER = regex.compile(r"\X")
_TYPOGRAPHY = str.maketrans("’‘ʼ`´", "'''''", "\u00ad\u2060\ufeff")

_ELISION = regex.compile(
    r"^(?:[cdjlmnst]|\p{L}*qu|un|(?:a|da|de|ne|su|que)ll|quest)'(?=\p{L})",
)
_CLITICS = {
    "en": regex.compile(r"(?:'(?:s|re|ve|ll|d|m)){1,2}$"),
    "fr": _ELISION,
    "it": _ELISION,
    "ca": _ELISION,
    "tr": regex.compile(r"'.*"),
}
# Numbers and single letters carry no topic information in any language.
_NUMBER_OR_LETTER = regex.compile(r"[\P{L}]*|[\p{Latin}\p{Greek}\p{Cyrillic}]")
# Function words that a list cannot hold: Japanese endings, and pairs with a Chinese particle.
_FUNCTION_WORDS = {
    "ja": regex.compile(r"^\p{Hiragana}+$"),
    "zh": regex.compile("[的了是在我你您他她它们們这這那和也就都吗嗎呢吧啊嗯]"),
}
_TOPICAL_ENGLISH = {"bill", "fire", "interest", "mill", "system"}  # scikit-learn lists these
# Model-written: fillers, contractions and frequent words of spoken English.
_SPOKEN_ENGLISH = """
    ah aha ahh aw eh em er erm ha hm hmm hmmm huh hum mhm mm mmhmm mmm nah nope oh ohh ooh oops uh
    uhh uhhuh uhm um umm whoa wow yea yeah yep yes yup okay ok kay alright right sure hi hello
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't n't ll ve y'all dont didnt doesnt im ive
    thats cause cuz dunno gonna gotta kinda sorta wanna
    did does doing going got just know let like mean really actually basically maybe
    say said think thing things kind sort
"""


def split_words(text: str, language: str = "en") -> list[str]:
    """Split `text` into lower-case words, including stop words.

    "Don't" and "1,000" are one word each. Scripts without spaces yield character bigrams.

    Parameters
    ----------
    text : str
        Text in any Unicode normalisation form.
    language : str
        ISO 639-1 code; it affects only Turkish case folding.

    Returns
    -------
    list of str
    """
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).replace("İ", "i")
    if language == "tr":
        text = text.replace("I", "ı")
    words = []
    for word, run in _WORD.findall(text.lower()):
        if word:
            words.append(word)
        else:
            characters = _CHARACTER.findall(run)
            words += [left + right for left, right in pairwise(characters)] or characters
    return words


@cache
def load_stop_words(language: str = "en") -> frozenset[str]:
    """Return the stop list: scikit-learn's plus fillers for English, otherwise Stopwords ISO."""
    if language != "en":
        entries = (split_words(entry, language) for entry in stopwordsiso.stopwords(language))
        return frozenset(entry[0] for entry in entries if len(entry) == 1)
    # The list's file is run alone because importing scikit-learn takes longer than `prepare`.
    spec = find_spec("sklearn")
    assert spec is not None and spec.origin is not None  # noqa: PT018
    source = Path(spec.origin).parent / "feature_extraction" / "_stop_words.py"
    stop_list = runpy.run_path(str(source))["ENGLISH_STOP_WORDS"]
    return stop_list - _TOPICAL_ENGLISH | set(_SPOKEN_ENGLISH.split())


def strip_clitics(word: str, language: str = "en") -> str:
    """Remove clitics from `word`: "obama's" gives "obama", and "l'école" gives "école"."""
    return _CLITICS[language].sub("", word) if "'" in word and language in _CLITICS else word


def is_stop_word(word: str, language: str = "en") -> bool:
    """Return whether `word`, with or without its clitics, is a stop word of `language`."""
    stop_list = load_stop_words(language)
    pattern = _FUNCTION_WORDS.get(language)
    return (
        word in stop_list
        or strip_clitics(word, language) in stop_list
        or bool(pattern and pattern.search(word))
    )


def are_stop_words(words: Iterable[str], language: str) -> list[bool]:
    """Apply `is_stop_word` to each of `words`, by a set lookup where the language allows it."""
    if language in _CLITICS or language in _FUNCTION_WORDS:
        return [is_stop_word(word, language) for word in words]
    return list(map(load_stop_words(language).__contains__, words))


def is_number_or_letter(word: str) -> bool:
    """Return whether `word` has no letters, or is one Latin, Greek or Cyrillic letter."""
    return _NUMBER_OR_LETTER.fullmatch(word) is not None


def filter_content_words(words: Iterable[str], language: str = "en") -> list[str]:
    """Return the `words` that `prepare_corpus` keeps by default, without their clitics."""
    kept = (strip_clitics(word, language) for word in words if not is_stop_word(word, language))
    return [word for word in kept if not is_number_or_letter(word)]
