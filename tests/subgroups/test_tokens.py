import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sits.corpus.words import split_words
from sits.subgroups.cues import compute_polarity, split_sentences
from sits.subgroups.tokens import Vocabulary, tokenise_sentences


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab U.S'’,1_-\t\u00a0é語言")))
def test_tokenise_sentences_matches_split_words(texts):
    sentences = tokenise_sentences(texts, Vocabulary())
    assert list(map(sentences.get_words, range(len(texts)))) == list(map(split_words, texts))


def test_polarities_match_vader_on_plain_sentences():
    texts = ["The tram is not", "Good trams run late.", "The plan is not good.", "A sad, bad idea."]
    polarities = tokenise_sentences(texts, Vocabulary()).polarities
    assert polarities == pytest.approx(list(map(compute_polarity, texts)), abs=1e-3)


def test_split_sentences_keeps_titles():
    expected = ["Mr. Ames left.", "Why?", "Well...", "so", "Next"]
    assert split_sentences("Mr. Ames left. Why?  Well...so\nNext") == expected
