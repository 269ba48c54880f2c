"""Subgroup detection from utterances to the subgroups table."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.agreement.roles import PARTICIPANT
from sits.subgroups.attitudes import find_attitudes
from sits.subgroups.block_model.grouping import Grouping, regroup_with_history
from sits.subgroups.positions import select_positions
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.signed import analyse_thread
from sits.subgroups.threads import AgreementInput, Thread, build_threads, is_deleted
from sits.subgroups.ties import Link, find_strongest_ties, link_attitudes, link_replies

COLUMNS = {
    "conversation": "str",
    "speaker": "str",
    "group": "int64",
    "confidence": "float64",
    "sides": "int64",
    "sides_probability": "float64",
    "posts": "int64",
    "ally": "str",
    "opponent": "str",
    "quote": "str",
    "quote_turn": "int64",
    "note": "str",
    "role": "str",
    "ally_turn": "int64",
    "ally_quote": "str",
    "opponent_turn": "int64",
    "opponent_quote": "str",
}
_MAX_QUOTE_LENGTH = 280
_MIN_TIE_CONFIDENCE = 0.6  # Both speakers of a tie need it
_NO_SPLIT_NOTE = "no split was found, which does not show that the speakers agree"
_NO_TEAMS_NOTE = "a debate in which no teams were found"


def detect_subgroups(
    utterances: pd.DataFrame,
    agreement: AgreementInput = "auto",
    settings: SubgroupSettings | None = None,
    speakers: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Assign each speaker of each conversation to a subgroup.

    Parameters
    ----------
    utterances : DataFrame
        Columns `conversation, speaker, text`, and for forums `id, reply_to`.
    agreement : DataFrame, "auto" or None
        Output of `tag_agreement`, which gives spoken turns their addressees. "auto" computes it.
        With None or an empty frame, each spoken turn replies to the previous turn.
    settings : SubgroupSettings, optional
    speakers : DataFrame, optional
        The speaker sheet, whose `role` overrides the inferred roles in speech.

    Returns
    -------
    DataFrame
        A row per conversation and speaker, with the `COLUMNS` described in docs/subgroups.md.
    """
    settings = settings or SubgroupSettings()
    threads = build_threads(utterances, agreement, speakers)
    rows = []
    if settings.method == "signed":
        analyses = [analyse_thread(thread, settings) for thread in threads]
        groupings = [analysis.grouping for analysis in analyses]
        if settings.link_people and len(threads) > 1:
            graphs = [analysis.graph for analysis in analyses]
            groupings = regroup_with_history(threads, graphs, groupings, settings)
        for thread, analysis, grouping in zip(threads, analyses, groupings, strict=True):
            rows += _build_rows(thread, grouping, analysis.links, analysis.is_debate)
    else:
        for thread, grouping in zip(threads, _group_by_profiles(threads, settings), strict=True):
            attitudes = find_attitudes(thread)
            links = link_attitudes(thread, attitudes)
            if not thread.is_spoken:
                links += link_replies(thread, attitudes)
            rows += _build_rows(thread, grouping, links, is_debate=False)
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS).round(3)


def _group_by_profiles(threads: list[Thread], settings: SubgroupSettings) -> list[Grouping]:
    from sits.subgroups.dasigi.profiles import build_profiles  # Imports scikit-learn: slow.

    groupings = []
    for profiles in build_profiles(threads, settings, fit_topics="ia" in settings.method):
        labels = profiles.cluster_speakers(settings.method, settings.seed)
        missing = np.full(len(labels), np.nan)
        groupings.append(Grouping(labels, missing, missing))
    return groupings


def _build_rows(
    thread: Thread, grouping: Grouping, links: list[Link], is_debate: bool
) -> list[dict[str, Any]]:
    is_named = np.array([not is_deleted(name) for name in thread.speakers])
    labels = np.where(is_named, grouping.labels, -1)
    by_size = Counter(labels[labels >= 0].tolist()).most_common()
    group_numbers = {label: number for number, (label, _) in enumerate(by_size, 1)}
    post_counts = Counter(thread.speakers[post.author] for post in thread.posts)
    orphan_counts = Counter(
        thread.speakers[post.author] for post in thread.posts if post.has_missing_parent
    )
    is_doubtful = (grouping.confidence < _MIN_TIE_CONFIDENCE) | (len(group_numbers) < 2)
    ties = find_strongest_ties(links, np.where(is_doubtful, -1, labels))
    positions = select_positions(thread, labels)

    rows = {}
    for speaker, name in enumerate(thread.speakers):
        notes = [_get_note(thread, speaker, labels, is_debate)]
        if orphan_counts[name]:
            notes.append(f"replies to posts that are not in the data: {orphan_counts[name]}")
        row = {
            "conversation": thread.name,
            "speaker": name,
            "group": group_numbers.get(labels[speaker], 0),
            "confidence": grouping.confidence[speaker] if is_named[speaker] else 0.0,
            "sides": max(len(group_numbers), 1),
            "sides_probability": grouping.count_probability,
            "posts": post_counts[name],
            "note": "; ".join(filter(None, notes)),
            "role": thread.roles[speaker],
        }
        row["quote"], row["quote_turn"] = _get_quote(thread, positions.get(speaker))
        for column, sign in ("ally", 1), ("opponent", -1):
            tie = ties.get((speaker, sign))
            row[column] = thread.speakers[tie.other] if tie else ""
            quote = _get_quote(thread, tie.sentence if tie else None)
            row[f"{column}_quote"], row[f"{column}_turn"] = quote
        rows[name] = row
    return sorted(rows.values(), key=lambda row: (row["group"] == 0, row["group"]))


def _get_note(thread: Thread, speaker: int, labels: NDArray[np.int64], is_debate: bool) -> str:
    if is_deleted(thread.speakers[speaker]):
        return "may be several people, so has no side"
    if len(thread.speakers) == 1:
        return "the only discussant"
    if labels[speaker] >= 0:
        return ""
    if thread.roles[speaker] != PARTICIPANT:
        return f"{thread.roles[speaker]}, so has no side"
    if labels.max() < 0:
        return _NO_TEAMS_NOTE if is_debate else _NO_SPLIT_NOTE
    return "too little evidence" if thread.is_spoken else "shows no attitude and is shown none"


def _get_quote(thread: Thread, sentence: int | None) -> tuple[str, int]:
    """Return the text, truncated, and the turn of `sentence`; ("", 0) for None."""
    if sentence is None:
        return "", 0
    text = thread.sentences.texts[sentence]
    if len(text) > _MAX_QUOTE_LENGTH:
        text = text[: _MAX_QUOTE_LENGTH - 1] + "…"
    return text, thread.posts[thread.sentence_posts[sentence]].turn
