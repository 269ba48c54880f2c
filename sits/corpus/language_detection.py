"""Detect text that is not in the configured language, from its stop words and script."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.corpus.languages import LANGUAGE_NAMES, OTHER_LANGUAGE
from sits.corpus.words import are_stop_words, is_number_or_letter, load_stop_words

MIN_WORDS = 30
ACCEPT_FRACTION = 0.3  # Stop-word fraction at which the configured language is accepted
CANDIDATE_FRACTION = 0.12  # Stop-word fraction at which another language is a candidate
CANDIDATE_RATIO = 2.0  # Required ratio of a candidate's fraction to the configured language's
MIN_DISTINCT_STOP_WORDS = 6  # Distinct stop words, so that one repeated name is not enough
MIN_SCRIPT_FRACTION = 0.25  # Fraction of words required in the configured language's script
_UNKNOWN = "written in another script"


def check_language(
    forms: list[str], conversations: Mapping[str, NDArray[np.int32]], language: str
) -> list[str]:
    """Check that the corpus is in `language`; raise InputError if most of it is not.

    Parameters
    ----------
    forms : list of str
        The distinct words.
    conversations : mapping of str to int array
        Each conversation's words, as indices into `forms`.
    language : str
        The configured ISO 639-1 code.

    Returns
    -------
    list of str
        A warning if only some conversations are in another language.
    """
    if language == OTHER_LANGUAGE:
        return []
    detector = _LanguageDetector(forms, language)
    detected = {
        name: detector.detect_other_language(form_indices)
        for name, form_indices in conversations.items()
    }
    foreign = [name for name, other in detected.items() if other]
    all_indices = np.concatenate(list(conversations.values()))
    if other := detector.detect_other_language(all_indices):
        remedy = (
            f"Set language to '{other}'" if other in LANGUAGE_NAMES else "Set language to its code"
        )
        raise InputError(
            f"{format_truncated_list(foreign or conversations)}: the text seems to be "
            f"{LANGUAGE_NAMES.get(other, other)}, but the language is set to "
            f"{LANGUAGE_NAMES[language]}. {remedy}, "
            f"or to '{OTHER_LANGUAGE}' to skip this check and give your own stop_words."
        )
    if not foreign:
        return []
    detected_names = " or ".join(
        sorted({LANGUAGE_NAMES.get(detected[name], detected[name]) for name in foreign})
    )
    return [
        f"The language is set to {LANGUAGE_NAMES[language]}, but {format_truncated_list(foreign)} "
        f"may be {detected_names}, and the topics there then mean little. "
        "Analyse each language apart."
    ]


class _LanguageDetector:
    def __init__(self, forms: list[str], language: str) -> None:
        self.forms, self.language = forms, language
        # Single letters are in most stop lists, so spelt-out initials would match any language.
        self.is_informative = np.array(
            [not is_number_or_letter(form) for form in forms], dtype=bool
        )
        self.is_stop_word = np.array(are_stop_words(forms, language), dtype=bool)
        scripts = Counter(map(_get_script, load_stop_words(language)))
        main_scripts = {script for script, n in scripts.items() if n > scripts.total() / 10}
        if language == "ja":
            main_scripts |= {"CJK", "KATAKANA"}
        self.in_script = np.array([_get_script(form) in main_scripts for form in forms], dtype=bool)

    def detect_other_language(self, form_indices: NDArray[np.int32]) -> str:
        """Return the detected language code, or "" if the configured language is plausible."""
        form_indices = form_indices[self.is_informative[form_indices]]
        if len(form_indices) < MIN_WORDS:
            return ""
        configured_fraction = self.is_stop_word[form_indices].mean()
        if configured_fraction >= ACCEPT_FRACTION:
            return ""
        form, count = np.unique(form_indices, return_counts=True)
        membership = self.membership[form]
        common = membership.any(axis=1)
        membership = membership[common]
        is_candidate = membership.sum(axis=0) >= MIN_DISTINCT_STOP_WORDS
        fractions = count[common] @ membership / len(form_indices) * is_candidate
        # A non-default language was set deliberately, and a related language may have a longer stop
        # list, so the threshold is higher.
        threshold = CANDIDATE_FRACTION if self.language == "en" else ACCEPT_FRACTION
        if fractions.max() >= max(threshold, CANDIDATE_RATIO * configured_fraction):
            return list(LANGUAGE_NAMES)[fractions.argmax()]
        return _UNKNOWN if self.in_script[form_indices].mean() < MIN_SCRIPT_FRACTION else ""

    @cached_property
    def membership(self) -> NDArray[np.bool_]:
        """Stop-list membership, of shape (n_forms, n_languages)."""
        return np.column_stack(
            [are_stop_words(self.forms, language) for language in LANGUAGE_NAMES]
        )


def _get_script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]
