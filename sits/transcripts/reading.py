"""Paths to utterances: parse the files, resolve the speakers and redact former names."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

import pandas as pd

from sits.transcripts.collection import ParsedFiles, parse_files
from sits.transcripts.listing import Paths
from sits.transcripts.redaction import NameRedactor
from sits.transcripts.renumbering import build_turn_index
from sits.transcripts.settings import ReadSettings
from sits.transcripts.speakers.assignment import assign_speakers
from sits.transcripts.transcript import Reason, format_examples
from sits.transcripts.turns import number_turns

_COLUMN_TYPES = {
    **dict.fromkeys(("conversation", "speaker", "text", "id", "reply_to"), "str"),
    **{
        "start": "float64",
        "end": "float64",
        "line": "Int64",
        "word_times": "object",
        "metadata": "object",
    },
}


@dataclass(frozen=True)
class Reading:
    """The result of `read_transcripts`.

    `left_out`, `former_names`, `turn_index` and the `aliases` and `conversation` columns of
    `speakers` are private. The other attributes have no excluded file, no absolute path and,
    outside the spoken text, no former name of a renamed person.

    Attributes
    ----------
    utterances : DataFrame
        `conversation, turn, speaker, text`; where known `start, end`, `id, reply_to` and
        `word_times`; `file, line`.
    files : DataFrame
        A row per file: its format, counts, notes and warnings, or why it was skipped.
    speakers : DataFrame
        The speaker sheet.
    left_out : DataFrame
        `file, line, text, reason` of all text that is in no utterance.
    notes : list of str
        About speakers: suggested merges, and what the sheet did.
    metadata : DataFrame
        Indexed like `utterances`: the input tables' other columns as strings, "" where empty.
    turn_index : DataFrame
        See `renumbering.build_turn_index`.
    checksums : dict of str to str
        The SHA-256 of each file that was used (after decompression), by its name in `files`.
    excluded_count : int
        The number of files that the setting `exclude` matched.
    former_names : dict of str to str
        The new name for each name that the sheet replaces.
    former_name_mentions : dict of str to int
        By new name, the number of utterances whose text contains the former name.
    """

    utterances: pd.DataFrame
    files: pd.DataFrame
    speakers: pd.DataFrame
    left_out: pd.DataFrame
    notes: list[str]
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame)
    turn_index: pd.DataFrame = field(default_factory=pd.DataFrame)
    checksums: dict[str, str] = field(default_factory=dict)
    excluded_count: int = 0
    former_names: dict[str, str] = field(default_factory=dict)
    former_name_mentions: dict[str, int] = field(default_factory=dict)

    @cached_property
    def _redactor(self) -> NameRedactor:
        return NameRedactor(self.former_names, self.speakers["speaker"])

    def redact(self, text: str) -> str:
        """Return `text` with the former names of renamed people replaced by their new names."""
        return self._redactor.redact(text)


def _build_utterance_frame(parsed: ParsedFiles) -> pd.DataFrame:
    rows = [row for transcript in parsed.transcripts.values() for row in transcript.utterances]
    frame = pd.DataFrame(
        {
            name: pd.Series(list(map(attrgetter(name), rows)), dtype=dtype)  # type: ignore[call-overload]
            for name, dtype in _COLUMN_TYPES.items()
        }
    )
    frame["file"] = [name for name, t in parsed.transcripts.items() for _ in t.utterances]
    return frame


def _build_metadata_frame(utterances: pd.DataFrame, redactor: NameRedactor) -> pd.DataFrame:
    records = [record or {} for record in utterances["metadata"]]
    keys = dict.fromkeys(key for record in records for key in record)
    columns = {}
    for key in keys:
        # ConvoKit's `meta` fields get their own names, unless a top-level field has that name.
        name = key if key.removeprefix("meta_") in keys else key.removeprefix("meta_")
        values = [record.get(key, "") for record in records]
        if name not in utterances and any(values):
            redacted = {value: redactor.redact(value) for value in set(values)}
            columns[redactor.redact(name)] = [redacted[value] for value in values]
    return pd.DataFrame(columns, index=utterances.index, dtype=str)


def _build_file_frame(
    parsed: ParsedFiles,
    file_names: dict[str, str],
    utterances: pd.DataFrame,
    left_out: pd.DataFrame,
    redactor: NameRedactor,
) -> pd.DataFrame:
    turns = utterances.drop_duplicates(["conversation", "turn", "file"]).groupby("file")
    counts = {
        "conversations": utterances.drop_duplicates("conversation")
        .groupby("file")
        .size()
        .to_dict(),
        "turns": utterances.drop_duplicates(["conversation", "turn"])
        .groupby("file")
        .size()
        .to_dict(),
        "speakers": turns["speaker"].nunique().to_dict(),
        "left_out": left_out.groupby("file").size().to_dict(),
    }
    merges = defaultdict(list)
    renamed = utterances.loc[utterances["label"] != utterances["speaker"]]
    for file, label, speaker in renamed[["file", "label", "speaker"]].drop_duplicates().to_numpy():
        if redactor.redact(label) == label:
            merges[file].append(f"{label} -> {speaker}")
    return pd.DataFrame(
        {
            "file": file_names[name],
            "format": transcript.format,
            **{column: values.get(file_names[name], 0) for column, values in counts.items()},
            "merged": "; ".join(merges[file_names[name]]),
            "notes": redactor.redact("; ".join(transcript.notes)),
            "warnings": redactor.redact("; ".join(transcript.warnings)),
        }
        for name, transcript in parsed.transcripts.items()
    )


def _count_mentions(texts: pd.Series, redactor: NameRedactor) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for text in texts:
        # One lower-case word is taken for an ordinary word: `long`, not Ms. Long.
        names = (
            name
            for start, end, name in redactor.find_names(text)
            if not (text[start:end].isalpha() and text[start:end].islower()) or text.islower()
        )
        counts.update(dict.fromkeys(names, 1))
    return dict(counts)


def read_transcripts(paths: Paths, settings: ReadSettings | None = None) -> Reading:
    """Read files, directories and zip archives.

    Parameters
    ----------
    paths : path or iterable of paths
    settings : ReadSettings, optional

    Returns
    -------
    Reading

    Raises
    ------
    InputError
        If a transcript cannot be parsed, or there is none.
    """
    settings = settings or ReadSettings()
    parsed = parse_files(paths, settings)
    assignment = assign_speakers(_build_utterance_frame(parsed), settings, parsed.episodes)
    redactor, notes = assignment.redactor, assignment.notes
    original = number_turns(assignment.utterances)
    original["original_conversation"] = original["conversation"]
    file_names = redactor.redact_keys(parsed.transcripts)
    if assignment.former_names:
        original["file"] = original["file"].map(file_names)
        original["conversation"] = original["conversation"].map(
            redactor.redact_keys(original["conversation"])
        )
        ids = redactor.redact_keys(pd.concat([original["id"], original["reply_to"]]).dropna())
        for name in ("id", "reply_to"):
            original[name] = original[name].map(ids).astype("str")
    dropped, utterances = original[original["leave_out"]], original[~original["leave_out"]]
    if len(dropped):
        utterances = number_turns(utterances).set_axis(utterances.index)
    turn_index = build_turn_index(original, utterances)
    utterances = utterances.reset_index(drop=True)
    if (turn_index["turn"] != turn_index["original_turn"])[~turn_index["left_out"]].any():
        notes.insert(
            sum(not note.startswith("Kept apart") for note in notes),
            "leave_out changes the turn numbers. Files of labels are read with the numbers that "
            "turns have without it.",
        )
    mentions = _count_mentions(utterances["text"], redactor) if assignment.former_names else {}
    if mentions:
        descriptions = format_examples(
            (f"{name} ({count})" for name, count in mentions.items()), 20
        )
        notes.insert(
            0,
            f"Former names remain in the spoken text, in this many utterances: {descriptions}. "
            "Edit the transcripts before you share the results.",
        )
    omissions = [
        (file_names[name], line, text, str(reason))
        for name, transcript in parsed.transcripts.items()
        for line, text, reason in transcript.left_out
    ]
    omissions += [
        (file, line, text, str(Reason.SHEET))
        for file, line, text in dropped[["file", "line", "text"]].to_numpy()
    ]
    left_out = pd.DataFrame(omissions, columns=["file", "line", "text", "reason"])
    optional_columns = [
        name
        for names in (["start", "end"], ["id", "reply_to"], ["word_times"])
        for name in names
        if utterances[names[0]].notna().any()
    ]
    return Reading(
        utterances[["conversation", "turn", "speaker", "text", *optional_columns, "file", "line"]],
        _build_file_frame(parsed, file_names, utterances, left_out, redactor),
        assignment.sheet,
        left_out,
        notes,
        _build_metadata_frame(utterances, redactor),
        turn_index,
        {file_names[name]: checksum for name, checksum in parsed.checksums.items()},
        parsed.excluded_count,
        assignment.former_names,
        mentions,
    )
