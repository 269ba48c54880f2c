"""Chat logs with a time on every message: Zoom and WhatsApp.

Reactions, quoted replies and notices are recognized by their structure, so that the interface
language does not matter. The word lists are model-written.
"""

import re
from dataclasses import dataclass

import regex

from sits.transcripts.formats.layouts import normalize_line
from sits.transcripts.settings import ReadSettings
from sits.transcripts.times import CLOCK, parse_seconds
from sits.transcripts.transcript import Line, Reason, Transcript, Utterance

_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"
_TIME = r"(?:[^\W\d]{2,4}\.? ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?: ?[^\W\d]{1,6}\.?(?: ?m\.)?)?"
_WHATSAPP_PREFIX = rf"(?:\[?{_DATE},? {_TIME}(?:\]| [-–])|\[{_TIME}, {_DATE}\]) "
_FROM = r"(?i:From|Von|De|Van|Da|Från|Fra|Od|Dari|Từ|От|Kimden|来自|從|从|開始|送信元|발신자)"
_TO = (
    r"(?:[Tt]o|[Aa]n|[Àà]|[Aa]|[Pp]ara|naar|[Aa]an|till?|do|[Kk]e|đến|[Кк]ому|Kime"
    r"|对|至|到|に|수신자)"
)
_WHATSAPP = re.compile(rf"{_WHATSAPP_PREFIX}(?P<name>[^:\"“„«]{{1,100}}):(?: |$)")
_WHATSAPP_NOTICE = re.compile(_WHATSAPP_PREFIX)
_HEADERS = [
    _WHATSAPP,
    re.compile(rf"(?:{_DATE} )?(?P<time>{CLOCK})\s{_FROM}\s(?P<route>[^:：]{{1,200}})[:：]"),
    re.compile(rf"(?P<time>{CLOCK})\t(?!\d+:\d)(?P<route>[^\t]{{1,200}}?)(?: ?:(?:\s|$)|\t)"),
]
_ROUTE_SEPARATOR = re.compile(rf"\s{_TO}\s")
_EVERYONE = re.compile(
    r"(?:everyone|all\b|alle[n]?\b|tod[oa]s|tous|tout le monde|iedereen|tutti|alla$"
    r"|wszystkich|semua"
    r"|mọi người|все|herkes|所有人|全員|皆様|모두|hosts? and panelists|panelists|waiting room)",
    re.IGNORECASE,
)
_DIRECT = re.compile(
    r"[(（][^()]{0,20}(?:dire[ckt]|priv|prywat|личн|私|ダイレクト|プライベート|다이렉트)[^()]{0,20}[)）]$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"<[^<>/=]{3,60}>|null|(?:\w+ ){1,2}omitted|\S+\.\w{3,4} \([^()]{5,30}\)"
    r"|(?:This message was deleted|You deleted this message|Missed (?:group )?(?:voice|video) call"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje"
    r"|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Dit bericht is verwijderd|Mensagem apagada|Questo messaggio è stato eliminato"
    r"|Данное сообщение удалено)\.?|Messages and calls are end-to-end encrypted.*"
)
_LEFT_TO_RIGHT_MARK = "\u200e"  # iOS puts it before all text that WhatsApp generates
_GENERATED_SUFFIX = re.compile(r"\u200e(?:<[^<>]{3,200}>|\w+ omitted)$|<\w+(?: \w+){1,5}\.?>$")
_EMOJI = r"(?:\p{Extended_Pictographic}|\p{Regional_Indicator}|[\d#*]\ufe0f?\u20e3)"
_QUOTED = regex.compile(
    r"(?P<prefix>[^\n\"“„«「]{0,45})[\"“„«「](?P<quote>.{1,400}?)[\"”“»」]"
    r"(?P<suffix>[^\n\"”“»」]{0,30})(?:\n|$)",
    regex.DOTALL,
)
_ENGLISH_REACTION = regex.compile(
    rf"Reacted to .{{1,400}} with \"?\S{{1,30}}|Removed an? \S+ (?:reaction )?from .{{1,400}}"
    rf"|[^\n]{{1,100}}(?:\.\.\.|…) \w+ \"{_EMOJI}\S{{0,10}}\"(?: \w+)?",
    regex.DOTALL,
)
_ENGLISH_REPLY = re.compile(
    r"Replying to [\"“].{0,200}?(?:(?:\.\.\.|…)[\"”]|[\"”]$|$):?", re.MULTILINE
)
_REACTION_SUMMARY = regex.compile(rf"[^:\n]{{1,200}}:{_EMOJI}\S{{0,10}}")
_QUOTE_KEY_LENGTH = 12


@dataclass(slots=True)
class _Message:
    line: int
    sender: str
    recipient: str
    start: float | None
    is_whatsapp: bool
    parts: list[str]


def _match_header(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line[:300]) for pattern in _HEADERS)), None)


def is_chat(lines: list[Line]) -> bool:
    """Return whether `lines` start like a Zoom or WhatsApp chat log."""
    texts = [text for _, line in lines[:200] if (text := normalize_line(line[:300]))]
    is_header = [bool(_match_header(text) or _WHATSAPP_NOTICE.match(text)) for text in texts]
    return any(is_header[:3]) and sum(is_header) > len(texts) / 8 and any(map(_match_header, texts))


