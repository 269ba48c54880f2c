"""Each speaker's closest ally and main opponent, with the sentence behind each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sits.subgroups.attitudes import Attitude
from sits.subgroups.cues import SECOND_PERSON
from sits.subgroups.threads import Thread

_REPLY_STRENGTH, _QUESTION_STRENGTH = 0.5, 0.6
_MIN_REPLY_WORDS = 5


class Link(NamedTuple):
    """A sentence by `source` that relates them to `target`."""

    source: int
    target: int
    sign: int  # 1 supports an alliance, -1 an opposition
    strength: float  # 1 for an explicit attitude
    sentence: int  # Index into Thread.sentences


class Tie(NamedTuple):
    """Another speaker, and the strongest link with them in either direction."""

    other: int
    sentence: int  # Index into Thread.sentences


def link_attitudes(thread: Thread, attitudes: Iterable[Attitude]) -> list[Link]:
    """Return a link per attitude; a question is weaker evidence than a statement."""
    strengths = np.where(thread.sentences.is_question, _QUESTION_STRENGTH, 1.0).tolist()
    return [
        Link(item.source, item.target, item.sign, strengths[item.sentence], item.sentence)
        for item in attitudes
    ]


def link_replies(thread: Thread, attitudes: Iterable[Attitude]) -> Iterator[Link]:
    """Yield a weak opposing link per reply without an attitude, for threads that are arguments."""
    explicit = {(attitude.post, attitude.target) for attitude in attitudes}
    is_long = thread.sentences.lengths >= _MIN_REPLY_WORDS
    scores = (is_long * (1 + thread.sentences.contains_any(SECOND_PERSON))).tolist()
    for index, post in enumerate(thread.posts):
        addressee = thread.get_addressee(post)
        if addressee is not None and post.sentences and (index, addressee) not in explicit:
            sentence = max(post.sentences[:3], key=scores.__getitem__)
            strength = _REPLY_STRENGTH + 0.01 * scores[sentence]
            yield Link(post.author, addressee, -1, strength, sentence)


def find_strongest_ties(
    links: Iterable[Link], labels: NDArray[np.int64]
) -> dict[tuple[int, int], Tie]:
    """Select the ties that are consistent with a partition.

    Parameters
    ----------
    links : iterable of Link
    labels : int array of shape (n_speakers,)
        Subgroups; -1 for an unassigned speaker, who has no ties.

    Returns
    -------
    dict
        By `(speaker, sign)`, the tie with the highest total strength: for sign 1 within the
        speaker's subgroup, and for -1 outside it.
    """
    totals: defaultdict[tuple[int, int, int], float] = defaultdict(float)
    strongest: dict[tuple[int, int, int], tuple[float, bool, int]] = {}
    subgroups = labels.tolist()
    for source, target, sign, strength, sentence in links:
        first, second = subgroups[source], subgroups[target]
        if min(first, second) >= 0 and (first == second) == (sign > 0):
            for key in (source, sign, target), (target, sign, source):
                totals[key] += strength
                # Among equally strong links, the speaker's own and then the earliest is preferred.
                candidate = strength, key[0] == source, -sentence
                strongest[key] = max(strongest.get(key, candidate), candidate)
    ties: dict[tuple[int, int], Tie] = {}
    for key in sorted(totals, key=totals.__getitem__, reverse=True):
        ties.setdefault(key[:2], Tie(key[2], -strongest[key][2]))
    return ties
