import numpy as np
import pandas as pd
import pytest

from sits.agreement.candidates import MAX_CANDIDATES, Candidates
from sits.agreement.features.addressee import extract_galley_features
from sits.agreement.features.encoding import combine_hashes, hash_text
from sits.agreement.features.spurt_tokens import SpurtTokens
from sits.agreement.gold import LabelledSpurts, map_act_to_tag
from sits.agreement.spurts import build_text_spurts, build_timed_spurts
from sits.agreement.tags import AGREE, BACKCHANNEL, DISAGREE, OTHER, UNLABELLED
from sits.transcripts.turns import number_turns


def build_utterances(rows, columns="speaker text start end"):
    return number_turns(pd.DataFrame(rows, columns=columns.split()).assign(conversation="c"))


UTTERANCES_WITH_PAUSES = build_utterances(
    [
        ("A", "one two - three .", 0, 3, [(0, 0.4), (0.9, 1.2), (2, 3)], "s", "1a"),
        ("B", "yeah .", 2.5, 2.8, [(2.5, 2.8)], "b", ""),
        ("A", "four .", 3.4, 4, [], "s^aa", ""),
        ("C", "no way .", 5, 7, [(5, 5.5), (6.5, 7)], "s^ar", "1b.2a"),
        ("A", "five .", 8, 9, None, "z", ""),
    ],
    "speaker text start end word_times act pairs",
)


def test_timed_spurts_split_at_pauses_and_merge_across_utterances():
    table = build_timed_spurts(UTTERANCES_WITH_PAUSES)[0].table
    assert table["text"].tolist() == [
        "one two -",
        "three . four .",
        "yeah .",
        "no",
        "way .",
        "five .",
    ]
    assert table["start"].tolist() == [0, 2, 2.5, 5, 6.5, 8]
    assert table["end"].tolist() == [1.2, 4, 2.8, 5.5, 7, 9]
    assert table["silence"].tolist() == pytest.approx([0.5, 0.4, 0, 0, 0, 0])


def test_labelled_spurts_inherit_acts_and_pairs():
    gold = LabelledSpurts.from_utterances(UTTERANCES_WITH_PAUSES)
    assert gold.tags.tolist() == [OTHER, AGREE, BACKCHANNEL, DISAGREE, DISAGREE, UNLABELLED]
    assert gold.addressee_ids.tolist() == [-1, -1, -1, 0, 0, -1]
    assert np.flatnonzero(gold.starts_second_part).tolist() == [3]


@pytest.mark.parametrize(
    ("act", "tag"),
    [
        ("s^aa|s^nd", DISAGREE),
        ("fg|s^na.%--", AGREE),
        ("s^bk|s", BACKCHANNEL),
        ("s^bk^m", OTHER),
        ("fh", OTHER),
        ("", UNLABELLED),
    ],
)
def test_map_act_to_tag(act, tag):
    assert map_act_to_tag(act) == tag


def test_overlap_seconds_match_brute_force():
    rng = np.random.default_rng(0)
    starts = np.sort(rng.integers(60, size=30))
    rows = [(str(i), "a", s, s + rng.integers(1, 6)) for i, s in enumerate(starts)]
    two_conversations = pd.concat(
        [build_utterances(rows), build_utterances(rows).assign(conversation="d")]
    )
    speaking = np.array([[start <= t < end for t in range(70)] for *_, start, end in rows])
    expected = (speaking & (speaking.sum(axis=0) > 1)).sum(axis=1)
    assert (
        build_timed_spurts(two_conversations)[0].overlap_seconds.tolist() == expected.tolist() * 2
    )


def test_candidates_are_most_recent_other_speakers():
    speakers = np.random.default_rng(0).integers(10, size=200).astype(str)
    spurts = build_text_spurts(build_utterances([(s, "a") for s in speakers], "speaker text"))[0]
    turn_speakers = spurts.table["speaker"].tolist()
    for index, row in enumerate(Candidates.from_spurts(spurts).indices):
        latest = {
            speaker: i
            for i, speaker in enumerate(turn_speakers[:index])
            if speaker != turn_speakers[index]
        }
        assert row[row >= 0].tolist() == sorted(latest.values(), reverse=True)[:MAX_CANDIDATES]


@pytest.mark.parametrize("order", [1, 2, 3])
def test_count_shared_ngrams_matches_set_intersection(order):
    rng = np.random.default_rng(order)
    texts = [list(rng.choice(["red", "green", "blue"], rng.integers(9))) for _ in range(30)]
    ngram_sets = [{tuple(t[i : i + order]) for i in range(len(t) - order + 1)} for t in texts] + [
        set()
    ]
    first, second = rng.integers(-1, 30, size=100), rng.integers(30, size=100)
    actual = np.column_stack(
        SpurtTokens.from_texts(map(" ".join, texts)).count_shared_ngrams(order, first, second)
    )
    pairs = [(ngram_sets[i], ngram_sets[j]) for i, j in zip(first, second, strict=True)]
    assert actual.tolist() == [[len(x & y), len(x), len(y)] for x, y in pairs]


def test_count_phrases_respects_spurt_boundaries():
    tokens = SpurtTokens.from_texts(["I mean, well, I mean I", "mean it", "well"])
    rows, _, counts = tokens.count_phrases(("i mean", "well"), np.array([2, 1, 0, -1]))
    assert sorted(zip(rows, counts, strict=True)) == [(0, 1), (2, 1), (2, 2)]


def test_interjection_spellings_are_normalised():
    assert set(SpurtTokens.from_texts(["Mm-hmm", "uh-huh", "mhm", "Uh huh"]).hashes) == {
        hash_text("uhhuh")
    }


def test_galley_features_flag_candidate_that_names_query_speaker():
    rows = [("Bo", "And you, Ann?", 0, 1), ("Cy", "Hm.", 1, 2), ("Ann Lee", "Fine.", 2, 3)]
    features = extract_galley_features(
        Candidates.from_spurts(build_timed_spurts(build_utterances(rows))[0], np.array([2]))
    )
    name_key = combine_hashes(hash_text("last spurt names B"), combine_hashes(True))
    assert [row for feature in features for row in feature.rows[feature.keys == name_key]] == [1]
