"""Resolution of labels to people. Unambiguous merges are applied; others are suggested."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

from rapidfuzz.distance import OSA

from sits.transcripts.labels import classify_label
from sits.transcripts.settings import ReadSettings
from sits.transcripts.speakers.names import PARTICLES, Name, parse_name

AUDIENCE = "Audience"
_NUMBERED_LABEL = re.compile(r"(\D{1,30}?)(?:[ _#-]+|(?<=[^\x00-\u2e7f]))\d{1,2}")
_MAX_BUCKET_SIZE = 12  # more namesakes than this are not compared in pairs
_MIN_CORRECT_SPELLING_COUNT = 8  # a typo occurs once, the correct name at least this often


@dataclass(frozen=True, slots=True)
class Person:
    words: tuple[str, ...]
    attributes: tuple[str, ...] = ()  # distinguish people with the same name
    scope: str = ""  # the conversation or file outside which the label means someone else
    kind: str = "person"


@dataclass
class ConversationLabels:
    """The labels of one conversation in spoken order."""

    conversation: str
    file: str
    labels: list[str]
    is_exact: bool = False  # user names, which are never merged
    people: dict[str, Person] = field(default_factory=dict)


def _get_attributes(name: Name) -> tuple[str, ...]:
    return name.gender, name.suffix, name.qualifier, name.office


def _find_conflicts(labels: Iterable[str]) -> dict[tuple[str, ...], set[int]]:
    """Return, per name, the indices of the attributes that differ (Mr. and Mrs. Smith)."""
    values: dict[tuple[tuple[str, ...], int], set[str]] = defaultdict(set)
    for name in map(parse_name, labels):
        for index, attribute in enumerate(_get_attributes(name)):
            # `Sam Lee` and `Sam Lee Jr.` are two, but `Lee` and `Mr. Lee` are one.
            values[name.words, index].update([attribute] if attribute or index == 1 else [])
    conflicts = defaultdict(set)
    for (words, index), attributes in values.items():
        if len(attributes) > 1:
            conflicts[words].add(index)
    return conflicts


def is_short_form(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """`Doe`, `J. Doe` and `Jane Doe` are each short for `Jane Q. Doe`."""
    if short == full or len(short) > len(full) or short[-1] != full[-1]:
        return False
    if short == full[-len(short) :]:
        return True
    middle_names = iter(full[1:-1])
    return short[0] in (full[0], full[0][0]) and all(
        any(word in (other, other[0]) for other in middle_names) for word in short[1:-1]
    )


def _are_compatible(first: Name, second: Name) -> bool:
    return all(
        not (a and bucket) or a == bucket
        for a, bucket in zip(_get_attributes(first), _get_attributes(second), strict=True)
    )


def _find_similar_pairs(texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Texts one edit apart. Such texts share a deletion, so not all pairs need comparing."""
    buckets = defaultdict(list)
    for text in texts:
        if 5 <= len(text) <= 40 and not any(map(str.isdigit, text)):
            for key in dict.fromkeys(text[:i] + text[i + 1 :] for i in range(len(text) + 1)):
                buckets[key].append(text)
    pairs = (
        combinations(bucket, 2) for bucket in buckets.values() if len(bucket) <= _MAX_BUCKET_SIZE
    )
    for first, second in dict.fromkeys(pair for bucket in pairs for pair in bucket):
        if OSA.distance(first, second) == 1:
            yield first, second


def _group_by_surname(people: Iterable[Person]) -> Iterator[list[Person]]:
    groups = defaultdict(list)
    for person in dict.fromkeys(people):
        if person.kind == "person":
            groups[person.words[-1]].append(person)
    return (group for group in groups.values() if 1 < len(group) <= _MAX_BUCKET_SIZE)


