import numpy as np
import pandas as pd
import pytest

from sits.corpus.prepare import prepare_corpus
from sits.corpus.settings import PrepareSettings
from sits.influence.scores import HALF_WEIGHT_EVENTS, WEIGHTS, build_influence_table

TENDENCIES = pd.Series({"B": 0.2, "A": 0.6})
SHIFTS = np.array([[0, 1, 0, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0, 0]], dtype=bool)
AGREEMENT = pd.DataFrame(
    {"conversation": "c", "addressee_turn": [0, 1, 2, 4, 4], "p_agree": [0, 0.1, 0.4, 0.2, 0.9]}
)


def create_corpus(conversations, speakers, texts):
    turns = pd.DataFrame({"conversation": conversations, "speaker": list(speakers), "text": texts})
    turns["turn"] = turns.groupby("conversation").cumcount() + 1
    return prepare_corpus(turns, PrepareSettings(min_count=1, min_tokens=1))


def build_without_shifts(corpus, agreement=None, speakers=None):
    shifts = np.zeros((1, len(corpus.turns)), dtype=bool)
    return build_influence_table(corpus, shifts, TENDENCIES, agreement, speakers)


@pytest.fixture(scope="module")
def corpus():
    texts = [" ".join(["budget"] * length) for length in [10, 20, 2, 98, 300, 10, 10, 10]]
    return create_corpus(list("cccccddd"), "ABCABABA", texts)


def test_paper_equations_match_worked_example(corpus):
    table = build_influence_table(corpus, SHIFTS, TENDENCIES)
    assert (table["conversation"] + table["speaker"]).tolist() == ["cA", "cB", "cC", "dA", "dB"]
    assert table["turns"].tolist() == [2, 2, 1, 2, 1]
    assert table["words"].tolist() == [108, 320, 2, 20, 10]
    assert table["total_shifts"].tolist() == [0.5, 0.5, 0, 0, 0]
    assert table["weighted_shifts"][:2].tolist() == pytest.approx([0.2, 0.4])


def test_components_match_worked_example(corpus):
    table = build_influence_table(corpus, SHIFTS, TENDENCIES, AGREEMENT)
    # Others spend 300 words on A's topic and 100 on B's: uptakes of 0.75 and 0.5.
    assert table["uptake"].tolist() == pytest.approx([0.6, 0.4, 0, 0.5, 0.5])
    assert table["agreement_drawn"].tolist() == pytest.approx([0.75, 0.25, 0, 0.5, 0.5])
    floor = 108 / 430
    assert table["floor"][0] == pytest.approx(floor)
    shares_and_events = {
        "shift_share": (0.5, 1),
        "uptake": (0.6, 0.625),
        "word_uptake": (1, np.exp(-0.1) + np.exp(-0.2)),
        "agreement_drawn": (0.75, 1.6),
    }
    expected = sum(
        WEIGHTS[name] * events / (events + HALF_WEIGHT_EVENTS) * (share - floor)
        for name, (share, events) in shares_and_events.items()
    )
    assert table["influence_beyond_talk"][0] == pytest.approx(expected)
    assert table["influence"][0] == pytest.approx(floor + expected)


def test_score_sums_to_one_without_agreement(corpus):
    table = build_influence_table(corpus, SHIFTS, TENDENCIES)
    assert table[["agreement_drawn", "proposal_uptake"]].isna().all(axis=None)
    sums = table.groupby("conversation")[["influence", "influence_beyond_talk"]].sum()
    assert sums.to_numpy().ravel() == pytest.approx([1, 0, 1, 0])


def test_word_uptake_credits_first_user_once_per_adopter():
    texts = ["tram ferry", "tunnel", "tram tunnel bridge", "tram tram", "tram"]
    table = build_without_shifts(create_corpus("c", "ABCBC", texts))
    credits = np.array([np.exp(-0.2) + np.exp(-0.3), np.exp(-0.1), 0])
    assert table["word_uptake"].tolist() == pytest.approx(credits / credits.sum())


def test_proposal_uptake_needs_proposal_and_agreement():
    texts = ["Let's build the tram.", "Ferries are slow.", "We should wait.", "Tunnels leak."]
    agreement = pd.DataFrame({"conversation": "c", "addressee_turn": [1, 2], "p_agree": 0.9})
    table = build_without_shifts(create_corpus("c", "ABCD", texts), agreement)
    assert table["proposal_uptake"].tolist() == [1, 0, 0, 0]


def test_rank_in_role_compares_speakers_of_one_role(corpus):
    sheet = pd.DataFrame({"speaker": ["B", "C"], "role": ["moderator", "participant"]})
    table = build_without_shifts(corpus, speakers=sheet)[:3]
    assert table["role"].tolist() == ["participant", "moderator", "participant"]
    assert table["rank_in_role"].tolist() == [1, 1, 2]


def test_intervals_have_nominal_coverage():
    rng, turn_count = np.random.default_rng(0), 100 * 150
    conversations = (np.arange(turn_count) // 150).astype(str)
    words = [f"item{index}" for index in range(400)]
    texts = [" ".join(rng.choice(words, length)) for length in rng.integers(2, 8, turn_count)]
    corpus = create_corpus(conversations, rng.choice(list("ABC"), turn_count), texts)
    shifts = (rng.random((1, turn_count)) < 0.15) & (corpus.turns["turn"] > 1).to_numpy()
    agreement = corpus.turns.assign(
        addressee_turn=corpus.turns["turn"], p_agree=rng.random(turn_count)
    )
    table = build_influence_table(corpus, shifts, TENDENCIES, agreement)
    for column, expected in ("influence", 1 / 3), ("influence_beyond_talk", 0):
        is_covered = (table[f"{column}_low"] <= expected) & (table[f"{column}_high"] >= expected)
        assert 0.84 < is_covered.mean() < 0.96
