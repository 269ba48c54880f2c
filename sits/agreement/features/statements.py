"""Detection of explicit stance statements with model-written regular expressions.

Statements such as "you are wrong" and "well said" are frequent in debates and forums but almost
absent from MRDA, so a model trained on MRDA does not learn them.
"""

import re
from functools import lru_cache

from sits.agreement.tags import AGREE, DISAGREE, OTHER

MAX_QUOTE_CHARACTERS = 200
MAX_SEARCH_CHARACTERS = 400  # Later statements rarely refer to the previous speaker

# Up to three intensifying adverbs.
_ADV = (
    r"(?:(?:just|simply|absolutely|completely|totally|entirely|fully|quite|so|exactly|very|really"
    r"|strongly|respectfully|certainly|plain|dead|flat|factually|utterly|also|actually|do|such|all"
    r"|wholeheartedly|still|utter|complete|total|pure|absolute) ){0,3}"
)
_THAT_IS = r"(?:that|this)(?:'s| is| was)"
_SOMEONE_IS = r"(?:you|he|she)(?:'re|'s| are| is)"
_NAME_IS = r"(?:^|think )[\w.]+(?: \w+)? is"
_NOT = r"(?:don't|do not|can't|cannot|couldn't|wouldn't)"
_DISAGREEMENT_PATTERNS = rf"""
    (?:i|we)(?:'d| would)? {_ADV}(?:have to |must |beg to )?{_ADV}(?:disagree|differ|object)
    (?:i|we) {_ADV}{_NOT} {_ADV}(?:agree(?! with .{{1,40}} more| more)|accept|buy|think so)
    (?:i|we) {_ADV}(?:reject|dispute|take issue|take exception|doubt (?:it|that)$)
    (?:i|we) (?:never|didn't|did not) (?:say|said|claim|claimed)
    i (?:don't|do not) (?:think|believe) {_THAT_IS} (?:true|right|correct|fair|a good)
    (?:{_THAT_IS}|it's|it is|^) ?{_ADV}(?:not (?:true|correct|accurate|the case)|untrue)
    (?:that|this|it) {_ADV}isn't (?:true|right|correct|accurate|so$|the case|what i)
    {_THAT_IS} {_ADV}not (?:right|so$|fair|what|how|the point|an argument)
    (?:{_THAT_IS}|^what) {_ADV}(?:an? )?(?:wrong|false|nonsense|rubbish|ridiculous|absurd)
    {_THAT_IS} {_ADV}(?:an? )?(?:lie|myth|silly|misleading|incorrect|inaccurate|straw ?man)
    (?:{_SOMEONE_IS}|{_NAME_IS}) {_ADV}(?:wrong|mistaken|incorrect|lying|missing the point)
    you (?:\w+ )?(?:miss|missed|misunderstand|misunderstood|don't understand|have no idea)
    ^{_ADV}(?:wrong|false|incorrect|nonsense|rubbish|bullshit|hardly|disagree|nope)(?:,|$)
    ^(?:absolutely not|of course not|certainly not|not at all|not so|no way)(?:,|$)
    ^(?:sorry,? |um,? |well,? )?(?:but )?no,? (?:it|that|they|you|he|she)\S* (?:not|\w+n't)
    ^(?:sorry,? but no|oh,? come on|on the contrary)
    with (?:all )?(?:due )?respect,
"""
_AGREEMENT_PATTERNS = rf"""
    (?:i|we)(?:'d| would)? {_ADV}(?:have to |must |tend to )?(?:agree|concur)(?! to)
    (?:i|we) (?:couldn't|could not|can't) agree(?: with .{{1,40}})? more
    i (?:second|{_ADV}(?:support|endorse|share)) (?:that|this|your|what)
    (?:{_SOMEONE_IS}|{_NAME_IS}) {_ADV}(?:right|correct|spot on)(?:,|$| about| that| to| on)
    {_THAT_IS} {_ADV}(?:right|true|correct)(?:,|$)
    (?:^|{_THAT_IS} |you make |you have ){_ADV}(?:an? )?{_ADV}(?:good|great|excellent|fair) point
    ^{_ADV}(?:agreed?|exactly|absolutely|precisely|indeed|true|amen|seconded|same here)(?:,|$)
    ^{_ADV}(?:well said|well put|spot on|hear,? hear|good idea|great idea|(?:good|great) post)
"""
_SENTENCE = re.compile(r"((?:\b(?:Mrs?|Ms|Dr|Sen|Gov)\.|[^.!?\n])+)([.!?]*)")
_NON_ASSERTIVE_PREFIX = re.compile(r"\b(?:if|whether|unless|when|say|says|said|not|\w+n't)\b[^,]*$")


def _compile_alternatives(lines: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(str.strip, lines.strip().splitlines()))})(?!\B\w)")


_PATTERNS = {
    DISAGREE: _compile_alternatives(_DISAGREEMENT_PATTERNS),
    AGREE: _compile_alternatives(_AGREEMENT_PATTERNS),
}


def find_statement(text: str) -> tuple[int, int, int]:
    """Find the first explicit stance in the first MAX_SEARCH_CHARACTERS of `text`.

    Questions and conditional, reported or negated clauses are skipped.

    Returns
    -------
    tag : int
        AGREE, DISAGREE, or OTHER if nothing matches.
    start, end : int
        Character offsets of the matching sentence; both 0 if nothing matches.
    """
    return _search_prefix(text[:MAX_SEARCH_CHARACTERS])


@lru_cache(maxsize=2**15)  # Features, targets and quotes query the same batch of texts
def _search_prefix(prefix: str) -> tuple[int, int, int]:
    for sentence_match in _SENTENCE.finditer(prefix):
        if "?" in sentence_match[2]:
            continue
        sentence = " ".join(sentence_match[1].lower().replace("’", "'").split())
        for tag, pattern in _PATTERNS.items():
            match = pattern.search(sentence)
            if match and not _NON_ASSERTIVE_PREFIX.search(sentence, 0, match.start()):
                return tag, *sentence_match.span()
    return OTHER, 0, 0


def extract_quote(text: str) -> str:
    """Return up to MAX_QUOTE_CHARACTERS of `text`, from its explicit stance or from its start."""
    quote = " ".join(text[find_statement(text)[1] :].split())
    if len(quote) <= MAX_QUOTE_CHARACTERS:
        return quote
    return quote[:MAX_QUOTE_CHARACTERS].rsplit(" ", 1)[0] + " …"