def _merge_short_forms(label_group: ConversationLabels) -> None:
    """`DOE` is the `SEN. JANE DOE` who was introduced earlier, if there is only one."""
    labels: dict[Person, list[str]] = defaultdict(list)
    for label, person in label_group.people.items():
        labels[person].append(label)
    order = {person: index for index, person in enumerate(labels)}
    counts = Counter(label_group.people[label] for label in label_group.labels)
    adjacent = Counter(pairwise(label_group.people[label] for label in label_group.labels))
    for group in _group_by_surname(labels):
        fullest = [
            person
            for person in group
            if not any(is_short_form(person.words, other.words) for other in group)
        ]
        for short in group:
            names = list(map(parse_name, labels[short]))
            candidates = [
                full
                for full in fullest
                if is_short_form(short.words, full.words)
                and all(_are_compatible(name, parse_name(labels[full][0])) for name in names)
            ]
            if len(candidates) != 1 or sum(other.words == short.words for other in group) > 1:
                continue
            # A record adds an initial (`MR. D. LINDSEY`) only to tell namesakes apart, and two
            # forms that answer each other repeatedly are two people.
            full = candidates[0]
            has_initial = len(short.words) == 1 and len(full.words[0]) == 1
            if has_initial or min(adjacent[short, full], adjacent[full, short]) > 1:
                continue
            # A bare `James` may be a given name, unless `Ann James` only served to introduce him.
            is_formal = (
                any(name.has_title or name.display_name.isupper() for name in names)
                or counts[candidates[0]] == 1
            )
            has_given_name = sum(word not in PARTICLES for word in short.words) > 1
            if has_given_name or (
                is_formal and (order[candidates[0]] < order[short] or names[0].has_title)
            ):
                label_group.people.update(dict.fromkeys(labels[short], candidates[0]))


def _merge_typos(label_group: ConversationLabels) -> None:
    """Merge a single `REAGAV` into a frequent `REAGAN`, unless their turns are adjacent."""
    speakers = [label_group.people[label] for label in label_group.labels]
    counts, neighbours = Counter(speakers), set(pairwise(speakers))
    labels_by_person = {person: label for label, person in label_group.people.items()}
    people_by_name = {
        " ".join(parse_name(label).words): person
        for label, person in label_group.people.items()
        if person.kind == "person" and classify_label(label) == "capitals"
    }
    for pair in _find_similar_pairs(people_by_name):
        typo, correct = sorted((people_by_name[text] for text in pair), key=counts.__getitem__)
        adjacent = {(typo, correct), (correct, typo)} & neighbours
        if counts[typo] == 1 and counts[correct] >= _MIN_CORRECT_SPELLING_COUNT and not adjacent:
            label_group.people[labels_by_person[typo]] = correct


def _find_audience_labels(label_group: ConversationLabels) -> set[str]:
    """Return the anonymous labels, except main participants such as an interview's `Q`."""
    names = {label: parse_name(label) for label in dict.fromkeys(label_group.labels)}
    anonymous = {label for label, name in names.items() if name.kind == "anonymous"}
    others = {name.words for label, name in names.items() if label not in anonymous}
    if others & {("a",), ("answer",)} or len(others) < 2:
        question_labels = {("q",), ("question",)} if others & {("a",), ("answer",)} else {("q",)}
        anonymous = {label for label in anonymous if names[label].words not in question_labels}
    return anonymous if others else set()


def _find_numbered_labels(labels: Iterable[str]) -> set[str]:
    """Return the labels that differ only in a number, as `Falante 1` and `Falante 2` do."""
    labels_by_stem = defaultdict(set)
    for label in labels:
        if match := _NUMBERED_LABEL.fullmatch(label):
            labels_by_stem[match[1].casefold()].add(label)
    return {label for group in labels_by_stem.values() if len(group) > 1 for label in group}


def _identify_people(
    label_group: ConversationLabels,
    global_conflicts: dict[tuple[str, ...], set[int]],
    numbered_labels: set[str],
    settings: ReadSettings,
) -> None:
    labels = list(dict.fromkeys(label_group.labels))
    audience = (
        _find_audience_labels(label_group)
        if settings.merge_audience and not label_group.is_exact
        else set()
    )
    local_conflicts = _find_conflicts(labels)
    for label in labels:
        name = parse_name(label)
        kind = "user" if label_group.is_exact else name.kind
        kind = "conversation" if kind == "person" and label in numbered_labels else kind
        scopes = {"conversation": label_group.conversation, "anonymous": label_group.conversation}
        scope = {**scopes, "file": label_group.file}.get(kind, "")
        scope = {"auto": scope, "always": "", "never": label_group.conversation}[
            settings.shared_names
        ]
        if label in audience:
            label_group.people[label] = Person((AUDIENCE,), kind="audience")
        elif label_group.is_exact or not settings.merge_names:
            label_group.people[label] = Person((label,), scope=scope, kind="user")
        else:
            # An office changes over the years, so it tells people apart only in one conversation.
            conflicting = local_conflicts[name.words] | (global_conflicts[name.words] - {3})
            attributes = tuple(
                attribute
                for i, attribute in enumerate(_get_attributes(name))
                if attribute and i in conflicting
            )
            label_group.people[label] = Person(name.words, attributes, scope, kind)
    if settings.merge_names and not label_group.is_exact:
        _merge_short_forms(label_group)
        _merge_typos(label_group)


