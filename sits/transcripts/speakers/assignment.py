"""Assignment of final speakers: automatic merges first, then the speaker sheet."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from sits.core.errors import InputError
from sits.transcripts.redaction import NameRedactor, is_former_name
from sits.transcripts.settings import ReadSettings
from sits.transcripts.sheet import SheetEntry, SpeakerSheet, build_sheet
from sits.transcripts.speakers.identity import (
    AUDIENCE,
    ConversationLabels,
    is_short_form,
    resolve_speakers,
)
from sits.transcripts.speakers.names import NO_AUTHOR, parse_name
from sits.transcripts.transcript import format_examples


@dataclass(frozen=True)
class Assignment:
    """The result of `assign_speakers`."""

    utterances: pd.DataFrame  # with `speaker` resolved, the original `label`, and `leave_out`
    sheet: pd.DataFrame
    notes: list[str]  # redacted
    former_names: dict[str, str]  # the new name for each name that the sheet replaces
    redactor: NameRedactor


class _SheetResolver:
    """Finds a label's row in the sheet, given the automatic speaker of each (episode, label)."""

    def __init__(self, sheet: SpeakerSheet, speakers: dict[tuple[str, str], str]) -> None:
        self._sheet, self._speakers = sheet, speakers
        self._speakers_by_label: dict[str, set[str]] = defaultdict(set)
        self._fullest_labels: dict[str, str] = {}
        for (_, label), speaker in speakers.items():
            self._speakers_by_label[label].add(speaker)
            fullest = self._fullest_labels.get(speaker, label)
            self._fullest_labels[speaker] = max(
                fullest, label, key=lambda x: len(parse_name(x).words)
            )
        self.overruled: list[str] = []  # descriptions of the aliases that were not applied

    def _is_carried_over(self, entry: SheetEntry, label: str, speaker: str) -> bool:
        """Return whether `entry` lists `label` only because of another conversation's merge."""
        if not entry.is_global:
            return False
        if entry.speaker == AUDIENCE:
            return speaker != AUDIENCE and AUDIENCE in self._speakers_by_label[label]
        words = parse_name(label).words
        fuller = [name for name in entry.aliases if is_short_form(words, parse_name(name).words)]
        people = {person for name in fuller for person in self._speakers_by_label.get(name, ())}
        if not fuller or speaker in people:
            return False
        local_words = parse_name(self._fullest_labels[speaker]).words
        is_compatible = any(
            local_words == other
            or is_short_form(local_words, other)
            or is_short_form(other, local_words)
            for other in (parse_name(name).words for name in fuller)
        )
        return not is_compatible or (
            local_words == words and bool(people & self._speakers_by_label[label])
        )

    def find_entry(
        self, conversation: str, episode: str, label: str
    ) -> tuple[SheetEntry | None, str]:
        """Return the row that applies, if any, and the name by which the label was looked up."""
        speaker = self._speakers[episode, label]
        # One row for `[deleted]` applies to `[deleted] 1`, `[deleted] 2`, ...
        name = stem if (stem := label.rpartition(" ")[0]).casefold() in NO_AUTHOR else speaker
        entry, ignored = self._sheet.find_entry(conversation, label, name, episode), None
        if entry and self._is_carried_over(entry, label, speaker):
            self.overruled.append(f"line {entry.line} in {conversation}")
            entry, ignored = (
                self._sheet.find_entry(conversation, label, name, episode, entry),
                entry,
            )
        if not entry and speaker != AUDIENCE:  # a row for `Jane Doe` also renames her `DOE`
            entry = self._sheet.find_entry(
                conversation, self._fullest_labels[speaker], name, episode, ignored
            )
        if not entry and ignored and ignored.speaker == speaker:
            name = f"{speaker} ({episode})"
            entry = SheetEntry(ignored.line, name, (), leave_out=False, is_global=False)
        return entry, name


def _describe_unmatched(sheet: SpeakerSheet, matched: set[str], has_exclusions: bool) -> list[str]:
    """Aliases are given by line only, as they may be former names; so are excluded people."""
    descriptions = []
    for entry in sheet.entries:
        if entry.speaker.casefold() not in matched:
            descriptions.append(
                f"line {entry.line}" if has_exclusions else f"{entry.speaker} (line {entry.line})"
            )
        elif any(alias.casefold() not in matched for alias in entry.aliases):
            descriptions.append(f"an alias in line {entry.line}")
    return descriptions


def _group_labels(
    utterances: pd.DataFrame, episodes: Mapping[str, str]
) -> tuple[list[ConversationLabels], list[str]]:
    """Return the labels per episode and per row. Each authorless post gets a unique label."""
    label_groups: dict[str, ConversationLabels] = {}
    labels, authorless_count = [], 0
    conversations = utterances["conversation"].tolist()
    files = utterances["file"].tolist() if "file" in utterances else conversations
    posts = "reply_to" in utterances and "id" in utterances
    are_posts = utterances["id"].notna().tolist() if posts else [False] * len(utterances)
    for conversation, file, label, is_post in zip(
        conversations, files, utterances["speaker"].tolist(), are_posts, strict=True
    ):
        episode = episodes.get(conversation, conversation)
        if episode not in label_groups:
            label_groups[episode] = ConversationLabels(episode, file, [], is_exact=is_post)
        if is_post and label.casefold() in NO_AUTHOR:
            authorless_count += 1
            label = f"{label} {authorless_count}"
        label_groups[episode].labels.append(label)
        labels.append(label)
    return list(label_groups.values()), labels


