from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sits
from sits.core.errors import InputError
from sits.corpus.simulate import simulate
from sits.posterior import draws
from sits.posterior.pooling import Posterior

TAX, WAR = "tax tax wage debt bank", "war war army navy bomb"
TEXTS = ["Hello.", TAX, TAX, "Yes.", WAR, WAR, WAR, WAR, TAX, "Okay.", "Bye."]
CORPUS = sits.prepare(
    pd.DataFrame(
        {"conversation": [*"aaaaaabbbcc"], "speaker": [*"PQPQPQPQRPQ"], "text": TEXTS},
    )
)
SHIFTS = [1, 0, 1, 0, 1, 0, 1]


def make_topic(text, weight):
    return [weight * text.split().count(word) for word in CORPUS.vocabulary]


@pytest.fixture(scope="module")
def chains(make_chains):
    shifts = np.tile(SHIFTS, (5, 4, 1))
    shifts[1:, 0, 1] = 1
    shifts[0, 0, 1] = 1
    shifts[0, 1, 3] = 1  # The first chain is an outlier
    shared_topics = [make_topic(TAX, 3), make_topic("", 0), make_topic(WAR, 4)]
    outlier_topics = [make_topic("army", 1), make_topic(TAX, 9), make_topic("bank", 1)]
    return make_chains(
        CORPUS,
        shifts,
        topic_words=[outlier_topics, shared_topics, shared_topics, shared_topics, shared_topics],
    )


def test_turn_table_matches_draws(chains):
    turns = Posterior(CORPUS, chains).turns
    assert turns["text"].tolist() == TEXTS
    assert turns["shift_probability"].tolist() == [1, 0, 0.25, 0, 1, 0.05, 1, 0, 1, 1, 0]
    assert turns["boundary"].tolist() == [1, 0, 0, 0, 1, 0, 1, 0, 1, 1, 0]
    assert turns["segment"].tolist() == [1, 1, 1, 1, 2, 2, 1, 1, 2, 1, 1]
    assert turns["topic"].fillna(0).tolist() == [2, 2, 2, 2, 1, 1, 1, 1, 2, 0, 0]


def test_segment_and_topic_tables_match_draws(chains):
    posterior = Posterior(CORPUS, chains)
    segments, topics = posterior.segments, posterior.topics
    assert segments["first_turn"].tolist() == [1, 5, 1, 3, 1]
    assert segments["last_turn"].tolist() == [4, 6, 2, 3, 2]
    assert segments["words"].tolist() == [12, 10, 10, 5, 2]
    assert [words[:3] for words in segments["keywords"]] == ["tax", "war", "war", "tax", ""]
    assert topics["words"].tolist() == ["war, army, bomb, navy", "tax, bank, debt, wage"]
    assert topics["share"].tolist() == pytest.approx([4 / 7, 3 / 7])
    assert topics["stability"].tolist() == [0.75, 1]
    assert topics["opened_by"].tolist() == ["P (1)", "R (1)"]
    assert topics["mean_turns"].tolist() == [2, 2.5]


def test_topic_table_is_empty_without_shared_topics(make_chains):
    posterior = Posterior(CORPUS, make_chains(CORPUS, [[SHIFTS]]))
    assert posterior.topics.empty
    assert posterior.segments["topic"].isna().all()
    assert posterior.segments["keywords"][0].startswith("tax")


def test_tables_are_invariant_to_topic_labels():
    corpus = simulate(turns=30, turn_length=15).corpus
    result = sits.fit(corpus, "p-sits", topics=8, chains=3, iterations=60, progress=False)
    rng = np.random.default_rng(0)
    permuted = [
        replace(chain, topic_words=rng.permutation(chain.topic_words)) for chain in result.chains
    ]
    other = Posterior(corpus, permuted)
    for name in ("turns", "speakers", "segments", "topics", "diagnostics", "draws"):
        pd.testing.assert_frame_equal(getattr(other, name), getattr(result, name), check_exact=True)


def test_draw_table_is_long_form_and_thinned(make_chains, monkeypatch):
    shifts = np.random.default_rng(0).random((4, 500, 7)) < 0.3
    posterior = Posterior(CORPUS, make_chains(CORPUS, shifts))
    wide = posterior.draws.pivot(index=["chain", "draw"], columns=["quantity", "speaker"])["value"]
    assert wide["segments", ""].tolist() == posterior.shifts.sum(axis=1).tolist()
    expected = posterior.speakers.set_index("speaker")["tendency"].to_dict()
    assert wide["tendency"].astype(float).mean().to_dict() == pytest.approx(expected, abs=0.02)
    monkeypatch.setattr(draws, "MAX_ROWS", 210)
    thinned = Posterior(CORPUS, posterior.chains).draws
    assert thinned.groupby("chain").size().tolist() == [50] * 4


def test_posterior_rejects_incompatible_chains(chains, make_chains):
    other_model = make_chains(CORPUS, [[SHIFTS]] * 2, model="p-sits")[1]
    for invalid_chains, message in [
        ([], "no chains"),
        ([chains[0], chains[0]], "twice"),
        ([chains[0], other_model], "different settings"),
        ([replace(chains[0], shifts=chains[0].shifts[:, :-1])], "another corpus"),
    ]:
        with pytest.raises(InputError, match=message):
            Posterior(CORPUS, invalid_chains)
