import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from sits.corpus.evidence import compute_lattice, split_sentences
from sits.corpus.settings import PrepareSettings
from sits.shifts._windows import compute_span_cohesion, compute_window_cosines
from sits.shifts.sentences import find_sentence_offsets


@pytest.mark.parametrize(
    "expected",
    [
        ["Thank you, Mr. Lee. ", "Why? ", "“Go on.” ", "Next item."],
        ["It costs 3.5 million.", "Then we stop."],
        ["The U.S. Senate and John F. Kennedy agreed."],
        ["okay . ", "so what about disks ?"],
        ["我们开始。", "下一个问题？"],
        [""],
    ],
)
def test_find_sentence_offsets_splits_at_sentence_ends(expected):
    offsets = np.cumsum([0, *map(len, expected[:-1])]).tolist()
    assert find_sentence_offsets("".join(expected)) == offsets


def test_find_sentence_offsets_splits_text_without_punctuation():
    assert find_sentence_offsets("word " * 100) == [0, 125, 250, 375]


def test_window_cosines_match_direct_computation():
    rng = np.random.default_rng(0)
    word, weight = rng.integers(8, size=200), rng.integers(1, 9, size=8).astype(float)
    middle = np.sort(rng.integers(200, size=40))
    start, end = (middle - 15).clip(0), (middle + 30).clip(max=200)
    expected = []
    for first, cut, last in zip(start, middle, end, strict=True):
        left, right = (
            np.bincount(words, minlength=8) * np.sqrt(weight)
            for words in (word[first:cut], word[cut:last])
        )
        expected.append(left @ right / max(np.linalg.norm(left) * np.linalg.norm(right), 1e-9))
    actual = compute_window_cosines(word, weight, start, middle, end)
    np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_span_cohesion_is_a_dirichlet_multinomial_likelihood_ratio():
    rng = np.random.default_rng(0)
    word, mean = rng.integers(6, size=60), rng.dirichlet(np.ones(6))
    edge, end = np.array([0, 25, 60]), np.array([[1, 2], [2, 2]])
    actual = compute_span_cohesion(word, 20 * mean[word], 20.0, edge, end)
    for (first, column), last in np.ndenumerate(end):
        counts = np.bincount(word[edge[first] : edge[last]], minlength=6)
        permutations = special.gammaln(counts.sum() + 1) - special.gammaln(counts + 1).sum()
        expected = stats.dirichlet_multinomial.logpmf(counts, 20 * mean, counts.sum())
        expected -= permutations + counts @ np.log(mean)
        assert actual[first, column] == pytest.approx(expected, abs=1e-4)


def test_split_sentences_measures_pauses_from_the_latest_end():
    turns = pd.DataFrame({"conversation": list("aaab"), "speaker": list("xyxy"), "text": "Taxes."})
    timed = turns.assign(start=[0, 2, 12, 30], end=[10, 3, 15, 31])
    pause = split_sentences(timed, PrepareSettings()).pause
    np.testing.assert_array_equal(pause, [np.nan, -8, 2, np.nan])


TEXTS = st.sampled_from(["", " ", "?", "Yes.", "…", "the", "Taxes rise. Why? Rain!", "税收。"])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(TEXTS, min_size=1, max_size=5), min_size=1, max_size=3),
    st.sampled_from(["en", "other"]),
)
def test_degenerate_conversations_get_valid_probabilities(conversations, language):
    rows = [
        (index, turn % 2, text)
        for index, texts in enumerate(conversations)
        for turn, text in enumerate(texts)
    ]
    turns = pd.DataFrame(rows, columns=["conversation", "speaker", "text"])
    lattice = compute_lattice(turns, PrepareSettings(language=language))
    probability = lattice.compute_probabilities()
    assert ((probability >= 0) & (probability <= 1 + 1e-6)).all()
    assert not probability[np.isin(lattice.turn, lattice.conversation_start)].any()
