"""Parsing of all input files: which are transcripts, and what their conversations are named."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from sits.core.errors import InputError
from sits.io.text import get_suffix
from sits.transcripts.annotations import COMMERCIAL_BREAK, strip_annotations
from sits.transcripts.checks import check_transcript, compute_opening_key
from sits.transcripts.formats.dispatch import CONVERSION_HINTS, SUPPORTED_SUFFIXES, parse_file
from sits.transcripts.formats.slack import EXPORT_INDEX_FILES, link_slack_files
from sits.transcripts.inputs import (
    InputFile,
    check_input_size,
    check_utterance_count,
    expand_archive,
    open_file,
)
from sits.transcripts.labels import classify_label
from sits.transcripts.listing import (
    JAVA_SUFFIXES,
    Paths,
    format_file_name,
    is_excluded,
    name_files,
    normalize_paths,
)
from sits.transcripts.prose import ends_sentence
from sits.transcripts.settings import ReadSettings
from sits.transcripts.transcript import (
    NotATranscriptError,
    Reason,
    Transcript,
    UnreadableFileError,
    describe_problem,
    format_examples,
)

SKIPPED = "skipped"  # the format of a file that is not a transcript
_MAX_PROBE_BYTES = 2**24  # of a file with an unknown suffix
_DOCUMENTATION_NAME = re.compile(
    r"(?:read_?me|licen[cs]e|changelog|codebook|requirements|makefile|snakefile)\b", re.IGNORECASE
)
_NO_SUFFIX = re.compile(r"|\.trn|.*[\s_-].*|\.\d+")
# A directory often has these beside the transcripts: articles, metadata, or the unconverted copy.
_INCIDENTAL_SUFFIXES = (".pdf", ".xml", ".eaf")


@dataclass
class ParsedFiles:
    """Every input file by display name, in order; a skipped one has the format `SKIPPED`."""

    transcripts: dict[str, Transcript] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256 of the files that were used
    episodes: dict[str, str] = field(default_factory=dict)  # conversation -> name before a split
    excluded_count: int = 0


def _is_convincing(transcript: Transcript) -> bool:
    """Return whether the content alone shows a conversation: named people who speak in turn."""
    rows = transcript.utterances
    counts = Counter(row.speaker for row in rows)
    if transcript.speaker_names or transcript.format in (
        "ELAN",
        "TEI",
        "CHAT",
        "Slack",
        "chat",
        "timed cues",
    ):
        return True
    recurring = [name for name, count in counts.items() if count > 1]
    lengths = [len(row.text) for row in rows]
    return (
        len(recurring) > 1
        and sum(counts[name] for name in recurring) > len(rows) / 2
        and (
            transcript.format == "table"
            or any(classify_label(name) in ("capitals", "name") for name in recurring)
        )
        and sum(ends_sentence(row.text) or row.text.count(" ") > 3 for row in rows) > len(rows) / 2
        and max(lengths) < sum(lengths) / 2
        and sum(len(text) for _, text, _ in transcript.left_out) < sum(lengths)
    )


def _parse_input(file: InputFile, settings: ReadSettings) -> tuple[Transcript, str]:
    """Return the transcript and the checksum. A name only decides how much evidence is needed."""
    suffix = get_suffix(file.path)
    if settings.speakers and file.path.resolve() == settings.speakers.resolve():
        raise NotATranscriptError("it is the speaker sheet")
    if suffix in CONVERSION_HINTS:
        raise NotATranscriptError(
            f"{suffix} files are not read. If it is a transcript, {CONVERSION_HINTS[suffix]}"
        )
    is_known = suffix in SUPPORTED_SUFFIXES or suffix in JAVA_SUFFIXES
    doubt = ""
    if not file.is_explicit:
        if _DOCUMENTATION_NAME.match(file.path.name) or file.path.name in EXPORT_INDEX_FILES:
            doubt = "it describes the data, and contains no conversation"
        elif not is_known and not _NO_SUFFIX.fullmatch(suffix):
            doubt = f"no conversation was found in this {suffix} file"
    if doubt and not is_known and file.size > _MAX_PROBE_BYTES:
        raise NotATranscriptError(f"a large {suffix} file is read only if you name it")
    try:
        data = file.load()
        transcript = parse_file(file.path, data, settings)
    except (InputError, NotATranscriptError) as error:
        if isinstance(error, UnreadableFileError):
            raise
        if doubt:
            raise NotATranscriptError(doubt) from error
        if file.is_explicit or isinstance(error, NotATranscriptError):
            raise
        if suffix in _INCIDENTAL_SUFFIXES:
            raise UnreadableFileError(describe_problem(file.path, error)) from error
        if is_known:
            raise
        raise NotATranscriptError(describe_problem(file.path, error)) from error
    if doubt and not _is_convincing(transcript):
        raise NotATranscriptError(doubt)
    if suffix == ".pdf" and not file.is_explicit and not _has_dialogue(transcript):
        raise UnreadableFileError("too few turns for a transcript. Name the file to read it")
    return transcript, hashlib.sha256(data).hexdigest()


def _has_dialogue(transcript: Transcript) -> bool:
    """Return False for an article, whose captions or quoted excerpts resemble a few long turns."""
    rows = transcript.utterances
    lengths = sorted((len(row.text) for row in rows), reverse=True)
    recurring_count = sum(count > 1 for count in Counter(row.speaker for row in rows).values())
    is_dominated = sum(lengths[:3]) > max(15_000, 0.7 * sum(lengths))
    return (recurring_count > 0 or len(rows) <= 8) and not is_dominated


def _name_conversations(transcripts: dict[str, Transcript], files: dict[str, InputFile]) -> None:
    """Name a conversation after its file's stem or its id, with more of the path if ambiguous."""
    candidates: dict[tuple[str, str], list[str]] = {}
    sources = {}
    for name, transcript in transcripts.items():
        stem = Path(name.removesuffix(".gz"))
        stem = stem.with_suffix("") if get_suffix(stem) in SUPPORTED_SUFFIXES else stem
        sources[name] = f"{stem.parent.as_posix()}/" if transcript.spans_directory else name
        if transcript.spans_directory:
            directory = stem.parent.name or format_file_name(
                files[name].path.absolute().resolve().parent.name
            )
            candidates[sources[name], ""] = [directory or "channel", sources[name]]
            continue
        for own_name in dict.fromkeys(row.conversation for row in transcript.utterances):
            candidates[name, own_name] = (
                [own_name, f"{stem.as_posix()}/{own_name}", f"{name}/{own_name}"]
                if own_name
                else [stem.name, stem.as_posix(), name]
            )
    for _ in range(4):
        counts = Counter(options[0] for options in candidates.values())
        for options in candidates.values():
            if counts[options[0]] > 1 and options[1:]:
                del options[0]
    for name, transcript in transcripts.items():
        for row in transcript.utterances:
            row.conversation = candidates[sources[name], row.conversation][0]


