import numpy as np
import pandas as pd
import pytest

import sits
from sits.issues.kinds import classify_turns

# Invented exchanges: speaker, text, main issue and expected kind.
DEBATE = [
    ("Ann Host", "Would you raise the fuel duty to repair the northern roads?", 1, "question"),
    ("Mr Reed", "Fuel duty should rise by two pence to repair roads.", 1, "answer"),
    ("Ann Host", "Ms Vale?", 1, "other"),
    ("Ms Vale", "Hospitals matter more, and nurses deserve better wages.", 2, "pivot"),
    ("Mr Reed", "Teachers also deserve smaller classes and modern schools.", 3, "other"),
    ("Ann Host", "Tell us your plans on farm subsidies and dairy prices, Ms Vale.", 4, "question"),
    ("Ms Vale", "Dairy farmers need stable prices. Who could deny that?", 4, "answer"),
    ("Ann Host", "Should the navy order more submarines during this parliament?", 5, "question"),
]
MEETING = [
    ("Chair", "We begin the round of reports on regional economic conditions.", 1, "other"),
    ("Mullins", "Factory orders fell sharply across the western districts.", 1, "other"),
    ("Chair", "Governor Kelley.", 1, "other"),
    ("Kelley", "Bank lending standards tightened again during the winter.", 2, "floor"),
    ("Chair", "Go ahead.", 2, "other"),
    ("Mullins", "Wage growth remains subdued despite tight labour markets.", 3, "floor"),
    ("Chair", "Yes.", 3, "other"),
    ("Kelley", "Export demand weakened as the currency strengthened.", 4, "other"),
]


@pytest.mark.parametrize("exchange", [DEBATE, MEETING])
def test_classify_turns_matches_expected_kinds(exchange):
    table = pd.DataFrame(exchange, columns=["speaker", "text", "issue", "kind"])
    turns = sits.prepare(table[["speaker", "text"]].assign(conversation="a"), min_tokens=1).turns
    turns = turns.assign(shift_probability=0.5, shift_offset=0)
    issue = table["issue"].to_numpy()
    assert classify_turns(turns, issue, issue[:, None], "en") == table["kind"].tolist()
    assert "pivot" not in classify_turns(turns, issue, np.full((len(issue), 1), 2), "en")


@pytest.mark.parametrize(("probability", "expected"), [(0.02, "answer"), (0.4, "pivot")])
def test_reply_that_starts_on_the_question_and_then_shifts_is_a_pivot(probability, expected):
    table = pd.DataFrame([row[:2] for row in DEBATE[:2]], columns=["speaker", "text"])
    turns = sits.prepare(table.assign(conversation="a"), min_tokens=1).turns
    turns = turns.assign(shift_probability=probability, shift_offset=20)
    assert classify_turns(turns, np.ones(2, int), np.ones((2, 1), int), "en")[1] == expected


def test_question_does_not_carry_into_next_conversation():
    table = pd.DataFrame([DEBATE[1], DEBATE[0], DEBATE[3], DEBATE[4]]).iloc[:, :2]
    table = table.set_axis(["speaker", "text"], axis=1).assign(conversation=[*"aabb"])
    turns = sits.prepare(table, min_tokens=1).turns.assign(shift_probability=0.5, shift_offset=0)
    kinds = classify_turns(turns, np.arange(4), np.zeros((4, 0), int), "en")
    assert kinds == ["other", "question", "other", "other"]