def _merge_across_conversations(label_groups: list[ConversationLabels]) -> None:
    """Extend `DOE` = Jane Doe from one conversation to all, if there is no other Doe."""
    people_by_words: dict[tuple[str, ...], set[Person]] = defaultdict(set)
    for label_group in label_groups:
        for label, person in label_group.people.items():
            people_by_words[parse_name(label).words].add(person)
    replacements = {}
    for group in _group_by_surname(
        person for label_group in label_groups for person in label_group.people.values()
    ):
        short, full = sorted(group, key=lambda person: len(person.words))[:2]
        if (
            len(group) == 2
            and people_by_words[short.words] == {short, full}
            and not short.attributes
        ):
            replacements[short] = replace(full, scope=short.scope)
    for label_group in label_groups:
        present = set(label_group.people.values())
        for label, person in label_group.people.items():
            if person in replacements and replacements[person] not in present:
                label_group.people[label] = replacements[person]


def _choose_display_names(label_groups: list[ConversationLabels]) -> dict[Person, str]:
    counts: dict[Person, Counter[str]] = defaultdict(Counter)
    for label_group in label_groups:
        for label, count in Counter(label_group.labels).items():
            counts[label_group.people[label]][label] += count
    choices = {}
    for person, labels in counts.items():
        most_common = labels.most_common(1)[0][0]
        fullest = next(
            (label for label, _ in labels.most_common() if parse_name(label).words == person.words),
            most_common,
        )
        keep_label = len(labels) == 1 or person.attributes
        # The most common label, then longer forms in case two people share it.
        choices[person] = [
            most_common if keep_label else parse_name(most_common).display_name,
            fullest if keep_label else parse_name(fullest).display_name,
            fullest,
        ]
        if person.kind == "audience":
            choices[person] = [AUDIENCE] * 3
    level = dict.fromkeys(counts, 0)
    for _ in range(2):
        shared = Counter(choices[person][level[person]].casefold() for person in counts)
        for person in counts:
            level[person] += shared[choices[person][level[person]].casefold()] > 1
    scopes = Counter(replace(person, scope="") for person in counts)
    names: dict[Person, str] = {}
    name_counts: Counter[str] = Counter()
    for person in counts:
        name = choices[person][level[person]]
        name += f" ({person.scope})" if scopes[replace(person, scope="")] > 1 else ""
        name_counts[name] += 1
        names[person] = name if name_counts[name] == 1 else f"{name} ({name_counts[name]})"
    return names


def _suggest_merges(names: dict[Person, str]) -> list[tuple[str, str]]:
    people = [person for person in names if person.kind == "person" and not person.scope]
    pairs = [
        (first, second)
        for group in _group_by_surname(people)
        for first, second in combinations(group, 2)
        if (
            first.words == second.words
            and not {"f", "m"} <= {*first.attributes, *second.attributes}
        )
        or is_short_form(first.words, second.words)
        or is_short_form(second.words, first.words)
    ]
    people_by_name = {" ".join(person.words): person for person in people}
    pairs += [
        (people_by_name[first], people_by_name[second])
        for first, second in _find_similar_pairs(people_by_name)
    ]
    for person in people:  # `Ann` and `Ann Lee`; `Lee Ann` and `Ann Lee`
        if len(person.words) > 1:
            forms = (person.words[0], " ".join(person.words[::-1]))
            pairs += [
                (people_by_name[form], person)
                for form in forms
                if people_by_name.get(form, person) != person
            ]
    name_pairs = (sorted((names[first], names[second])) for first, second in pairs)
    return list(dict.fromkeys((first, second) for first, second in name_pairs))


def resolve_speakers(
    label_groups: list[ConversationLabels], settings: ReadSettings
) -> tuple[dict[tuple[str, str], str], list[tuple[str, str]]]:
    """Resolve labels to speakers.

    Parameters
    ----------
    label_groups : list of ConversationLabels
    settings : ReadSettings

    Returns
    -------
    speakers : dict
        The speaker's display name for each (conversation, label).
    suggestions : list of (str, str)
        Pairs of speakers who may be one person.
    """
    labels = {label for group in label_groups if not group.is_exact for label in group.labels}
    global_conflicts, numbered_labels = _find_conflicts(labels), _find_numbered_labels(labels)
    for label_group in label_groups:
        _identify_people(label_group, global_conflicts, numbered_labels, settings)
    _merge_across_conversations(label_groups)
    names = _choose_display_names(label_groups)
    speakers = {
        (label_group.conversation, label): names[person]
        for label_group in label_groups
        for label, person in label_group.people.items()
    }
    return speakers, _suggest_merges(names)