def assign_speakers(
    utterances: pd.DataFrame,
    settings: ReadSettings | None = None,
    episodes: Mapping[str, str] | None = None,
) -> Assignment:
    """Resolve each utterance's label to a speaker.

    Parameters
    ----------
    utterances : DataFrame
        With `conversation` and the label in `speaker`.
    settings : ReadSettings, optional
    episodes : mapping of str to str, optional
        For each conversation that was split at commercial breaks, its name before the split.

    Returns
    -------
    Assignment
    """
    settings, episodes = settings or ReadSettings(), episodes or {}
    label_groups, labels = _group_labels(utterances, episodes)
    automatic_speakers, merge_suggestions = resolve_speakers(label_groups, settings)
    sheet = SpeakerSheet(settings.speakers) if settings.speakers else None
    resolver = _SheetResolver(sheet, automatic_speakers) if sheet else None
    keys = list(zip(utterances["conversation"].tolist(), labels, strict=True))
    speakers: dict[tuple[str, str], str] = {}
    left_out: dict[tuple[str, str], int] = {}
    matched_names: set[str] = set()
    overridden: set[str] = set()  # automatic speakers that the sheet renames or leaves out
    listed: set[str] = set()  # speakers whose name is from the sheet
    renames = [
        (alias, entry.speaker)
        for entry in (sheet.entries if sheet else [])
        for alias in entry.aliases
    ]
    for key, count in Counter(keys).items():
        conversation, label = key
        episode = episodes.get(conversation, conversation)
        speaker = speakers[key] = automatic_speakers[episode, label]
        entry, name = resolver.find_entry(conversation, episode, label) if resolver else (None, "")
        if entry:
            matched_names.update(map(str.casefold, (entry.speaker, label, name)))
            overridden.update([speaker] if entry.speaker != speaker or entry.leave_out else [])
            renames.append((label, entry.speaker))
            listed.add(entry.speaker)
            speakers[key] = entry.speaker
            left_out.update({key: count} if entry.leave_out else {})
    if len(left_out) == len(speakers):
        raise InputError(f"{settings.speakers}: it leaves out every speaker. Clear some leave_out.")

    # A sheet also lists the automatic merges; these rename nobody.
    automatic_pairs = {(label, speaker) for (_, label), speaker in automatic_speakers.items()}
    former_names = {
        label: speaker
        for label, speaker in renames
        if (label, speaker) not in automatic_pairs and is_former_name(label, speaker)
    }
    # The suffix of `Speaker 1 (interview with Jane Doe)` is a file's name, and is redacted too.
    scoped = {name for name in speakers.values() if name not in listed and name.endswith(")")}
    redactor = NameRedactor(
        former_names,
        (name.partition(" (")[0] if name in scoped else name for name in speakers.values()),
    )
    redacted = redactor.redact_keys(sorted(scoped))
    speakers = {key: redacted.get(name, name) for key, name in speakers.items()}
    kept = {key: name for key, name in speakers.items() if key not in left_out}

    notes = []
    if sheet and (unmatched := _describe_unmatched(sheet, matched_names, bool(settings.exclude))):
        notes.append(f"Names in the speaker sheet that match nobody: {format_examples(unmatched)}.")
    if left_out:
        counts: Counter[str] = Counter()
        for key, count in left_out.items():
            counts[speakers[key]] += count
        descriptions = (f"{name} ({count})" for name, count in counts.items())
        notes.append(f"Utterances left out by the sheet: {format_examples(descriptions, 20)}.")
    if resolver and resolver.overruled:
        notes.append(
            "CHECK: a short name in the speaker sheet may be someone else, and is not merged: "
            f"{format_examples(resolver.overruled)}. To merge it, add a row with that conversation."
        )
    leader_counts = Counter(
        name
        for (_, label), name in kept.items()
        if name == label and parse_name(label).kind == "lead"
    )
    if pooled := [speaker for speaker, count in leader_counts.items() if count > 1]:
        notes.append(f"Taken as one person in every conversation: {format_examples(pooled)}.")
    notes += [
        f"Kept apart, but may be one person: {first} and {second}."
        for first, second in merge_suggestions
        if not overridden & {first, second}
    ]
    assigned = utterances.assign(
        label=labels,
        speaker=[speakers[key] for key in keys],
        leave_out=[key in left_out for key in keys],
    )
    return Assignment(
        assigned,
        build_sheet(kept, sheet),
        list(map(redactor.redact, notes)),
        former_names,
        redactor,
    )
