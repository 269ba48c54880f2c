"""Agreement cues and sentiment of English sentences. The word lists are model-written."""

import re
import warnings
from collections.abc import Container
from functools import cache, lru_cache

from vaderSentiment.vaderSentiment import NEGATE, SentimentIntensityAnalyzer

# The leading character class lets the regex engine skip to the punctuation.
_SENTENCE_END = re.compile(
    r"([.!?])(?:(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)\s+|(?<=\.\.\.)(?=\w))"
)
_MAX_SENTENCE_LENGTH = 600  # Characters; VADER's time is quadratic in the length

SECOND_PERSON = frozenset(
    {"you", "your", "yours", "yourself", "yourselves", "you're", "you've", "you'd", "you'll"}
)
NEGATIONS = frozenset(NEGATE)

_MODIFIER = r"(?:(?:\w+ly|so|very|quite|just|dead|all|both|plain|flat|such|a|an|the|100%) ){0,3}"
_COPULA = (
    r"(?:you(?:'re| are| were)|(?:that|this|it)(?:'s| is| was| sounds| seems)|s?he(?:'s| is)|what"
    r"|(?:your|that|this) (?:\w+ )?(?:argument|point|idea|view|claim|post|reasoning|logic|take"
    r"|analysis|comment|position|plan|proposal|suggestion)s? (?:is|are|was))"
)
_POST_NOUN = r"(?:point|post|argument|answer|reply|analysis|summary|call|comment|reasoning|take)s?"
_POSITIVE = r"(?:good|great|excellent|fair|valid|nice|brilliant|wonderful|fine|strong|solid|smart)"
_NEGATIVE = (
    r"(?:wrong|mistaken|incorrect|false|untrue|absurd|ridiculous|silly|stupid|foolish|naive"
    r"|misguided|misleading|dishonest|ignorant|clueless|confused|deluded|flawed|terrible|awful"
    r"|idiotic|idiot|fool|liar|lying|lie|moron|joke|crap|garbage|irrelevant|laughable|backwards)"
)
_AGREEMENTS = (
    rf"(?:i|we)(?:'d|'ll| would| do| have to| must| too| also| tend to)? {_MODIFIER}"
    r"(?:agree|concur|second|(?:stand|side) with"
    r"|(?:support|back|share|endorse|like|love) (?:you|your|that|this))",
    r"seconded|(?:couldn't|could not|can't|cannot) (?:agree more|have said|have put)",
    rf"(?:i'm|i am|we're|we are) {_MODIFIER}(?:with you|on your side|in (?:\w+ )?agreement)",
    rf"{_COPULA} {_MODIFIER}(?:right(?! to\b| of\b)|correct|true|brilliant|{_POSITIVE} idea)",
    rf"{_POSITIVE} {_POST_NOUN}|^(?:an? )?{_POSITIVE} idea",
    r"well (?:said|put|argued|done)|spot on|hear,? hear",
    r"(?:i|we) (?:think|believe|feel) (?:so|that) too|you(?:'ve| have) (?:got it|convinced me)",
    r"nailed it|nail on the head|my thoughts exactly|same here|me too|count me in",
    r"(?:feel|think|see it) (?:exactly )?the same|you have a point|(?:have|has) it right",
    r"(?:that|this) makes (?!no)(?:\w+ )?sense|thank(?:s| you) for (?:saying|putting)",
)
_DISAGREEMENTS = (
    r"disagree|beg to differ|on the contrary|straw ?man",
    r"nonsense|rubbish|hogwash|baloney|bullshit|load of (?:crap|garbage)",
    r"(?:i|we) (?:\w+ly )?(?:object|reject|dispute|doubt (?:that|it)|oppose (?:you|your|that))",
    r"(?:\w+n't|not|cannot) (?:\w+ly )?(?:agree(?! more)|think so|buy (?:it|that|this|your)"
    r"|(?:accept|support|share) (?:that|this|your)|convinced|so sure|see it that way|follow\b)",
    rf"^(?:an? )?(?:bad|{_NEGATIVE}) idea|{_COPULA} {_MODIFIER}bad idea",
    rf"{_COPULA} {_MODIFIER}(?:(?:complete|total|utter|pure) )?{_NEGATIVE}",
    rf"{_COPULA}(?: {_MODIFIER}not|n't) {_MODIFIER}"
    r"(?:right|correct|true|so|case|point|how|what|fair)",
    r"not true|no way|makes? no sense|(?:n't|not) make (?:any )?sense|miss(?:ed|ing)? the point",
    r"you (?:\w+ly )?(?:have no (?:idea|clue)|(?:don't|do not) (?:understand|know what|get it))",
    r"(?:have|got|has) (?:it|this|that) (?:all )?(?:wrong|backwards)|see (?:it|this) differently",
    r"you (?:idiot|fool|moron|liar)|(?:n't|not) be more wrong|give me a break|prove it",
)
_CLAUSE_END = r"(?=\s*(?:[,.!;:—–-]|$))"
_AGREEMENT_CUE = re.compile(
    rf"\b(?=\w)(?:{'|'.join(_AGREEMENTS)})\b"
    r"|^\W*(?:\+1\b|(?:exactly|absolutely|precisely|indeed|right"
    rf"|correct|true|amen|bravo|ditto|definitely|totally|yes|yep|yup)(?: right)?"
    rf"{_CLAUSE_END}"
    r"|(?:(?:\w+ly )?agreed?|(?:so|very|quite) (?:true|right))\b)"
)
_DISAGREEMENT_CUE = re.compile(
    rf"\b(?=\w)(?:{'|'.join(_DISAGREEMENTS)})\b"
    r"|^\W*(?:no|nope|nah|wrong|false|incorrect|hardly|absurd"
    rf"|ridiculous|(?:\w+ly|of course) not|not (?:at all|really|so|quite|necessarily))"
    rf"{_CLAUSE_END}"
)
# Text before a negated or hypothetical cue, as in "I don't think you're right".
_NEGATION = re.compile(
    r"(?:\b(?:not|never|if|whether|nobody|no)|n't)(?: \w+){0,2} $|\b(?:you|they) $"
)
_LEADING_ANSWER = re.compile(
    r"^\W*(?:(?:yes|yep|yup|no|nope|nah|absolutely|definitely|of course|not|really|at all)\b\W*)+"
)
_SUBJECT = re.compile(r"\b(\w+)( is|'s)\b")
_CONCESSION = re.compile(r"\b(?:but|however|although|though|except|yet)\b")


