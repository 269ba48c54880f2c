"""Transcribers' annotations: `(APPLAUSE)`, `[crosstalk]`, `(ph)` and timestamps."""

import re

from sits.transcripts.times import CLOCK

# Model-written.
_SOUNDS = (
    r"applau\w+|laugh\w*|chuckl\w+|cross[- ]?talk\w*|inaudible|unintelligible|indiscernible"
    r"|indistinct\w*|unclear|cheer(?:s|ing)|boo(?:s|ing)|cough\w*|sigh(?:s|ing)?|pauses?|silence"
    r"|music|noises?|bell|buzzer|gavel|chant(?:s|ing)|groans?|clapping|overlap\w*|interrupt\w+"
    r"|phonetic|ph|sp|sic|off[- ]mi[ck]\w*|throat|video\s?(?:clip|tape)|audio\s?(?:clip|tape|gap)"
    r"|blank|vocalsound|disfmarker|nonvocalsound|gap|recess|break|rires?|lacht|lachen|beifall"
    r"|unverständlich|risas|aplausos"
)
_MODIFIERS = (
    r"and|the|from|in|of|audience|crowd|begin|end|long|short|brief|loud|some|scattered|sustained"
    r"|light|mixed|all|both|background|clears|rings?|ringing|sounds?|plays?|playing|continues"
    r"|speech|voices|commercial|audio|upbeat|general|nervous"
)
_BRACKETED = re.compile(r"\([^()]{1,300}\)|\[[^\[\]]{1,300}\]|\{[^{}]{1,80}\}|#[\d:-]{5,12}#")
# Parliamentary records: reactions of the house, and heckles with their speaker.
_REACTION = re.compile(
    r".(?i:soundbite|beifall|zuruf|gegenruf|heiterkeit|widerspruch|applaudissements|exclamations"
    r"|by (?:mr|ms|mrs|dr)\.|interjections?\b|interruption\.)"
    r"|\[[A-ZÀ-Þ][\w.'’-]{0,30}(?: [A-ZÀ-Þ][\w.'’-]{0,30}){0,4}(?: \([^()]{1,40}\))?: \S"
    r"|\((?:[A-ZÀ-Þ][\w.'’-]{0,30} ){1,5}\[[^\[\]]{1,40}\]: \S"
)
_SOUND = re.compile(rf"(?:{_SOUNDS})", flags=re.IGNORECASE)
_ANNOTATION_WORD = re.compile(rf"(?:{_SOUNDS}|{_MODIFIERS})", flags=re.IGNORECASE)
_TIME = re.compile(rf"\[{CLOCK}\]|#{CLOCK}(?:-\d)?#|\(\d\d:\d\d(?::\d\d)?\)")
_WORD = re.compile(r"(?:cross|off|video|audio)[ -]\w+|[^\W\d_]+", flags=re.IGNORECASE)
COMMERCIAL_BREAK = re.compile(
    r"[(\[]\s?(?:commercials?|commercial[ _]break|ad break)\.?\s?[)\]]|\bCOMMERCIAL_BREAK\b",
    flags=re.IGNORECASE,
)


_INAUDIBLE = re.compile(
    r"inaudible|unintelligible|indiscernible|indistinct|unclear|off[- ]mi|unverständlich",
    flags=re.IGNORECASE,
)


def is_annotation(bracketed: str) -> bool:
    """Return True for `(laughter and applause)`, False for `(NATO)` and `(I love music)`."""
    if _REACTION.match(bracketed):
        return True
    words = _WORD.findall(bracketed) if len(bracketed) <= 82 else []
    if any(map(_SOUND.fullmatch, words)):
        return all(map(_ANNOTATION_WORD.fullmatch, words)) or (
            bracketed[0] == "[" and len(words) <= 4
        )
    return bool(_TIME.fullmatch(bracketed))


def strip_annotations(text: str, removed: list[str]) -> str:
    """Return `text` on one line without annotations, which are appended to `removed`.

    A text that is only `(inaudible)` gives `[...]`.
    """

    def replace_match(match: re.Match[str]) -> str:
        if not is_annotation(match[0]):
            return match[0]
        removed.append(match[0])
        return " "

    speech = _BRACKETED.sub(replace_match, text)
    if speech != text and not speech.strip(" \t\n.,"):
        return "[...]" if _INAUDIBLE.search(text) else ""
    return " ".join(speech.split())
