"""Slack exports: a directory per channel, a JSON file per day, and `users.json` beside them."""

import html
import re
from pathlib import Path
from typing import Any

from sits.transcripts.formats.json_values import format_value
from sits.transcripts.settings import ReadSettings
from sits.transcripts.times import parse_seconds
from sits.transcripts.transcript import Reason, Transcript, Utterance

EXPORT_INDEX_FILES = frozenset(
    f"{name}.json"
    for name in (
        "users",
        "org_users",
        "channels",
        "groups",
        "dms",
        "mpims",
        "integration_logs",
        "canvases",
        "lists",
        "file_conversations",
        "huddle_transcripts",
    )
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_DIRECT_CHANNEL = re.compile(r"D(?=[A-Z]*\d)[A-Z\d]{8,11}|mpdm-.+")
_SPOKEN_SUBTYPES = (None, "", "thread_broadcast", "me_message", "file_share", "file_comment")
_MENTION = re.compile(r"(?<=@)[UW][A-Z\d]{3,20}\b")
_REFERENCE = re.compile(r"<([@#!]|(?=[a-z]{2,10}:))([^<>|]{1,2000})(?:\|([^<>]{0,500}))?>")


def is_slack(root: Any) -> bool:
    """Return whether the JSON value `root` is a list of Slack messages."""
    is_list = isinstance(root, list) and bool(root) and all(isinstance(m, dict) for m in root)
    return (
        is_list and all("ts" in m for m in root) and any(m.get("type") == "message" for m in root)
    )


def is_user_list(root: Any) -> bool:
    """Return whether the JSON value `root` is the `users.json` of an export."""
    is_list = isinstance(root, list) and bool(root) and all(isinstance(u, dict) for u in root)
    return is_list and all(
        "id" in u and ("profile" in u or "real_name" in u) and "text" not in u for u in root
    )


def _get_profile_name(profile: Any) -> str:
    if not isinstance(profile, dict):
        return ""
    records = [profile, nested] if isinstance(nested := profile.get("profile"), dict) else [profile]
    names = (format_value(record.get(key)) for key in ("real_name", "name") for record in records)
    return next(filter(None, names), "")


def read_users(users: list[dict[str, Any]]) -> Transcript:
    """Return a transcript with only `speaker_names`, for `link_slack_files`."""
    return Transcript(
        "Slack", speaker_names={format_value(user["id"]): _get_profile_name(user) for user in users}
    )


def _format_reference(match: re.Match[str]) -> str:
    sigil, target, label = match.groups()
    return sigil.replace("!", "@") + (label or target).removeprefix("@")


def read_slack(path: Path, messages: list[dict[str, Any]], settings: ReadSettings) -> Transcript:
    """Parse one file of a Slack export, without notices, bots and quoted lines.

    Parameters
    ----------
    path : Path
        A file named after a day belongs to the conversation of its directory.
    messages : list of dict
    settings : ReadSettings

    Returns
    -------
    Transcript
        With user ids as speakers and Unix times; `line` is the message's index from 1.
    """
    transcript = Transcript("Slack")
    is_day = bool(_DAY.fullmatch(path.name))
    transcript.spans_directory = is_day
    is_direct = is_day and _DIRECT_CHANNEL.fullmatch(path.parent.name)
    for number, message in enumerate(messages, 1):
        user_id = format_value(message.get("user"))
        text = html.unescape(_REFERENCE.sub(_format_reference, format_value(message.get("text"))))
        if name := _get_profile_name(message.get("user_profile")):
            transcript.speaker_names[user_id] = name
        is_bot = ("bot_id" in message and "client_msg_id" not in message) or user_id == "USLACKBOT"
        if is_direct and not settings.direct_messages:
            transcript.omit([(number, text or "-")], Reason.DIRECT_MESSAGE)
        elif message.get("subtype") not in _SPOKEN_SUBTYPES or is_bot or not (user_id and text):
            transcript.omit([(number, text or "(no text)")], Reason.NOTICE)
        else:
            lines = text.split("\n")
            transcript.omit(((number, x) for x in lines if x.startswith(">")), Reason.QUOTATION)
            text = " ".join(line for line in lines if not line.startswith(">"))
            start = parse_seconds(format_value(message["ts"]))
            transcript.utterances.append(Utterance(user_id, text, number, start))
    transcript.utterances.sort(key=lambda utterance: utterance.start or 0)
    return transcript


def link_slack_files(transcripts: dict[str, Transcript]) -> None:
    """Replace user ids by the names that any file gives, and count times from a channel's start.

    `transcripts` is keyed by relative path, in order, and is modified in place.
    """
    slack_files = {name: t for name, t in transcripts.items() if t.format == "Slack"}
    names = {
        key: name for t in slack_files.values() for key, name in t.speaker_names.items() if name
    }
    ids_by_name: dict[str, str] = {}
    for user_id, name in names.items():  # two accounts with one name stay two speakers
        if ids_by_name.setdefault(name, user_id) != user_id:
            names[user_id] = f"{name} ({user_id})"
    origins: dict[str, float] = {}
    for file_name, transcript in slack_files.items():
        channel = file_name.rpartition("/")[0] if transcript.spans_directory else file_name
        for row in transcript.utterances:
            row.speaker = names.get(row.speaker, row.speaker)
            row.text = _MENTION.sub(lambda match: names.get(match[0], match[0]), row.text)
            if row.start is not None:
                row.start = round(row.start - origins.setdefault(channel, row.start), 6)