def _remove_annotations(transcript: Transcript, split_at_breaks: bool) -> dict[str, str]:
    """Remove annotations and split at commercial breaks; return each part's conversation."""
    kept = []
    episodes = {}
    part_indices: Counter[str] = Counter()
    started: set[str] = set()
    split = split_at_breaks and any(
        COMMERCIAL_BREAK.search(row.text) for row in transcript.utterances
    )
    for row in transcript.utterances:
        if row.id is not None:  # a post is kept unchanged, even if empty: others reply to it
            kept.append(row)
            continue
        kept_count, episode = len(kept), row.conversation
        removed = COMMERCIAL_BREAK.findall(row.text)
        for index, fragment in enumerate(
            COMMERCIAL_BREAK.split(row.text) if removed else [row.text]
        ):
            if index and episode in started:
                started.remove(episode)
                part_indices[episode] += 1
            if text := strip_annotations(fragment, removed):
                name = f"{episode} part {part_indices[episode] + 1}" if split else episode
                episodes[name] = episode
                started.add(episode)
                is_unchanged = text == row.text and name == episode
                kept.append(row if is_unchanged else replace(row, text=text, conversation=name))
        if len(kept) == kept_count:
            removed = [f"{row.speaker}: {row.text}"]
        if removed:
            transcript.omit([(row.line or 0, " ".join(removed))], Reason.ANNOTATION)
    transcript.utterances = kept
    return episodes


