import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sits
from sits.core.errors import InputError
from sits.corpus import frames
from sits.corpus.corpus import Corpus

ROWS = [
    ("b", "Ann", "Okay."),
    ("b", "Bob", "The budget, the taxes and the tax rate worry voters"),
    ("a", "Cy", "Rivers flood farms, roads and bridges"),
    ("b", "Ann", "Schools need teachers,"),
    ("b", "Ann", "and teachers need wages"),
    ("a", "Bob", "Floods ruin farms; farms need drains"),
]


def build_turns(rows=ROWS):
    return pd.DataFrame(rows, columns=["conversation", "speaker", "text"])


def decode_turns(corpus):
    kept = np.array(corpus.vocabulary)[corpus.tokens.word]
    return [" ".join(turn) for turn in np.split(kept, corpus.tokens.turn_start[1:-1])]


def test_prepare_builds_token_arrays():
    corpus = sits.prepare(build_turns())
    assert decode_turns(corpus) == [
        "budget taxes tax rate worry voters",
        "schools need teachers teachers need wages",
        "rivers flood farms roads bridges",
        "floods ruin farms farms need drains",
    ]
    assert corpus.turns["turn"].tolist() == [1, 2, 3, 1, 2]
    assert corpus.turns["words"].tolist() == [1, 10, 7, 6, 6]
    assert corpus.turns["modelled"].tolist() == [False, True, True, True, True]
    assert [corpus.speakers[i] for i in corpus.tokens.speaker] == ["Bob", "Ann", "Cy", "Bob"]
    assert corpus.tokens.conversation_start.tolist() == [0, 2, 4]
    assert corpus.tokens.position[[0, 1, 6, 12]].tolist() == [2, 4, 11, 0]


def test_stemming_merges_counts_and_keeps_most_frequent_spelling():
    corpus = sits.prepare(build_turns(), stem=True, min_count=2, min_tokens=1)
    assert decode_turns(corpus)[0] == "taxes taxes"
    assert set(corpus.vocabulary) == {"taxes", "need", "teachers", "flood", "farms"}


def test_prepare_applies_custom_word_lists(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_text("Budget\r\ntax\r\n", encoding="utf-8-sig")
    changed = sits.prepare(build_turns(), stop_words=path, keep_words=["and"])
    assert decode_turns(changed)[0] == "taxes and rate worry voters"
    replaced = sits.prepare(build_turns(), stop_words=["and"], default_stop_words=False)
    assert decode_turns(replaced)[0] == "the budget the taxes the tax rate worry voters"


def test_prepare_accepts_any_index_and_column_types():
    irregular = build_turns().assign(conversation=[7, 7, 3, 7, 7, 3], start="0:01", party="x")
    irregular = irregular.astype({"speaker": "category", "text": object}).set_axis(
        [5, 5, 4, 3, 2, 1]
    )
    before = irregular.copy()
    corpus = sits.prepare(irregular)
    assert decode_turns(corpus) == decode_turns(sits.prepare(build_turns()))
    assert "'start' was not used" in corpus.notes[0]
    pd.testing.assert_frame_equal(irregular, before)


def test_prepare_preserves_numeric_reply_ids():
    posts = build_turns().assign(id=range(1, 7), reply_to=[None, 1, None, 2, 4, 3])
    turns = sits.prepare(posts, min_tokens=2).turns
    assert turns["id"].tolist() == ["1", "2", "4", "5", "3", "6"]
    assert turns["reply_to"].tolist() == ["", "1", "2", "4", "", "3"]


def test_prepare_keeps_and_reports_unmodelled_conversation():
    corpus = sits.prepare(build_turns([("tiny", "Di", "Yes."), ("tiny", "Ann", ""), *ROWS]))
    assert (len(corpus.turns), corpus.tokens.n_conversations) == (7, 2)
    assert "Di" in corpus.speakers
    assert "'tiny'" in corpus.notes[0]


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        (build_turns().assign(speaker="Ann"), "'b', 'a': only one speaker, 'Ann'"),
        (build_turns(ROWS[1:2]), "with one turn"),
        (build_turns().assign(speaker="Ann", file="talks.csv"), "'talks.csv': only one speaker"),
        (build_turns(ROWS[1:3]), "each conversation has only one turn"),
        (build_turns().assign(text="Um, yes, it is."), "nothing but stop words"),
        (build_turns().assign(text=""), "nothing but stop words"),
        (build_turns().assign(text="budget"), "lower min_tokens"),
        (build_turns().rename(columns={"speaker": "who"}), "no column 'speaker'; it has .*'who'"),
        (build_turns().assign(text=["a", None, *"cdef"]), "'text' has no value at index '1'"),
        (build_turns().assign(speaker=[*"ab", None, *"cde"]), "Row 2 of the table has no speaker"),
        (build_turns().assign(text=b"bytes"), "bytes or lists"),
        (pd.concat([build_turns(), build_turns()["text"]], axis=1), "more than one column 'text'"),
        (build_turns([]), "no rows"),
        ("debate.txt", "sits.read first"),
    ],
)
def test_prepare_rejects_invalid_input(turns, message):
    with pytest.raises(InputError, match=message):
        sits.prepare(turns)


