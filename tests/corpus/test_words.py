import pytest
import stopwordsiso
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sits.corpus.languages import LANGUAGE_NAMES
from sits.corpus.words import filter_content_words, load_stop_words, split_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t—I said 'NO'", ["don't", "i", "said", "no"]),
        ("The U.S. owes $1,000.50; well-off", ["the", "u.s.", "owes", "1,000.50", "well", "off"]),
        ("cafe\u0301 CAFÉ ﬁnance bud\u00adget", ["café", "café", "finance", "budget"]),
        ("see https://example.org/a_b now", ["see", "https://example.org/a_b", "now"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("讨论预算，好", ["讨论", "论预", "预算", "好"]),
        ("コーヒーを注文した", ["コーヒー", "を", "注文", "した"]),
        ("ดีมาก", ["ดีม", "มา", "าก"]),
        ("... 🙂 --", []),
    ],
)
def test_split_words_handles_punctuation_and_scripts(text, expected):
    assert split_words(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Um, we're gonna cut Obama's budget by 20, y'all.", ["cut", "obama", "budget"]),
        ("fr", "Jusqu'à l'école, c'est qu'il pleut", ["école", "pleut"]),
        ("tr", "IRMAK ve İzmir'de", ["ırmak", "izmir"]),
        ("ja", "予算についてはどうですか", ["予算"]),
        ("zh", "我们的预算", ["预算"]),
    ],
)
def test_filter_content_words_removes_stop_words_and_clitics(language, text, expected):
    assert filter_content_words(split_words(text, language), language) == expected


def test_stop_lists_match_their_libraries():
    assert ENGLISH_STOP_WORDS - load_stop_words("en") == {
        "bill",
        "fire",
        "interest",
        "mill",
        "system",
    }
    assert set(LANGUAGE_NAMES) <= stopwordsiso.langs()


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("abİ'’._-1,5 \n\u0301预算あーดี"))
def test_split_words_distributes_over_whitespace_chunks(text):
    """`prepare` relies on it, to tokenise each distinct chunk once."""
    assert split_words(text) == [word for chunk in text.split() for word in split_words(chunk)]
