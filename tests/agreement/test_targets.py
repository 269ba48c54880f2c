import pandas as pd
import pytest

from sits.agreement.tagging import tag_agreement

# Model-written, with invented people.
SHEET = pd.DataFrame({"speaker": ["Cole"], "role": ["moderator"]})
DEBATE = [
    ("Cole", "Welcome to the debate on the city budget. Senator Ames, what is your plan?"),
    ("Ames", "We should cut the property tax by a fifth and close two of the bus lines. " * 3),
    ("Cole", "Governor Boyle, what would you do about the schools in the northern district?"),
    ("Boyle", "I would hire two hundred teachers and repair every roof within three years. " * 3),
    ("Cole", "Mayor Dunn, how would you pay for the new bridge across the river?"),
    ("Dunn", "A small toll would pay for the bridge and leave money over for the roads. " * 3),
]


def tag_last_turn(*rows, sheet=SHEET, history=DEBATE):
    turns = pd.DataFrame([*history, *rows], columns=["speaker", "text"]).assign(conversation="c")
    return tag_agreement(turns, sheet).iloc[-1]


@pytest.mark.parametrize(
    ("prompt", "reply", "label", "addressee"),
    [
        (
            "Senator Ames, one minute.",
            "That is simply not true. No toll can pay for it.",
            "disagree",
            "Dunn",
        ),
        (
            "Senator Ames.",
            "Well, Cole, that is simply not true. A toll cannot pay.",
            "disagree",
            "Dunn",
        ),
        ("Senator Ames.", "I agree with Governor Boyle. The schools come first.", "agree", "Boyle"),
        (
            "Senator Ames.",
            "The governor is wrong. We cannot afford those teachers.",
            "disagree",
            "Boyle",
        ),
        (
            "Senator Ames, do you agree with Governor Boyle?",
            "No, I don't. It is wasteful.",
            "disagree",
            "Boyle",
        ),
        (
            "I recommend that we take the budget and the bridge together as one item tonight.",
            "Mr. Chairman, I support your recommendation.",
            "agree",
            "Cole",
        ),
        ("Senator Ames, have you ever served on a school board?", "Yes, I have.", "answer", "Cole"),
    ],
)
def test_moderated_turn_gets_label_and_addressee(prompt, reply, label, addressee):
    row = tag_last_turn(("Cole", prompt), ("Ames", reply))
    assert (row["label"], row["addressee"]) == (label, addressee)
    assert [*DEBATE, ("Cole", prompt)][row["addressee_turn"] - 1][0] == addressee


def test_sheet_role_decides_whether_a_named_speaker_is_the_target():
    row = ("Ames", "Well, Cole, that is simply not true. No toll can pay for it.")
    assert tag_last_turn(row)["addressee"] == "Dunn"
    assert tag_last_turn(row, sheet=SHEET.assign(role="participant"))["addressee"] == "Cole"


def test_name_overrides_recency_in_meeting():
    history = [("Ann", "Let us ship in May."), ("Bo", "June would be safer for us.")]
    row = tag_last_turn(("Cy", "I agree with Ann."), sheet=None, history=history)
    assert (row["label"], row["addressee"]) == ("agree", "Ann")


@pytest.mark.parametrize(
    ("prompt", "reply", "label", "answer"),
    [
        ("Anything to add?", "Yes.", "answer", "yes"),
        ("Did you send the report?", "No.", "answer", "no"),
        ("Do you agree?", "Yes.", "agree", ""),
        ("We should send the report today.", "Yes, exactly.", "agree", ""),
    ],
)
def test_answers_are_separated_from_stances(prompt, reply, label, answer):
    row = tag_last_turn(("Bo", reply), sheet=None, history=[("Ann", prompt)])
    assert (row["label"], row["answer"]) == (label, answer)
    assert (row["p_agree"] + row["p_disagree"] < 0.5) == (label == "answer")


def test_timed_debate_is_tagged_per_turn():
    turns = pd.DataFrame(DEBATE, columns=["speaker", "text"]).assign(conversation="c")
    timed = turns.assign(start=turns.index * 20.0, end=turns.index * 20.0 + 15)
    pd.testing.assert_frame_equal(tag_agreement(timed, SHEET), tag_agreement(turns, SHEET))