def _handle_copies(parsed: ParsedFiles, files: dict[str, InputFile]) -> None:
    """Warn of a meeting saved in several formats; skip a copy that is archived or unconverted."""

    def is_secondary(name: str) -> bool:
        suffix = get_suffix(files[name].path)
        is_unusual = suffix in _INCIDENTAL_SUFFIXES or not (
            suffix in SUPPORTED_SUFFIXES or _NO_SUFFIX.fullmatch(suffix)
        )
        return not files[name].is_explicit and (files[name].is_member or is_unusual)

    originals: dict[str, str] = {}
    for name in sorted(parsed.checksums, key=is_secondary):
        transcript = parsed.transcripts[name]
        keys = [
            compute_opening_key(transcript),
            parsed.checksums[name] * bool(transcript.utterances),
        ]
        original = next((originals[key] for key in keys if key in originals), None)
        if original is None:
            originals.update(dict.fromkeys(filter(None, keys), name))
            continue
        lengths = [
            sum(len(row.text) for row in parsed.transcripts[n].utterances) for n in (name, original)
        ]
        if is_secondary(name) and not is_secondary(original) and lengths[0] <= 1.1 * lengths[1]:
            parsed.transcripts[name] = Transcript(SKIPPED, notes=[f"it is a copy of {original}"])
            del parsed.checksums[name]
        elif keys[0]:
            transcript.warnings.append(
                f"starts like {original}: if it is a copy, leave one out (--exclude)"
            )


def parse_files(paths: Paths, settings: ReadSettings) -> ParsedFiles:
    """Parse every file at or under `paths`, with the labels as written.

    Raises
    ------
    InputError
        If a transcript cannot be parsed, there is none, or there are too many utterances.
    """
    explicit = normalize_paths(paths)
    explicit_set = set(explicit)
    parsed = ParsedFiles()
    files: dict[str, InputFile] = {}
    for name, path in name_files(explicit).items():
        is_kept = not is_excluded(name, settings.exclude)
        for file in (
            expand_archive(open_file(name, path, path in explicit_set), settings.exclude)
            if is_kept
            else [None]
        ):
            parsed.excluded_count += file is None
            files.update({file.name: file} if file else {})
    check_input_size(list(files.values()))
    utterance_count = 0
    for name, file in files.items():
        try:
            parsed.transcripts[name], parsed.checksums[name] = _parse_input(file, settings)
        except NotATranscriptError as error:
            parsed.transcripts[name] = Transcript(SKIPPED, notes=[str(error)])
            if isinstance(error, UnreadableFileError):
                parsed.transcripts[name].warnings.append(f"not read: {error}")
        utterance_count += len(parsed.transcripts[name].utterances)
        check_utterance_count(file.path, utterance_count)
    _handle_copies(parsed, files)
    link_slack_files(parsed.transcripts)
    _name_conversations(parsed.transcripts, files)
    for transcript in parsed.transcripts.values():
        parsed.episodes.update(_remove_annotations(transcript, settings.split_at_breaks))
        transcript.left_out.sort(key=lambda omission: omission[0])
        if not transcript.utterances and transcript.format != SKIPPED:
            transcript.format = SKIPPED
            transcript.notes = [
                "it names the users"
                if transcript.speaker_names and not transcript.left_out
                else "nobody says anything in it"
            ]
        check_transcript(transcript)
    if not any(transcript.utterances for transcript in parsed.transcripts.values()):
        reasons = [
            f"\n  {name}: {'; '.join(t.notes).rstrip('.')}."
            for name, t in parsed.transcripts.items()
        ]
        reasons += [f"\n  Excluded files: {parsed.excluded_count}."] * bool(parsed.excluded_count)
        raise InputError(
            f"{format_examples(explicit)}: no transcript here. Give text with a label before each "
            "turn (`NAME: text`), subtitles, or a table with speaker and "
            f"text.{''.join(reasons[:8])}"
        )
    return parsed
