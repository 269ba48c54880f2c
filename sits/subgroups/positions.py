"""Selection of the sentence that states each speaker's position. The patterns are model-written."""

import re

import numpy as np
from numpy.typing import NDArray

from sits.subgroups.cues import SECOND_PERSON
from sits.subgroups.threads import Thread

_MIN_WORDS, _MAX_WORDS = 4, 45
_CANDIDATE_COUNT = 12  # Per speaker: the most topical sentences are matched against the patterns
_MIN_SCORE = 0.9
_SUBJECT_WORD_COUNT = 15  # The words that define the conversation's subject
_STANCE_WORDS = frozenset(
    """believe think support oppose favor favour should shouldn't must ought against opinion view
    position vote urge need want wrong right prefer propose plan motion""".split()  # noqa: SIM905
)
_ADVERB = r"(?:(?:\w+ly|do|don't|do not|also|still|just|would|will|cannot|can't|not|all) ){0,2}"
_STANCE_SCORES = {
    rf"\b(?:i|we)(?:'m|'re| am| are|'d|'ll)? {_ADVERB}(?:support|oppose|opposed|favou?r|against"
    r"|in favou?r|pro-\w+|propose|reject|prefer|vote|advocate|accept|have no problem)\b"
    r"|\bmy (?:own )?(?:position|view|stance|opinion|belief|plan|proposal)\b"
    r"|\bvote (?:for|against|yes|no)\b": 1.3,
    r"\b(?:vote \w+|support|oppose|reject|favou?r of) (?:the|this) (?:motion|resolution"
    r"|proposition)\b|\burge you to\b": 1.5,
    rf"\b(?:i|we) {_ADVERB}believe\b": 1.2,
    rf"\bi {_ADVERB}(?:think|feel|want|say|see no)\b|\bimh?o\b": 0.5,
    r"\b(?:should(?:n't)?|ought|we (?:must|need|have to|'ve got to))\b": 0.8,
    r"\b(?:is|are)(?: not|n't)? (?:\w+ly )?(?:an? |the )?(?:wrong|right|necessary|better|best|worse"
    r"|good|bad|true|false|fact|mistake|(?:im)?moral|(?:un)?fair|dangerous|essential|myth)\b"
    r"|\b(?:no|have the|has the|have a|has a) (?:right|reason|evidence)\b"
    r"|(?:n't|not|never) work\b": 0.6,
}
# Hypotheticals, reported speech, remarks on the discussion, and dependence on the context.
_PENALTY_SCORES = {
    r"\b(?:if|whether|suppose|unless)\b": 0.6,
    r"\b(?:said|says|saying|meant|claims?|argues?|according"
    r"|(?:they|he|she|people|who|some|many) (?:think|believe|want|say|feel)s?)\b": 1.0,
    r"\b(?:thread|post(?:s|ed)?|forum|link|question|debate|thanks?|lol|talk\w*)\b|http|[\"“]": 0.8,
    r"^\W*(?:(?:and|but|so) )?(?:i (?:think|believe) )?(?:it|that|this|they|he|she)\b": 0.3,
    r"\b(?:he|his|him|her|uh|um|mentioned|told|understand)\b|--": 0.5,
}
_STANCE_PATTERNS, _PENALTY_PATTERNS = (
    [(re.compile(pattern), score) for pattern, score in scores.items()]
    for scores in (_STANCE_SCORES, _PENALTY_SCORES)
)
_ADDRESS_PENALTY, _FIRST_POST_BONUS = 0.8, 0.3


def select_positions(thread: Thread, labels: NDArray[np.int64]) -> dict[int, int]:
    """Select for each assigned speaker the sentence that most clearly states a position.

    A sentence scores for stance constructions ("I oppose", "should") and for naming the
    conversation's subject. Questions are excluded.

    Parameters
    ----------
    thread : Thread
    labels : int array of shape (n_speakers,)
        Subgroups; -1 for an unassigned speaker.

    Returns
    -------
    dict
        A sentence index by speaker. Speakers without an adequate sentence are omitted.
    """
    sentences, authors = thread.sentences, thread.sentence_authors
    if (labels < 0).all() or not len(sentences.word_ids):
        return {}
    topicality = _score_topicality(thread)
    prior_scores = topicality - _ADDRESS_PENALTY * sentences.contains_any(SECOND_PERSON)
    prior_scores[[mention.sentence for mention in thread.mentions]] -= _ADDRESS_PENALTY
    prior_scores -= 0.02 * abs(sentences.lengths - 18)
    is_eligible = (labels[authors] >= 0) & ~sentences.is_question
    is_eligible &= (sentences.lengths >= _MIN_WORDS) & (sentences.lengths <= _MAX_WORDS)
    first_posts = np.unique(thread.post_authors, return_index=True)[1]
    prior_scores += _FIRST_POST_BONUS * np.isin(thread.sentence_posts, first_posts)
    order = np.argsort(-prior_scores - _count_stance_words(thread), kind="stable")
    order = order[is_eligible[order]]
    candidate_counts = [0] * len(labels)
    best: dict[int, tuple[float, int]] = {}
    for index, author in zip(order.tolist(), authors[order].tolist(), strict=True):
        candidate_counts[author] += 1
        if candidate_counts[author] <= _CANDIDATE_COUNT:
            text = sentences.texts[index].lower().replace("’", "'")
            threshold = best.get(author, (_MIN_SCORE,))[0]
            stance = _sum_matches(_STANCE_PATTERNS, text)
            # Speech covers many subjects, so naming one is not enough.
            score = prior_scores[index] + stance if stance or not thread.is_spoken else 0
            if (
                score > threshold
                and (score := score - _sum_matches(_PENALTY_PATTERNS, text)) > threshold
            ):
                best[author] = score, index
    return {author: index for author, (_, index) in best.items()}


def _count_stance_words(thread: Thread) -> NDArray[np.float64]:
    sentences = thread.sentences
    return sentences.sum_tokens(sentences.match_tokens(_STANCE_WORDS)).clip(max=3)


def _sum_matches(patterns: list[tuple[re.Pattern[str], float]], text: str) -> float:
    return sum(score for pattern, score in patterns if pattern.search(text))


def _score_topicality(thread: Thread) -> NDArray[np.float64]:
    """Return per sentence a score from 0 to 1.5 for its use of the subject words."""
    sentences = thread.sentences
    counts, word_ids = thread.word_counts
    vocabulary = sentences.vocabulary
    # A subject word is rare in English, and used often and by many speakers in this conversation.
    salience = np.sqrt(counts.sum(axis=0) * np.bincount(counts.indices, minlength=len(word_ids)))
    salience *= vocabulary.specificities[word_ids] ** 2 * (vocabulary.content_ids[word_ids] >= 0)
    subject_words = np.argsort(-salience, kind="stable")[:_SUBJECT_WORD_COUNT]
    word_scores = np.zeros(len(word_ids))
    word_scores[subject_words] = salience[subject_words] / max(salience.max(), 1e-9)
    token_scores = word_scores[np.searchsorted(word_ids, sentences.word_ids)]
    return 1.5 * np.tanh(sentences.sum_tokens(token_scores))
