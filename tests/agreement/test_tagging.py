import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sits.agreement.features.statements import find_statement
from sits.agreement.gold import LabelledSpurts
from sits.agreement.tagging import tag_agreement
from sits.agreement.tags import AGREE, DISAGREE, LABELS, OTHER
from sits.datasets.catalogue import load

UTTERANCES = pd.DataFrame(
    [
        ("Ann", "I think we should move the launch to the first week of May."),
        ("Bo", "Mm-hmm."),
        ("Cy", "No, I don't think that would work."),
        ("Ann", "Then we could run a smaller trial in April, with ten users."),
        ("Bo", "Yes, exactly."),
    ],
    columns=["speaker", "text"],
).assign(conversation="c")
TIMES = {"start": [0, 3, 4.3, 6.5, 10.2], "end": [4, 3.4, 6, 10, 11]}


@pytest.mark.parametrize("times", [{}, TIMES, {k: list(map(str, v)) for k, v in TIMES.items()}])
def test_tag_agreement_labels_simple_exchange(times):
    table = tag_agreement(UTTERANCES.assign(**times))
    assert table["label"].tolist() == ["other", "backchannel", "disagree", "other", "agree"]
    assert table["addressee"][[0, 2, 4]].tolist() == ["", "Ann", "Ann"]
    assert table["addressee_turn"][[0, 2, 4]].tolist() == [0, 1, 4]


@pytest.mark.parametrize("start", [[0, 3, None, 6.5, 10.2], [100, 103, 4.3, 6.5, 10.2]])
def test_invalid_timestamps_fall_back_to_text_model(start):
    timed = UTTERANCES.assign(start=start, end=lambda frame: frame["start"] + 1)
    pd.testing.assert_frame_equal(tag_agreement(timed), tag_agreement(UTTERANCES))


@pytest.mark.parametrize("batch_size", [4, 100])
def test_conversations_are_tagged_independently(batch_size, monkeypatch):
    monkeypatch.setattr("sits.agreement.batches.BATCH_SIZE", batch_size)
    parts = [
        UTTERANCES,
        UTTERANCES.assign(conversation="a", **TIMES),
        UTTERANCES[::-1].assign(conversation="b"),
    ]
    expected = pd.concat(map(tag_agreement, parts), ignore_index=True)
    pd.testing.assert_frame_equal(tag_agreement(pd.concat(parts)), expected, atol=2e-4)


def test_reply_to_sets_addressee_and_quotations_are_removed():
    posts = UTTERANCES.assign(id=list("abcde"), reply_to=[None, "a", "b", "a", "gone"])
    posts.loc[2, "text"] = "> I completely agree with all that\nYou are wrong."
    table = tag_agreement(posts)
    assert table["addressee"].tolist() == ["", "Ann", "Bo", "", ""]
    assert table.loc[2, ["label", "text"]].tolist() == ["disagree", "You are wrong."]


def test_tag_agreement_ignores_reference_columns(meetings):
    unlabelled = meetings.drop(columns=["act", "pairs", "split"])
    pd.testing.assert_frame_equal(tag_agreement(meetings), tag_agreement(unlabelled))


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("Thanks. I have to disagree, Joyce.", DISAGREE),
        ("That’s just not true.", DISAGREE),
        ("I don't agree.", DISAGREE),
        ("I couldn't agree more.", AGREE),
        ("Dave is right. It floods.", AGREE),
        ("Do you think I agree?", OTHER),
        ("If you are wrong, we pay.", OTHER),
        ("I'm not saying you're right.", OTHER),
        ("She is right behind the door.", OTHER),
        ("We agree to meet on Monday.", OTHER),
    ],
)
def test_find_statement(text, tag):
    assert find_statement(text)[0] == tag


def test_quote_starts_at_statement_and_is_truncated():
    utterances = UTTERANCES.copy()
    utterances.loc[2, "text"] = (
        "Thank you. That is simply not true. " + "We have the figures. " * 30
    )
    quotes = tag_agreement(utterances)["quote"]
    assert quotes[2].startswith("That is simply not true. We")
    assert len(quotes[2]) < 210
    assert quotes[[0, 4]].tolist() == ["", "Yes, exactly."]


ROW_STRATEGY = st.tuples(
    st.sampled_from("cd"),
    st.sampled_from(["A", "B", "?"]),
    st.sampled_from(["", "...", "yes", "No. Why not?", "同意します"]),
    st.floats(0, 20),
    st.floats(0, 3),
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(ROW_STRATEGY, max_size=6), st.booleans())
@example([], False)
@example([("c", "A", "", 0, 1), ("c", "B", "", 2, 1)], True)
@example([("c", "A", "yes", 0, 1)], False)
def test_output_invariants_hold_for_arbitrary_rows(rows, timed):
    frame = pd.DataFrame(rows, columns=["conversation", "speaker", "text", "start", "length"])
    table = tag_agreement(frame.assign(end=frame["start"] + frame["length"]) if timed else frame)
    assert sorted(" ".join(table["text"]).split()) == sorted(" ".join(frame["text"]).split())
    assert (table["p_agree"] + table["p_disagree"]).between(0, 1.001).all()
    assert (table["speaker"] != table["addressee"]).all()
    assert (table["label"][table["addressee"] == ""] == "other").all()


def test_packaged_weights_match_current_features(corpora):
    mrda = load("icsi-all", corpora).utterances
    rows = mrda[mrda["conversation"].isin(["Bed003", "Bro004"])]  # validation meetings
    for timed, input_rows in {True: rows, False: rows.drop(columns="end")}.items():
        gold, table = LabelledSpurts.from_utterances(rows, timed), tag_agreement(input_rows)
        labels = table["answer"].map({"yes": "agree", "no": "disagree"}).fillna(table["label"])
        tags = labels.map(LABELS.index).to_numpy()
        recall = [np.mean(tags[gold.tags == tag] == tag) for tag in range(4)]
        assert min(recall) > 0.4
        names = dict(zip(gold.spurts.speaker_ids, table["speaker"], strict=True))
        is_correct = table["addressee"] == pd.Series(gold.addressee_ids).map(names)
        assert is_correct[gold.starts_second_part].mean() > 0.88
