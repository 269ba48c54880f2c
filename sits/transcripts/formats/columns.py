"""Assignment of roles to the columns of a table or the fields of JSON records."""

import re
from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.tables.grid import normalize_column_name
from sits.transcripts.settings import ReadSettings
from sits.transcripts.transcript import NotATranscriptError, format_examples

_MAX_PROBED_COLUMNS = 100
_CONVERSATIONS = """conversation conv convo dialogue dialog thread discussion meeting debate episode
    interview hearing transcript session call recording chat focus_group link submission"""
# The likeliest name first. Model-written.
DEFAULT_COLUMN_NAMES = {
    role: names.split()
    for role, names in {
        "text": """text utterance transcript sentence speech body selftext content message dialogue
            dialog utterance_text transcript_text transcription speech_text message_text
            comment_text comment_body post_text turn_text full_text spoken_words spoken_text
            statement comment post words line quote said response caption
            texte texto tekst testo beitrag äußerung""",
        "speaker": """speaker speaker_name speakername speaker_label speaker_id speakerid author
            author_name username user_name user participant participant_name character
            character_name person who name sender sender_name from spk talker interlocutor poster
            participant_id author_id user_id person_id actor role sprecher redner locuteur orateur
            hablante orador spreker""",
        "conversation": " ".join(f"{n} {n}_id {n}_name {n}_title {n}_number {n}_no"
                                 for n in _CONVERSATIONS.split())
        + " conversationid root show document doc doc_id file filename file_name file_id",
        "start": """start start_time starttime start_seconds start_sec start_s start_ms begin
            begin_time onset time_start timestamp time_stamp time timecode
            start_time_ms start_msec begin_time_msec timestamp_ms time_ms offset_milliseconds
            datetime date_time created_utc created_at sent_at date_unixtime""",
        "end": """end end_time endtime end_seconds end_sec end_s end_ms stop stop_time time_end
            end_time_ms end_msec end_time_msec""",
        "id": "id post_id comment_id message_id utterance_id utt_id tweet_id",
        "reply_to": """reply_to replyto reply_to_id in_reply_to in_reply_to_id parent_id parent
            parent_post_id parent_comment_id parentid replies_to in_reply_to_status_id""",
    }.items()
}  # fmt: skip


def get_expected_names(settings: ReadSettings, *roles: str) -> set[str]:
    """Return the normalized default and user-given column names of `roles` (default: all)."""
    named = [
        name
        for role, name in settings.columns.items()
        if name and role in (roles or DEFAULT_COLUMN_NAMES)
    ]
    return {
        *map(normalize_column_name, named),
        *(name for role in roles or DEFAULT_COLUMN_NAMES for name in DEFAULT_COLUMN_NAMES[role]),
    }


def _is_prose(column: pd.Series) -> bool:
    return bool(len(column)) and column.head(200).str.count(" ").mean() >= 4


def _matches_role(role: str, name: str, column: pd.Series) -> bool:
    if role == "text":  # `sentence` and `line` are often numbers
        return bool(column.head(1000).str.contains(r"[^\d\s.,:-]").any())
    if role == "conversation":
        repeats = column.nunique() < len(column) or normalize_column_name(name).startswith(
            "conversation"
        )
        return (
            repeats and not column.head(200).str.len().mean() > 200 and bool((column != "").any())
        )
    return role == "reply_to" or bool((column != "").any())


def _index_columns(frame: pd.DataFrame) -> dict[str, str]:
    """The first column for each key. `Text (English)` also answers to `text`."""
    names = frame.columns[::-1]
    unqualified = {normalize_column_name(re.split(r"[(\[]", name)[0]): name for name in names}
    return unqualified | {normalize_column_name(name): name for name in names}


def _resolve_column_name(frame: pd.DataFrame, name: str) -> list[str]:
    """The columns that the user means; `season+episode` is two."""
    keys = _index_columns(frame)
    if name in frame:
        return [name]
    parts = [name] if normalize_column_name(name) in keys else name.split("+")
    return (
        [keys[normalize_column_name(part)] for part in parts]
        if all(normalize_column_name(part) in keys for part in parts)
        else []
    )


def find_columns(path: Path, frame: pd.DataFrame, settings: ReadSettings) -> dict[str, list[str]]:
    """Find the columns of each role. A name in `settings.columns` takes precedence.

    Parameters
    ----------
    path : Path
        Used in error messages only.
    frame : DataFrame of str
    settings : ReadSettings

    Returns
    -------
    dict of str to list of str
        Column names by role; several are concatenated.

    Raises
    ------
    InputError, NotATranscriptError
        If `speaker` or `text` is missing; the former if the table looks like a transcript.
    """
    keys = _index_columns(frame)
    explicit = {
        role: _resolve_column_name(frame, name) for role, name in settings.columns.items() if name
    }
    columns: dict[str, list[str]] = {role: names for role, names in explicit.items() if names}
    for role, default_names in DEFAULT_COLUMN_NAMES.items():
        if role in columns or settings.columns.get(role) == "":  # type: ignore[call-overload]
            continue
        assigned = {name for names in columns.values() for name in names}
        names = [keys[key] for key in default_names if key in keys and keys[key] not in assigned]
        if name := next((name for name in names if _matches_role(role, name, frame[name])), None):
            season = (
                role == "conversation"
                and "episode" in normalize_column_name(name)
                and "season" in keys
            )
            columns[role] = [keys["season"], name] if season else [name]
    missing = [role for role in ("speaker", "text") if role not in columns]
    if not missing:
        return columns
    if missing == ["text"] and len(frame) > 2 and frame[columns["speaker"][0]].is_unique:
        raise NotATranscriptError(
            "no text column. If it is a speaker sheet, pass it with --speakers"
        )
    problem = (
        f"no {' or '.join(missing)} column (or an empty one) among "
        f"{format_examples(frame.columns, 12)}. "
        f"Name it with --column {missing[0]}=NAME"
    )
    prose = any(_is_prose(frame[name]) for name in frame.columns[:_MAX_PROBED_COLUMNS])
    people = columns.get("speaker") or list(frame.columns[:_MAX_PROBED_COLUMNS])
    recurring = any(1 < frame[name].nunique() <= 0.7 * len(frame) for name in people)
    in_sequence = "speaker" in columns and keys.keys() & {"turn", "line", "start", "reply_to"}
    if (recurring and (prose or in_sequence)) or keys.keys() & DEFAULT_COLUMN_NAMES["text"][:3]:
        raise InputError(f"{path}: {problem}, or leave the file out (--exclude).")
    raise NotATranscriptError(problem)
