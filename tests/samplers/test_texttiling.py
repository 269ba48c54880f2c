import numpy as np
import pytest

from sits.corpus.tokens import Tokens
from sits.samplers.texttiling import (
    compute_depths,
    compute_gap_similarities,
    segment_by_texttiling,
    select_deepest_gaps,
    smooth_scores,
)

STOP_WORD = 0


def generate_conversation(seed, topics=5):
    """Each topic has 6 turns of 40 words; a third of the words are the stop word."""
    rng = np.random.default_rng(seed)
    words = np.concatenate([1 + 15 * t + rng.integers(20, size=240) for t in range(topics)])
    words[rng.random(len(words)) < 1 / 3] = STOP_WORD
    words[::40] = words[-1] = 1
    return words


def build_tokens(*conversations):
    position = [np.flatnonzero(words) for words in conversations]
    turn_first = np.flatnonzero(np.concatenate(position) % 40 == 0)
    return Tokens(
        word=np.concatenate([words[words != STOP_WORD] for words in conversations]),
        position=np.concatenate(position),
        turn_start=np.append(turn_first, sum(map(len, position))),
        conversation_start=np.cumsum([0] + [-(-len(words) // 40) for words in conversations]),
        speaker=np.zeros(len(turn_first), dtype=np.int32),
        n_words=100,
        n_speakers=1,
    )


@pytest.mark.parametrize("seed", range(3))
def test_each_step_matches_nltk(seed):
    nltk = pytest.importorskip("nltk.tokenize.texttiling")
    words = generate_conversation(seed)
    spellings = [chr(97 + word // 26) + chr(97 + word % 26) for word in words]
    text = "\n\n".join(
        " ".join(spellings[start : start + 40]) for start in range(0, len(words), 40)
    )
    tokenizer = nltk.TextTilingTokenizer(w=20, k=6, stopwords=["aa"], demo_mode=True)
    similarity, smooth, depth, is_selected = map(np.array, tokenizer.tokenize(text))

    tokens = build_tokens(words)
    assert compute_gap_similarities(tokens.word, tokens.position // 20) == pytest.approx(similarity)
    # NLTK departs from Hearst at the ends: it extrapolates when smoothing, and skips five gaps.
    assert smooth_scores(similarity)[1:-1] == pytest.approx(smooth[1:-1])
    assert compute_depths(smooth)[5:-5] == pytest.approx(depth[5:-5])
    assert select_deepest_gaps(depth).tolist() == np.flatnonzero(is_selected).tolist()


def test_planted_boundaries_are_found_in_each_conversation():
    is_boundary = segment_by_texttiling(
        build_tokens(generate_conversation(0), generate_conversation(1, topics=3))
    )
    assert is_boundary[::6].all()
    assert is_boundary.mean() < 0.5


def test_short_conversation_is_one_segment():
    tokens = build_tokens(np.ones(5, dtype=int), np.ones(41, dtype=int))
    assert segment_by_texttiling(tokens).tolist() == [1, 1, 0]
