"""P-SITS against the last states of the authors' Java sampler, on their own 2008 corpus."""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sits.corpus.tokens import Tokens
from sits.samplers._kernels.parametric import Parametric
from sits.samplers._kernels.sampler import Mode
from sits.samplers.state import create_initial_state


def load_authors_corpus(corpora):
    """Load all 627 turns, including empty ones, as the authors' program reads them."""
    stem = next(corpora.glob("vietansegan/sits/*/data/debate2008/ldaformat")) / "debate2008"
    authors = np.loadtxt(stem.with_suffix(".authors"), dtype=np.int32)
    lines = stem.with_suffix(".words").read_text().split("\n")[2:]
    turns = [line.split()[1:] for line, author in zip(lines, authors, strict=False) if author >= 0]
    word = np.array([w for turn in turns for w in turn], dtype=np.int32)
    separators = np.flatnonzero(authors < 0)
    tokens = Tokens(
        word=word,
        position=np.zeros_like(word),
        turn_start=np.cumsum([0, *map(len, turns)], dtype=np.int32),
        conversation_start=np.r_[0, separators - np.arange(len(separators))].astype(np.int32),
        speaker=authors[authors >= 0],
        n_words=word.max() + 1,
        n_speakers=authors.max() + 1,
    )
    return tokens, stem.with_suffix(".whois").read_text().split()


def test_segments_and_shifts_agree_within_sampling_error(corpora):
    if "SITS_JAVA_REFERENCE" not in os.environ:
        pytest.skip("needs the Java sampler's results: set SITS_JAVA_REFERENCE to their CSV file")
    java = pd.read_csv(os.environ["SITS_JAVA_REFERENCE"])
    tokens, names = load_authors_corpus(corpora)
    assert (tokens.n_turns, tokens.n_conversations) == (627, 4)

    runs = []
    for run in range(len(java)):
        state = create_initial_state(tokens, 25, False, np.random.SeedSequence(run))
        state.fix_hyperparameters(alpha=0.1, beta=0.1, gamma=0.25)
        state.speaker[:] = tokens.speaker  # their program counts first turns
        state.mode[(np.diff(tokens.turn_start) <= 5) & ~tokens.is_first_turn] = Mode.NEVER
        Parametric(state, 25).advance(1000)
        runs.append(np.bincount(tokens.speaker, state.shift))
    actual = pd.DataFrame(runs, columns=names).assign(segments=np.sum(runs, axis=1))
    print(actual.describe(), java.describe())  # shown by pytest -s
    for column in actual:
        assert stats.ttest_ind(actual[column], java[column], equal_var=False).pvalue > 0.005, column