@pytest.mark.parametrize("limit", ["MAX_TURNS", "MAX_CHARACTERS"])
def test_prepare_enforces_size_limits(monkeypatch, limit):
    monkeypatch.setattr(frames, limit, 5)
    with pytest.raises(InputError, match="the limit is 5"):
        sits.prepare(build_turns())


def test_corpus_round_trips_and_rejects_invalid_files(tmp_path):
    turns = build_turns().assign(start=[0, 1.25, np.nan, 3, 4, 5], speaker=["NA", "=1", "007"] * 2)
    corpus = sits.prepare(turns, min_tokens=2, stop_words=["x"])
    corpus.save(tmp_path)
    loaded = Corpus.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.turns, corpus.turns)
    assert (loaded.settings, loaded.speakers) == (corpus.settings, corpus.speakers)
    assert decode_turns(loaded) == decode_turns(corpus)
    (tmp_path / "corpus.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="version 99"):
        Corpus.load(tmp_path)
    (tmp_path / "corpus.json").write_text('{"format_')
    with pytest.raises(InputError, match="damaged"):
        Corpus.load(tmp_path)


def test_subprocess_saves_identical_bytes_without_importing_sklearn(tmp_path):
    program = f"""
import sys, pandas
from sits.corpus.prepare import prepare_corpus
from sits.corpus.settings import PrepareSettings
turns = pandas.DataFrame({ROWS!r}, columns=["conversation", "speaker", "text"])
prepare_corpus(turns, PrepareSettings(stop_words=set("pqrst"), stem=True)).save(sys.argv[1])
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "subprocess"], check=True)
    sits.prepare(build_turns(), stop_words=set("pqrst"), stem=True).save(tmp_path / "in_process")
    for name in ("corpus.json", "tokens.npz"):
        assert (tmp_path / "in_process" / name).read_bytes() == (
            tmp_path / "subprocess" / name
        ).read_bytes()


TEXT = st.lists(st.sampled_from(["tax", "war", "oil", "the", "um"]), max_size=6).map(" ".join)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from("AB"), TEXT), min_size=1))
def test_tokens_are_the_content_words_of_the_long_turns(rows):
    corpus = sits.prepare(
        build_turns([*rows, ("w", "A", "tax war"), ("w", "B", "oil war")]), min_tokens=2
    )
    expected, positions = [], []
    for _, turns in corpus.turns.groupby("conversation", sort=False):
        offset = 0
        for words in turns["text"].str.split():
            kept = {offset + i: word for i, word in enumerate(words) if word not in ("the", "um")}
            offset += len(words)
            if len(kept) >= 2:
                expected.append(" ".join(kept.values()))
                positions += kept
    assert decode_turns(corpus) == expected
    assert corpus.tokens.position.tolist() == positions
    assert corpus.turns["words"].sum() == sum(len(text.split()) for *_, text in rows) + 4
