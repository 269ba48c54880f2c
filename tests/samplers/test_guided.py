"""The default model's behaviour, on the example's model-written meetings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sits
from sits.corpus.corpus import Corpus
from sits.corpus.simulate import simulate
from sits.datasets import catalogue

EXAMPLE = Path(__file__).parents[2] / "resources" / "example"


@pytest.fixture(scope="module")
def turns():
    return sits.read(EXAMPLE / "transcripts")


def fit_default(turns, **settings):
    return sits.fit(sits.prepare(turns), chains=2, progress=False, agreement=None, **settings)


def test_default_finds_the_example_boundaries(turns):
    found = fit_default(turns).turns.query("boundary == 1 and turn > 1")
    expected = pd.read_csv(EXAMPLE / "boundaries.csv").query("turn > 1")
    assert len(found.merge(expected)) >= 0.7 * max(len(found), len(expected))


def test_evidence_does_not_depend_on_other_conversations(turns):
    own = turns[turns["conversation"] == "03-may"]
    others = simulate(with_evidence=False).turns
    alone, pooled = (sits.prepare(t).tokens.lattice for t in (own, pd.concat([others, own])))
    expected = alone.compute_probabilities()
    np.testing.assert_allclose(
        pooled.compute_probabilities()[-len(expected) :], expected, atol=1e-3
    )


def test_short_turn_gets_the_shift_and_counts_in_the_denominator(turns):
    meeting = turns[turns["conversation"] == "01-january"].reset_index(drop=True)
    row = meeting.index[meeting["turn"] == 25][0]
    meeting.loc[row, "text"] = "Thank you. Let's move on to the next item."
    result = fit_default(meeting)
    assert not result.turns["modelled"][row]
    assert result.turns["shift_probability"][row] > 0.5
    assert result.speakers["counted_turns"].sum() == len(meeting) - 1
    actual = result.turn_shifts.mean(axis=0)
    np.testing.assert_allclose(actual[1:], result.turns["shift_probability"][1:])


def test_shift_offset_points_at_the_sentence_inside_a_turn(turns):
    meeting = turns[turns["conversation"] == "01-january"].reset_index(drop=True)
    row = meeting.index[meeting["turn"] == 25][0]
    old_topic = max(meeting["text"][row - 8 : row], key=len) + " "
    meeting.loc[row, "text"] = (
        old_topic + "Now let's turn to the next item. " + meeting["text"][row]
    )
    assert fit_default(meeting).turns["shift_offset"][row] == len(old_topic)


def test_reply_to_a_welcome_and_first_question_is_no_shift(turns):
    assert fit_default(turns).turns.query("turn == 2")["shift_probability"].max() < 0.1


def test_quiet_speaker_is_pulled_to_the_usual_rate(turns):
    quiet = turns.copy()
    quiet.loc[quiet.index[4], "speaker"] = "VISITOR"
    tendency = fit_default(quiet).speakers.set_index("speaker")["tendency"]
    assert tendency["VISITOR"] == pytest.approx(tendency.drop("VISITOR").mean(), abs=0.04)


def test_granularity_scales_the_expected_count(turns):
    auto, finer = (fit_default(turns, granularity=g).turn_shifts.sum() for g in ("auto", "finer"))
    assert 1.5 < finer / auto < 2.2


def test_saved_corpus_gives_the_same_draws(turns, tmp_path):
    corpus = sits.prepare(turns)
    corpus.save(tmp_path)
    expected, actual = (
        sits.fit(each, chains=1, progress=False, agreement=None).turn_shifts
        for each in (corpus, Corpus.load(tmp_path))
    )
    np.testing.assert_array_equal(actual, expected)


def test_first_answer_in_a_real_debate_is_no_shift(corpora):
    debates = catalogue.load("debates", corpora).utterances
    result = fit_default(debates[debates["conversation"].str.endswith("2012")], restarts=1)
    answers = result.turns.query("turn == 2 and speaker != 'Audience'")  # One is a first question
    assert len(answers) == 3
    assert answers["shift_probability"].max() < 0.15
