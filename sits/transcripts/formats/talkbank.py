"""TalkBank's CHAT files (`.cha`)."""

import re
from pathlib import Path

from sits.core.errors import InputError
from sits.transcripts.transcript import Line, Reason, Transcript, Utterance

_TIER = re.compile(r"\*([^\s:]{1,20}):")
_BULLET = re.compile(r"[\x15•·](\d{1,10})_(\d{1,10})[\x15•·]")  # milliseconds
# Comments in brackets, events and fillers, pauses, unintelligible words, terminators, form marks.
_CODES = re.compile(
    r"\[[^\[\]]{0,200}\]|(?<!\S)[&+0]\S*|\([\d.:]{1,10}\)|\b(?:xxx|yyy|www)\b|@\S+|[<>()⌈⌉⌊⌋↑↓‡„\x15]"
)
# Lengthening, pauses within a word, stress and prosody: `bana:nas`, `rhi^noceros`.
_WORD_INTERNAL_CODES = re.compile(r"(?<=[^\W\d]):+|[\^ˈˌ≠°∆∇≈≋⇗↗→↘⇘☺▔▁◉⁎⁇∙]")


def is_talkbank(text: str) -> bool:
    """Return whether `text` starts with a CHAT header."""
    return text.lstrip().startswith(("@UTF8", "@Begin"))


def read_talkbank(path: Path, lines: list[Line]) -> Transcript:
    """Parse the main tiers of a CHAT file, without their codes. `path` is for messages."""
    tiers: list[tuple[int, list[str]]] = []
    for line_number, line in lines:
        if line.startswith(("*", "%", "@")) or not tiers:
            tiers.append((line_number, []))
        tiers[-1][1].append(line.strip())
    transcript = Transcript("CHAT")
    names = {}
    for line_number, parts in tiers:
        text = " ".join(parts)
        if text.startswith("@Participants:"):
            people = [entry.split() for entry in text.partition(":")[2].split(",")]
            names = {entry[0]: entry[1] for entry in people if len(entry) > 2}
        elif tier := _TIER.match(text):
            times = [int(time) / 1000 for bullet in _BULLET.findall(text) for time in bullet]
            speech = _CODES.sub("", _BULLET.sub("", text[tier.end() :])).replace("_", " ")
            speech = _WORD_INTERNAL_CODES.sub("", speech).replace("+", " ")
            start, end = (times[0], times[-1]) if times else (None, None)
            transcript.utterances.append(Utterance(tier[1], speech, line_number, start, end))
        elif text.startswith("*"):
            raise InputError(f"{path}, line {line_number}: a turn must start like `*ANN:`. Fix it.")
        elif text.startswith("%"):
            transcript.omit([(line_number, text)], Reason.ANNOTATION)
    if not any(parts[0].startswith("@End") for _, parts in tiers):
        transcript.warnings.append("there is no @End: is the file truncated?")
    if names:
        transcript.notes.append(
            "speakers: " + ", ".join(f"{c} is {name}" for c, name in names.items())
        )
    return transcript
