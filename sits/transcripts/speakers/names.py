"""Parsing of speaker labels into names, titles and roles. The word lists are model-written."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache


def make_word_set(words: str) -> frozenset[str]:
    """Return the whitespace-separated `words` as a set."""
    return frozenset(words.split())


_GENDERS = dict.fromkeys(
    make_word_set("mr mister sir lord herr monsieur señor"), "m"
) | dict.fromkeys(
    make_word_set("mrs ms miss madam dame lady baroness frau mme madame señora sra"), "f"
)
_OFFICES = {"sen": "senator", "gov": "governor", "pres": "president", "sec": "secretary"} | {
    **dict.fromkeys(make_word_set("rep congressman congresswoman"), "representative"),
    **{
        word: word
        for word in make_word_set("senator governor president secretary representative mayor")
    },
}
TITLES = frozenset({*_GENDERS, *_OFFICES}) | make_word_set(
    """dr doctor prof professor rev reverend hon rt judge justice chief chair chairman chairwoman
    vice former fmr gen general adm admiral col lt capt sgt amb ambassador councillor councilor cllr
    councilmember councilman councilwoman commissioner minister prime moderator speaker mx
    director administrator colonel lieutenant sergeant captain commander major sheriff attorney
    inspector comptroller delegate deputy acting assistant under chancellor bishop rabbi pastor
    präsident präsidentin vizepräsident vizepräsidentin"""
)
PARTICLES = make_word_set(
    "van von der den de del della di da du la le el al bin ibn ter ten dos y of the"
)
_SUFFIXES = make_word_set("jr sr ii iii iv")
_DEGREES = make_word_set("phd md mp esq")
NO_AUTHOR = {"[deleted]", "[removed]", "[unknown]", "<deleted>", "deleted", "deleted user"}
NO_AUTHOR |= {"anonymous", "guest"}
# Roles that are usually one person across a study's conversations.
LEADER_ROLES = re.compile(
    r"(?:the )?(?:moderator|interviewer|facilitator|host|chair\w*|researcher|teacher|therapist"
    r"|anchor|narrator|announcer|investigator|int|inv|mod)s?"
)
_ROLES = re.compile(
    r"(?:the )?(?:participant|interviewee|respondent|informant|subject|guest|student|patient|client"
    r"|caller|customer|agent|witness|child|target child|mother|father|man|woman|male|female|person"
    r"|panell?ist|attendee|user|voice|answer|me|you|them|iphone|ipad|zoom user|par|chi|mot"
    r"|befragte\w?|teilnehmer\w*)"
)
_DIARISED = re.compile(
    r"(?:speaker|spk|spkr|sp|sprecher|locuteur|intervenant|hablante|orador|spreker|channel"
    r"|说话人|发言人|話者)(?: ?\d+| [a-z])?|s ?\d+|[a-z]"
)
_ANONYMOUS = re.compile(
    r"(?:unidentified|unknown|unnamed|anonymous)(?: (?:fe)?male| (?:wo)?man| speaker| voice| person"
    r"| participant| audience member| reporter| child| questioner)*(?: \d+)?"
    r"|(?:(?:an? )?audience(?: member| question)?|member of (?:the )?audience|questions?|questioner"
    r"|(?:fe)?male (?:voice|speaker)|crowd|protest[eo]r|various"
    r"|several|voices|(?:an |some )?hon members?)(?: \d+)?|q"
)
_NON_IDENTIFYING_REMARK = re.compile(
    r"voice.?over|on.camera|cont|via |through |translat|video|phone|off.|(?:s?he|they)\s?/"
    r"|guest|host|external|unverified|presenter|interrupt|laugh|crosstalk|ph$|sp$"
)
_BRACKETS = re.compile(r"\(([^()]{0,80})\)|\[([^\[\]]{0,80})\]")
_AFFILIATION = re.compile(r",|\||\s[-–—]\s|\sof\s(?!the\b)")
_JOB_TITLES = re.compile(
    r"\b(?:anchor|host|correspondent|reporter|candidate|director|manager|ceo|news)\b"
)


@lru_cache(maxsize=2**16)
def normalize_name(text: str) -> str:
    """Return `text` case-folded, with apostrophes removed and other punctuation as one space."""
    text = re.sub(r"['’]", "", unicodedata.normalize("NFKC", text).casefold())
    characters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return " ".join("".join(characters).split())


def split_label(label: str) -> tuple[str, str, list[str]]:
    """Split `label` into the name, the affiliation after a comma or bar, and bracketed parts."""
    bracketed = [round_ or square for round_, square in _BRACKETS.findall(label)]
    remainder = _BRACKETS.sub(" ", label).strip(" _")
    if not remainder:
        return " ".join(bracketed).strip(), "", []
    name, *affiliation = _AFFILIATION.split(remainder, maxsplit=1)
    return name.strip(), "".join(affiliation).strip(), bracketed


def is_role(text: str) -> bool:
    """Return whether the normalized `text` is a role, such as `moderator` or `students`."""
    return bool(LEADER_ROLES.fullmatch(text) or _ROLES.fullmatch(text.removesuffix("s")))


@dataclass(frozen=True, slots=True)
class Name:
    words: tuple[str, ...]  # given names and surname, in that order, without titles
    display_name: str  # those words as the label has them
    # "person"; "anonymous" (UNIDENTIFIED MALE); "lead" (MODERATOR); "several"; or the
    # scope of a generic label: "conversation" (Speaker 1, Interviewee) or "file" (P3, 17)
    kind: str = "person"
    has_title: bool = False
    gender: str = ""
    office: str = ""
    suffix: str = ""
    qualifier: str = ""  # "sales" in `John (Sales)`


def _classify_name(text: str) -> str:
    if _ANONYMOUS.fullmatch(text):
        return "anonymous"
    if LEADER_ROLES.fullmatch(text):
        return "lead"
    if _DIARISED.fullmatch(text) or _ROLES.fullmatch(text):
        return "conversation"
    match = re.fullmatch(r"(.*?) ?\d{1,3}|(.*) [a-z]", text)
    if match and (len(stem := match[1] or match[2] or "") <= 1 or is_role(stem)):
        return "file"
    return "person"


@lru_cache(maxsize=2**16)
def parse_name(label: str) -> Name:
    """Parse a speaker `label` into name words, kind and distinguishing attributes."""
    label = label[:200]
    name, affiliation, bracketed = split_label(label)
    holder = bracketed[0].split() if len(bracketed) == 1 else []
    if name.startswith("The ") and len(holder) > 1 and all(word.istitle() for word in holder):
        return parse_name(bracketed[0])  # Hansard: `The Minister for Ports (Jane Doe)`
    remarks = [
        normalize_name(part)
        for part in bracketed
        if not _NON_IDENTIFYING_REMARK.match(part.casefold().strip())
    ]
    if re.search(r" (?:&|and) ", name, flags=re.IGNORECASE):
        return Name(tuple(normalize_name(label).split()), label, "several")
    if "?" in bracketed and normalize_name(name) in ("speaker", "participant", "voice"):
        return Name(("unknown", "speaker"), label, "anonymous")
    for text in (normalize_name(label), normalize_name(name)):
        if (kind := _classify_name(text)) != "person":
            qualifier = (
                ""
                if text == normalize_name(label)
                else " ".join([*remarks, normalize_name(affiliation)]).strip()
            )
            return Name(tuple(text.split()), label, kind, qualifier=qualifier)
    parts = [part for part in re.split(r"[\s_]+|(?<=\.)(?=\w\w)", name) if normalize_name(part)]
    titles = []
    while len(parts) > 1 and normalize_name(parts[0]) in TITLES:
        titles.append(normalize_name(parts.pop(0)))
    suffix = normalize_name(affiliation) if normalize_name(affiliation) in _SUFFIXES else ""
    if len(parts) > 1 and normalize_name(parts[-1]) in _SUFFIXES:
        suffix = normalize_name(parts.pop())
    if suffix or normalize_name(affiliation) in _DEGREES:
        affiliation = ""
    surname_only = sum(normalize_name(part) not in PARTICLES for part in parts) <= 1
    display_name = " ".join(parts)
    if surname_only and "," in label and not titles and _is_given_name(affiliation):
        parts, display_name, affiliation = (
            [*affiliation.split(), *parts],
            f"{display_name}, {affiliation}",
            "",
        )  # `Doe, Jane`
    elif not surname_only and (
        (affiliation.isupper() and " " in affiliation) or _JOB_TITLES.search(affiliation.casefold())
    ):
        affiliation, remarks = "", []  # a caption, which changes from one programme to the next
    return Name(
        words=tuple(map(normalize_name, parts)) or (label,),
        display_name=display_name or label,
        has_title=bool(titles),
        gender=next((_GENDERS[title] for title in titles if title in _GENDERS), ""),
        office=next((_OFFICES[title] for title in titles if title in _OFFICES), ""),
        suffix=suffix,
        qualifier=" ".join([*remarks, normalize_name(affiliation)]).strip(),
    )


def _is_given_name(text: str) -> bool:
    key = normalize_name(text)
    return 1 <= len(text.split()) <= 2 and not (
        is_role(key) or key in TITLES or _JOB_TITLES.search(key)
    )
