"""XML transcripts: ELAN annotation files, and TEI as in ParlaMint."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sits.core.errors import InputError
from sits.io.text import normalize_text
from sits.io.xml import parse_xml
from sits.transcripts.transcript import (
    NotATranscriptError,
    Reason,
    Transcript,
    Utterance,
    format_examples,
)

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_TEI_NON_SPEECH = frozenset(
    {"note", "kinesic", "vocal", "incident", "gap", "desc", "head", "stage", "del", "fw"}
)
_TEI_METADATA = frozenset({"speaker", "linkGrp", "spanGrp", "measure"})
# Model-written: words in the name or type of a tier that annotates speech.
_ANNOTATION_TIER = re.compile(
    r"(?<![a-z])(?:comment\w*|notes?|translat\w+|ft|gloss\w*|gest\w*|gaze|head|hands?|pos|lemma"
    r"|morph\w*|phon\w*|ipa|ref|topics?|cod(?:es?|ing)|events?|noises?|pauses?|nonverbal)t?(?![a-z])",
    re.IGNORECASE,
)


def _get_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _normalize_space(text: str) -> str:
    return " ".join(normalize_text(text).split())


@dataclass
class _Tier:
    name: str
    speaker: str
    depth: int
    is_speech: bool
    utterances: list[Utterance]


def _parse_tiers(root: Any) -> Iterator[_Tier]:
    slots: dict[str, float] = {}
    time = 0.0
    for slot in root.iter("TIME_SLOT"):  # an unaligned slot has the time of the one before
        value = slot.get("TIME_VALUE", "")
        time = slots[slot.get("TIME_SLOT_ID")] = (
            float(value) / 1000 if re.fullmatch("[0-9]{1,15}", value) else time
        )
    coded_types = {
        element.get("LINGUISTIC_TYPE_ID")
        for element in root.iter("LINGUISTIC_TYPE")
        if element.get("CONTROLLED_VOCABULARY_REF")
    }
    kinds = ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
    annotations = {element.get("ANNOTATION_ID"): element for element in root.iter(*kinds)}
    tiers = {tier.get("TIER_ID", ""): tier for tier in root.iter("TIER")}

    def list_ancestors(element: Any, key: str, by_id: dict[str, Any]) -> list[Any]:
        chain = [element]
        while chain[-1].get(key) in by_id and len(chain) < 10:
            chain.append(by_id[chain[-1].get(key)])
        return chain

    for name, tier in tiers.items():
        chain = list_ancestors(tier, "PARENT_REF", tiers)
        participants = (ancestor.get("PARTICIPANT", "").strip() for ancestor in chain)
        speaker = next(filter(None, participants), chain[-1].get("TIER_ID", "").rpartition("@")[2])
        speaker = _normalize_space(speaker) or "Unknown"
        utterances = []
        for annotation in tier.iter(*kinds):
            aligned = list_ancestors(annotation, "ANNOTATION_REF", annotations)[-1]
            start, end = (slots.get(aligned.get(f"TIME_SLOT_REF{n}")) for n in (1, 2))
            if text := _normalize_space(annotation.findtext("ANNOTATION_VALUE", "")):
                utterances.append(Utterance(speaker, text, annotation.sourceline, start, end))
        tier_type = tier.get("LINGUISTIC_TYPE_REF", "")
        id_count = sum(" " not in row.text and row.text[-1].isdigit() for row in utterances)
        is_annotation = tier_type in coded_types or _ANNOTATION_TIER.search(f"{name} {tier_type}")
        is_speech = id_count < len(utterances) / 2 and not is_annotation
        yield _Tier(name, speaker, len(chain), is_speech, utterances)


def _read_elan(root: Any) -> Transcript:
    """Read one tier per participant: the least nested that has speech, then the longest."""
    transcript = Transcript("ELAN")
    tiers_by_speaker = defaultdict(list)
    for tier in _parse_tiers(root):
        tiers_by_speaker[tier.speaker].append(tier)
    selected = []
    for tiers in tiers_by_speaker.values():
        tiers.sort(
            key=lambda t: (not t.is_speech, t.depth, -sum(len(u.text) for u in t.utterances))
        )
        if tiers[0].is_speech:
            best = tiers.pop(0)
            selected.append(best.name)
            transcript.utterances += best.utterances
            if rivals := [t.name for t in tiers if t.is_speech and t.depth == best.depth]:
                transcript.warnings.append(
                    f"tier '{best.name}' is read as the speech of {best.speaker}, and not "
                    f"{format_examples(rivals)}: if that is wrong, export the right tier as CSV"
                )
        elif any(row.text.count(" ") > 3 for row in tiers[0].utterances):
            transcript.warnings.append(
                f"tier '{tiers[0].name}' is left out as annotation: if it is speech, rename it"
            )
        transcript.omit(
            ((u.line or 0, u.text) for t in tiers for u in t.utterances), Reason.ANNOTATION
        )
    transcript.utterances.sort(key=lambda utterance: utterance.start or 0)
    transcript.notes.append(f"tiers read: {format_examples(selected, 20)}")
    return transcript


def _get_tei_text(element: Any, transcript: Transcript) -> str:
    name = _get_name(element)
    if name in _TEI_NON_SPEECH:
        line = (element.sourceline, _normalize_space(" ".join(element.itertext())))
        transcript.omit([line], Reason.ANNOTATION)
        return " "
    if name in _TEI_METADATA:
        return ""
    if name in ("w", "pc"):  # a backspace marks a token that joins its neighbour
        join = element.get("join", "")
        token = "".join("".join(element.itertext()).split())
        return (
            " "
            + "\b" * (join in ("left", "both"))
            + token
            + "\b" * (join in ("right", "both"))
            + " "
        )
    children = (_get_tei_text(child, transcript) + (child.tail or "") for child in element)
    text = (element.text or "") + "".join(children)
    return f" {text} " if name in ("seg", "s", "p", "l", "lb", "pause") else text


def _get_person_name(person: Any) -> str:
    name = person.find("{*}persName")
    if name is None:
        return ""
    parts = [
        part for tag in ("forename", "nameLink", "surname") for part in name.iter(f"{{*}}{tag}")
    ]
    return _normalize_space(" ".join("".join(part.itertext()) for part in parts or [name]))


def _read_tei(root: Any) -> Transcript:
    transcript = Transcript("TEI")
    ids_by_name = defaultdict(list)
    for person in root.iter("{*}person"):
        ids_by_name[_get_person_name(person)].append(person.get(_XML_ID))
    names = {ids[0]: name for name, ids in ids_by_name.items() if name and len(ids) == 1}
    documents = list(root.iter("{*}TEI")) or [root]

    def visit(element: Any, conversation: str) -> None:
        name = _get_name(element)
        if name in ("u", "sp"):
            who = (element.get("who") or element.getparent().get("who", "")).replace("#", "")
            label = "".join(t for s in element.findall("{*}speaker") for t in s.itertext())
            speaker = _normalize_space(names.get(who, who) or label).rstrip(".: ") or "Unknown"
            text = " ".join(_get_tei_text(element, transcript).split())
            text = _normalize_space(re.sub(r" ?\x08+ ?", "", text))
            utterance = Utterance(speaker, text, element.sourceline, conversation=conversation)
            transcript.utterances.append(utterance)
        elif name in _TEI_NON_SPEECH or name == "p":
            line = (element.sourceline, _normalize_space(" ".join(element.itertext())))
            transcript.omit([line], Reason.NO_SPEAKER if name == "p" else Reason.ANNOTATION)
        elif name not in ("teiHeader", "TEI"):
            for child in element:
                visit(child, conversation)

    for number, document in enumerate(documents, 1):
        for child in document:
            visit(child, document.get(_XML_ID, str(number)) if len(documents) > 1 else "")
    if not transcript.utterances:
        raise NotATranscriptError("a TEI file without <u> or <sp> elements")
    return transcript


def read_xml(path: Path, data: bytes) -> Transcript:
    """Parse the ELAN or TEI file `data`. `path` is used in error messages only.

    Raises
    ------
    NotATranscriptError
        If it is XML of another schema.
    InputError
        If it is not well-formed.
    """
    try:
        root = parse_xml(data.lstrip())
    except SyntaxError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not well-formed XML; the file may be truncated. "
            "Fix it or export it again."
        ) from error
    if root.tag == "ANNOTATION_DOCUMENT":
        return _read_elan(root)
    if _get_name(root) in ("TEI", "teiCorpus", "TEI.2"):
        return _read_tei(root)
    raise NotATranscriptError(
        "XML other than ELAN and TEI is not read. If it is a transcript, export it as CSV with "
        "the columns speaker and text"
    )