def split_sentences(text: str) -> list[str]:
    """Return the non-empty sentences of `text`, without surrounding white space."""
    lines = _SENTENCE_END.sub(r"\1\n", text).split("\n")
    return [sentence for line in lines if (sentence := line.strip())]


def get_cue_sign(sentence: str, names: Container[str] = (), follows_question: bool = False) -> int:
    """Return 1 for explicit agreement, -1 for explicit disagreement, and otherwise 0.

    Parameters
    ----------
    sentence : str
    names : container of str
        Lower-case words that refer to speakers, so that "Ada is right" matches "you are right".
    follows_question : bool
        If true, a leading "yes" or "no" is an answer and not a cue.
    """
    text = sentence[:_MAX_SENTENCE_LENGTH].lower().replace("’", "'")
    if names:
        text = _SUBJECT.sub(lambda match: _replace_name(match, names), text)
    if follows_question:
        text = _LEADING_ANSWER.sub("", text)
    cues = [
        (match.start(), sign)
        for sign, pattern in ((-1, _DISAGREEMENT_CUE), (1, _AGREEMENT_CUE))
        for match in pattern.finditer(text)
        if not _NEGATION.search(text[: match.start()])
        and (sign < 0 or not (text.endswith("?") or has_concession(text)))
    ]
    return min(cues)[1] if cues else 0


def _replace_name(subject: re.Match[str], names: Container[str]) -> str:
    if subject[1] not in names:
        return subject[0]
    return "you are" if subject[2] == " is" else "your"


def has_concession(sentence: str) -> bool:
    """Return whether `sentence` has a contrastive conjunction such as "but"."""
    return _CONCESSION.search(sentence.lower()) is not None


@cache
def _load_vader() -> SentimentIntensityAnalyzer:
    # vaderSentiment 3.3 reads its lexicon with codecs.open, which Python 3.14 deprecates.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return SentimentIntensityAnalyzer()


def load_valences() -> dict[str, float]:
    """Return VADER's lexicon: a valence from -4 to 4 per lower-case word."""
    return _load_vader().lexicon


@lru_cache(maxsize=4096)
def compute_polarity(sentence: str) -> float:
    """Return VADER's compound score of `sentence`, from -1 to 1."""
    text = sentence[:_MAX_SENTENCE_LENGTH].replace("’", "'")
    return _load_vader().polarity_scores(text)["compound"]