def _split_route(route: str, has_from: bool) -> tuple[str, str]:
    """Split `Ann to Everyone` into sender and recipient; a name may contain the separator."""
    splits = [(route[: m.start()], route[m.end() :]) for m in _ROUTE_SEPARATOR.finditer(route)]
    public = [split for split in splits if _EVERYONE.match(split[1])]
    if public or _DIRECT.search(route):
        return (public or splits or [(route, route)])[0]
    english = [m for m in re.finditer(" [Tt]o ", route) if has_from]
    return (route[: english[0].start()], route[english[0].end() :]) if english else (route, "")


def _split_messages(lines: list[Line], transcript: Transcript) -> list[_Message]:
    messages: list[_Message] = []
    in_message = False
    for number, line in lines:
        text = normalize_line(line)
        if header := _match_header(text):
            is_whatsapp = header.re is _WHATSAPP
            if is_whatsapp:
                sender, recipient, start = header["name"].removeprefix("~"), "", None
            else:
                sender, recipient = _split_route(header["route"].strip(), header.re is _HEADERS[1])
                start = parse_seconds(header["time"])
            text = text[header.end() :].strip()
            messages.append(_Message(number, sender.strip(), recipient, start, is_whatsapp, []))
            in_message = not (
                is_whatsapp and line.partition(": ")[2].startswith(_LEFT_TO_RIGHT_MARK)
            )
        elif _WHATSAPP_NOTICE.match(text):
            in_message = False
        if in_message and messages[-1].is_whatsapp:
            suffix = _GENERATED_SUFFIX.search(line.rstrip()[-210:])
            if suffix or _PLACEHOLDER.fullmatch(text[:400]):
                generated = normalize_line(suffix[0]) if suffix else text
                transcript.omit([(number, generated)], Reason.NOTICE)
                text = text.removesuffix(generated).strip()
        if not in_message:
            transcript.omit([(number, text)], Reason.NOTICE)
        elif text:
            messages[-1].parts.append(text)
    return messages


def _make_quote_key(text: str) -> str:
    return "".join(text[:100].split())[:_QUOTE_KEY_LENGTH]


def _strip_zoom_markup(message: _Message, earlier: set[str], transcript: Transcript) -> str:
    """Return the sender's own text: empty for a reaction, and a reply without its quotation."""
    parts = message.parts[:1]
    for part in message.parts[1:]:
        if _REACTION_SUMMARY.fullmatch(part):
            transcript.omit([(message.line, part)], Reason.NOTICE)
        else:
            parts.append(part)
    text = "\n".join(parts)
    end, reason = 0, Reason.QUOTATION
    if len(text) < 500 and _ENGLISH_REACTION.fullmatch(text) and regex.search(f'{_EMOJI}|"', text):
        end, reason = len(text), Reason.NOTICE
    elif (match := _QUOTED.match(text)) and (wording := match["prefix"] + match["suffix"]).strip():
        quote = match["quote"].strip()
        is_truncated = quote.endswith(("...", "…"))
        is_quotation = is_truncated or _make_quote_key(quote) in earlier
        has_emoji = regex.search(_EMOJI, wording)
        if is_quotation and match.end() == len(text) and has_emoji and len(wording) > 8:
            end, reason = len(text), Reason.NOTICE
        elif is_quotation and match.end() < len(text) and not re.search("[.?!,]", wording):
            end = match.end()
    if not end and (reply := _ENGLISH_REPLY.match(text)):
        end = reply.end()
    transcript.omit([(message.line, text[:end].replace("\n", " "))], reason)
    return text[end:]


def read_chat(lines: list[Line], settings: ReadSettings) -> Transcript:
    """Parse a chat log into an utterance per message.

    Direct messages are left out unless `settings.direct_messages` is set.
    """
    transcript = Transcript("chat")
    messages = _split_messages(lines, transcript)
    senders = {message.sender for message in messages}
    earlier: set[str] = set()
    for message in messages:
        # In an unknown interface language, a direct message is one to another participant.
        routes = [
            (message.sender[: m.start()], message.sender[m.end() :])
            for m in _ROUTE_SEPARATOR.finditer(message.sender)
        ]
        recipients = [message.recipient, *(recipient for _, recipient in routes)]
        names = (re.sub(r"\s?[(（][^()]*[)）]$", "", recipient) for recipient in recipients)
        is_direct = any(name in senders for name in names if name) or bool(message.recipient)
        if is_direct and not _EVERYONE.match(message.recipient) and not settings.direct_messages:
            transcript.omit([(message.line, " ".join(message.parts) or "-")], Reason.DIRECT_MESSAGE)
            continue
        if message.is_whatsapp:
            text = " ".join(message.parts)
        else:
            text = _strip_zoom_markup(message, earlier, transcript)
            earlier.add(_make_quote_key(text))
        if (text := " ".join(text.split())) and message.sender:
            transcript.utterances.append(
                Utterance(message.sender, text, message.line, message.start)
            )
    return transcript
