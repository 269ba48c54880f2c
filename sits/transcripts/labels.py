"""Classification of speaker labels and of speech resembling them. Lists are model-written."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from sits.transcripts.annotations import is_annotation
from sits.transcripts.settings import ReadSettings
from sits.transcripts.speakers.names import (
    PARTICLES,
    TITLES,
    make_word_set,
    normalize_name,
    parse_name,
    split_label,
)

# Words that open a sentence or a heading and are followed by a colon, but name nobody.
_SENTENCE_OPENERS = make_word_set(
    """note notes nb ps first second third fourth fifth firstly secondly thirdly finally lastly
    next one two three four five number look listen remember consider imagine example examples
    again also well now so and but or yes no yeah okay ok right sure thanks thank sorry please
    hello hi quote warning important update edit reason result problem solution fact translation
    meaning step point option part section chapter item todo action decision conclusion plus
    otherwise however anyway honestly seriously basically actually at until about around before
    after by from to in on for http https www source page table figure dear erstens zweitens
    drittens primero segundo premièrement info debug error tip hint caution goal rule lesson idea
    plan bottom"""
)
# Given names that are also ordinary words.
WORDLIKE_NAMES = make_word_set(
    """will may mark bill pat sue rob art grace hope faith joy rose frank jack rich nick don ray
    dawn max guy chuck drew chase grant miles summer april june lee sandy penny bob sky"""
)
_NAME_CONNECTORS = make_word_set("and for für und des beim bei im et pour voor")
_DATE = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\w*\.? (?:\d\d?,? )?\d{4}")
_SENTENCE_WORDS = make_word_set(
    """i im ive ill you your youre we our me my it its this that thats these those there theres
    here heres what whats which who why how when where is are was were be been have has had let
    lets say says said ask asked tell told think know if because not they them his her was like"""
)
HEADINGS = make_word_set(
    """date place time location venue title subject topic topics duration length participants
    attendees present absent apologies speakers moderators panelists panellists guests hosts
    sponsor sponsors candidates interviewers interviewees transcriber transcript transcription file
    filename project study recording audio language keywords summary agenda source author version
    copyright license id code setting age gender sex occupation name meeting interview session
    event episode byline section aired program programme url email description abstract tags kind
    start end recorder funding consent transcribed reported recorded created datum ort dauer fecha
    lugar lieu durée appearances appendix contents exhibits witnesses tel telephone phone fax mail
    internet tagesordnungspunkt zusatzpunkt zusatztagesordnungspunkt anlage drucksache inhalt
    beginn"""
)

TITLE_WORDS = make_word_set(
    "transcript debate episode meeting interview session hearing podcast minutes workshop group"
)


def collect_words(texts: Iterable[str]) -> set[str]:
    """Return the distinct words of `texts`, without surrounding punctuation."""
    return {word.strip(".,;:?!") for word in set(" ".join(texts).split())}


def is_heading(label: str) -> bool:
    """Return whether `label` is a header field, such as `Date` or `Transcribed by`."""
    words = normalize_name(label).split()
    other_words = [
        word
        for word in words
        if word not in HEADINGS and word not in ("of", "by", "and", "also", "staff")
    ]
    if words[:1] in (
        ["tagesordnungspunkt"],
        ["zusatzpunkt"],
        ["zusatztagesordnungspunkt"],
        ["anlage"],
    ):
        return True
    if words[-1:] in (["date"], ["id"], ["name"], ["number"], ["code"], ["location"], ["title"]):
        return True
    return bool(words) and not other_words and words != ["staff"]


def _is_capitalised(word: str) -> bool:
    return word != word.lower() or (word == word.upper() and len(word) <= 12)


def _is_mostly_capitalised(label: str) -> bool:
    """Return True for a display name with a lower-case part, such as `Ana De la fuente`."""
    words = [word for word in label.split() if word not in PARTICLES]
    return len(words) > 2 and sum(word[0].isupper() for word in words) >= max(2, len(words) - 1)


def _is_name_word(word: str) -> bool:
    if (
        word.endswith(".")
        and len(normalize_name(word).split()[0] if normalize_name(word) else "") > 1
    ):
        return normalize_name(word) in TITLES or normalize_name(word) in ("jr", "sr", "st")
    return _is_capitalised(word) or word in PARTICLES or word in _NAME_CONNECTORS


@lru_cache(maxsize=2**16)
def classify_label(label: str) -> str:
    """Classify `label` as "capitals", "name", "loose" (a possible user name) or "speech"."""
    name, affiliation, _ = split_label(label)
    words = name.replace("_", " ").split()
    keys = [normalize_name(word) for word in words]
    max_words = 14 if keys[:1] == ["the"] else 7  # The Minister for ...
    if not any(keys) or len(words) > max_words or re.search(r'[?!"“”…=<>{}，。]|\.\.|//', name):
        return "speech"
    if _DATE.search(label) or (keys[-1] in ("of", "by") and len(keys) > 1):
        return "speech"
    is_long = len(affiliation.split()) > 6 and not all(
        _is_name_word(word.strip(",")) for word in affiliation.split()
    )
    if is_long and not name.isupper() and keys[0] != "the":
        return "speech"
    if (
        label.count("[") != label.count("]")
        or label.count("(") != label.count(")")
        or is_annotation(f"({name})")
    ):
        return "speech"
    if (
        parse_name(label).kind not in ("person", "several")
        and not affiliation
        and not name.isdigit()
    ):
        return "capitals" if name.isupper() else "name" if name != name.lower() else "loose"
    is_well_formed = all(map(_is_name_word, words)) and any(map(_is_capitalised, words))
    sentence_word_count = sum(
        key in _SENTENCE_WORDS for key in keys if len(key) > 1 or not is_well_formed
    )
    if (
        keys[0] in _SENTENCE_OPENERS
        and is_well_formed
        and len(keys) == 2
        and keys[1].isalpha()
        and not affiliation
    ):
        return "loose"  # `So Yeon`, or `And Tom`
    if keys[0] in _SENTENCE_OPENERS or sentence_word_count > (
        is_well_formed and not name.isupper() and len(keys) > 1
    ):
        return "speech"
    if not is_well_formed or not any(map(str.isalpha, name)) or re.search(r"\b\d{4}\b", label):
        is_short = len(words) <= 4 or _is_mostly_capitalised(label)
        return "loose" if is_short and "." not in name[-1:] else "speech"
    if name.isupper() or (len(words[-1]) > 3 and re.sub("^Ma?c|^De", "", words[-1]).isupper()):
        return "capitals"
    if not all(map(_is_name_word, affiliation.split())):
        return (
            "speech"
            if _SENTENCE_WORDS.intersection(normalize_name(affiliation).split())
            else "loose"
        )
    return "name" if name != name.lower() else "loose"


class LabelSet:
    """The speaker labels of one file, accepted by their form and the file's conventions.

    Parameters
    ----------
    candidates : iterable of str
        Each occurrence of a possible label.
    slot_count : int
        The number of lines or cues at which a label could occur.
    words : collection of str
        The file's vocabulary.
    settings : ReadSettings
    is_cue_file : bool
        The file consists of subtitle cues.
    selected : collection of str, optional
        The candidates that are labels, where the layout has its own rule for that.
    """

    def __init__(
        self,
        candidates: Iterable[str],
        slot_count: int,
        words: Collection[str],
        settings: ReadSettings,
        is_cue_file: bool = False,
        selected: Collection[str] | None = None,
    ) -> None:
        self.words = words
        self._selected = selected
        self.counts = Counter(candidates)
        if selected is not None:
            forced = set(map(normalize_name, settings.labels))
            self.counts = Counter(
                {
                    label: count
                    for label, count in self.counts.items()
                    if label in selected or normalize_name(label) in forced
                }
            )
        self._forced = set(map(normalize_name, settings.labels))
        self._blocked = set(map(normalize_name, settings.not_labels))
        forms: Counter[str] = Counter()
        for label, count in self.counts.items():
            forms[classify_label(label)] += count * (not is_heading(label))
        plausible_count = forms.total() - forms["speech"]
        self.is_uppercase = forms["capitals"] > 0.7 * plausible_count
        self._is_dense = plausible_count > 0.7 * slot_count
        # Zoom labels every cue with a display name, and people call themselves anything.
        self._has_display_names = is_cue_file and self.counts.total() > 0.85 * slot_count
        self._has_many_loose = forms["loose"] > 0.15 * plausible_count
        self.accepted = {label for label in self.counts if self._is_accepted_alone(label)}
        self._names = {parse_name(label).words for label in self.accepted}
        self.accepted.update(filter(self.is_known, self.counts))

    def _is_accepted_alone(self, label: str) -> bool:
        if normalize_name(label) in self._blocked or normalize_name(label) in self._forced:
            return normalize_name(label) in self._forced
        if self._selected is not None:
            return True
        form, count = classify_label(label), self.counts[label]
        if self._has_display_names and (count > 1 or form != "speech"):
            return True
        if is_heading(label):
            return count > 2 and parse_name(label).kind != "person"
        if form == "name" and self.is_uppercase:
            several_words = (
                len(normalize_name(label).split()) > 1 and len(parse_name(label).words) <= 3
            )
            return several_words or (count > 1 and normalize_name(label) != "question")
        if form == "name" and count == 1 and label.lower() in self.words:  # `Cost: too high`
            return label.lower() in WORDLIKE_NAMES or parse_name(label).kind != "person"
        if form == "loose":
            sentence_case = (
                label[0].isupper() and " " in label and not _is_mostly_capitalised(label)
            )
            if count == 1:
                return self._is_dense and not (
                    self.is_uppercase or sentence_case or label.isdigit()
                )
            return self._is_dense or self._has_many_loose
        return form != "speech"

    def is_blocked(self, label: str) -> bool:
        """Return whether `label` is in the setting `not_labels`."""
        return normalize_name(label) in self._blocked

    def is_known(self, label: str) -> bool:
        """Return whether `label` is an accepted label or another spelling of one."""
        if self.is_blocked(label):
            return False
        if label in self.accepted or normalize_name(label) in self._forced:
            return True
        form = classify_label(label)
        return (
            (form in ("capitals", "name") or (form == "loose" and "," not in label))
            and parse_name(label).words in self._names
            and label != "Question"
        )

    def get_ambiguous_labels(self) -> list[str]:
        """Return the rejected candidates that could be labels."""
        return [
            label
            for label, count in self.counts.most_common()
            if label not in self.accepted
            and not self.is_blocked(label)
            and (count > 2 or not is_heading(label))
            and (classify_label(label) != "speech" or (count > 2 and len(label.split()) < 4))
        ]
