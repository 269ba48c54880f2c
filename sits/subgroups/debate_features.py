"""Evidence that speech is a debate, and evidence on its teams. The patterns are model-written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sits.agreement.roles import MODERATOR
from sits.subgroups.attitudes import Attitude
from sits.subgroups.cues import SECOND_PERSON
from sits.subgroups.threads import Mention, Thread
from sits.subgroups.ties import Link

# The weight of each kind of contact, relative to a turn that directly follows the other speaker.
_HAND_OVER_WEIGHT, _MENTION_WEIGHT, _DISAGREEMENT_WEIGHT = 0.6, 0.5, 1.0
_MIN_TURN_WORDS = 2
_RATE_SMOOTHING_WORDS = 1000

_MOTION = r"(?:the|this|that|tonight's) (?:motion|resolution|proposition)"
_CONTEST = re.compile(
    r"\b(?:opponents?|rebut\w*|debat(?:e|ers?)|(?:opening|closing) (?:statement|remark)s?"
    r"|your (?:response|reply)|to respond|cross-examination|argu(?:ing|es?) (?:for|against))\b"
)
_TEAM = re.compile(
    r"\b(?:(?:my|your|his|her) (?:debat\w+ )?(?:partner|teammate)|(?:our|your|their) opponents"
    r"|(?:this|our|your|other|opposing|affirmative|negative|pro|con) (?:team|side)"
    rf"|(?:for|against|of|support|oppose) {_MOTION})\b"
)
_VOTE = re.compile(
    rf"\b(?:(vote (?:yes|in favou?r)|(?:vote for|support|in favou?r of|propose|affirm) {_MOTION})"
    rf"|vote no|(?:vote against|oppose|reject|negate) {_MOTION})\b"
)
# A sentence can match the three patterns only if it has one of these words.
_TRIGGER_WORDS = frozenset(
    """opponent opponents opponent's rebut rebuttal rebuttals debate debater debaters opening
    closing response reply respond examination partner teammate team side motion resolution
    proposition vote arguing argue argues""".split()  # noqa: SIM905
)
_ALLY_PREFIX = re.compile(r"\b(?:my (?:\w+ )?(?:partner|teammate)|both (?:i|me) and),? $")
_ALLY_SUFFIX = re.compile(
    r",? (?:and (?:i|me|myself)\b(?! [a-z']+ (?:him|her))|my (?:\w+ )?partner)"
)
_CITATION_PREFIX = re.compile(
    r"\b(?:as|like|agree with|add to(?: what)?|echo|thanks?(?: you)?),? $"
)
_CONJUNCTION = re.compile(r",? (?:and|or) ")


@dataclass(frozen=True)
class DebateFeatures:
    """The evidence of one spoken conversation. Rates are per 1,000 words."""

    is_moderated: bool
    contest_rate: float  # Of terms such as "opponent" and "rebuttal"
    team_rate: float  # Of terms such as "our side" and "my partner"
    mention_rate: float  # Of participants' third-person mentions of each other, except citations
    disagreement_share: float  # Of participants' attitudes to each other, smoothed
    contacts: defaultdict[tuple[int, int], float]  # Per sorted pair: weighted replies and mentions
    alliances: Counter[tuple[int, int]]  # Per sorted pair: phrases such as "Ann and I"
    votes: NDArray[np.float64]  # Shape (n_speakers, 2): calls to vote for and against
    word_counts: NDArray[np.float64]  # Shape (n_speakers,)
    links: list[Link]


def extract_debate_features(thread: Thread, attitudes: list[Attitude]) -> DebateFeatures:
    """Collect the evidence among the participants of `thread`, given its `attitudes`."""
    sentences, is_participant = thread.sentences, thread.is_participant
    contacts: defaultdict[tuple[int, int], float] = defaultdict(float)
    alliances: Counter[tuple[int, int]] = Counter()
    links = []
    for link, weight in _iterate_responses(thread):
        contacts[_sort_pair(link.source, link.target)] += weight
        links.append(link)

    mentions = [mention for mention in thread.mentions if is_participant[mention.target]]
    listed = set()
    for first, second in pairwise(mentions):
        if first.sentence == second.sentence and first.target != second.target:
            text = sentences.texts[first.sentence]
            if _CONJUNCTION.fullmatch(text, first.end, second.start):
                listed.add((first.sentence, _sort_pair(first.target, second.target)))
    alliances.update(pair for _, pair in sorted(listed))
    mention_count = 0
    for mention in mentions:
        source = int(thread.sentence_authors[mention.sentence])
        if is_participant[source]:
            link = _link_mention(thread, source, mention)
            pair = _sort_pair(source, mention.target)
            links.append(link)
            if link.sign < 0:
                contacts[pair] += _MENTION_WEIGHT
                mention_count += not mention.is_vocative
            elif link.strength >= 1:
                alliances[pair] += 1

    signs: Counter[int] = Counter()
    for attitude in attitudes:
        if is_participant[attitude.source] and is_participant[attitude.target]:
            signs[attitude.sign] += 1
            if attitude.sign < 0:
                pair = _sort_pair(attitude.source, attitude.target)
                contacts[pair] += _DISAGREEMENT_WEIGHT

    contest_count, team_count, votes = 0, 0, np.zeros((len(thread.speakers), 2))
    for index in np.flatnonzero(sentences.contains_any(_TRIGGER_WORDS)):
        text = sentences.texts[index].lower().replace("’", "'")
        contest_count += len(_CONTEST.findall(text))
        team_count += len(_TEAM.findall(text))
        if not sentences.is_question[index] and (vote := _VOTE.search(text)):
            votes[thread.sentence_authors[index], int(vote[1] is None)] += 1
    thousands = (len(sentences.word_ids) + _RATE_SMOOTHING_WORDS) / 1000
    return DebateFeatures(
        is_moderated=MODERATOR in thread.roles,
        contest_rate=contest_count / thousands,
        team_rate=team_count / thousands,
        mention_rate=mention_count / thousands,
        disagreement_share=(signs[-1] + 2) / (signs.total() + 6),
        contacts=contacts,
        alliances=alliances,
        votes=votes,
        word_counts=thread.word_counts[0].sum(axis=1),
        links=links,
    )


def _sort_pair(first: int, second: int) -> tuple[int, int]:
    return min(first, second), max(first, second)


def _iterate_responses(thread: Thread) -> Iterator[tuple[Link, float]]:
    """Yield a link and a weight per change of participant; moderators are skipped."""
    sentences = thread.sentences
    scores = ((sentences.lengths >= 6) * (1 + sentences.contains_any(SECOND_PERSON))).tolist()
    starts, previous, is_direct = sentences.starts.tolist(), None, True
    for post in thread.posts:
        if starts[post.sentences.stop] - starts[post.sentences.start] < _MIN_TURN_WORDS:
            continue
        if thread.is_participant[post.author]:
            if previous is not None and previous != post.author:
                sentence = max(post.sentences[:3], key=scores.__getitem__)
                weight = 1.0 if is_direct else _HAND_OVER_WEIGHT
                strength = 0.3 * weight + 0.01 * scores[sentence]
                yield Link(post.author, previous, -1, strength, sentence), weight
            previous, is_direct = post.author, True
        else:
            is_direct = False


def _link_mention(thread: Thread, source: int, mention: Mention) -> Link:
    """Classify a mention as an alliance, a citation, or by default an attack."""
    text = thread.sentences.texts[mention.sentence]
    prefix, suffix = text[max(mention.start - 40, 0) : mention.start].lower(), text[mention.end :]
    if _ALLY_PREFIX.search(prefix) or _ALLY_SUFFIX.match(suffix[:40].lower()):
        sign, strength = 1, 1.2
    elif _CITATION_PREFIX.search(prefix):
        sign, strength = 1, 0.6
    else:
        sign, strength = -1, 0.7 - 0.3 * thread.sentences.polarities[mention.sentence]
    return Link(source, mention.target, sign, strength, mention.sentence)
