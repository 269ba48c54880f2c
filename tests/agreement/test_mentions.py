import pandas as pd
import pytest

from sits.agreement.mentions import find_mentions

# Model-written, with invented people.
INTRODUCTION = [
    ("Will Park", "Welcome, Governor Dana Reyes. Governor Reyes will debate Senator O'Neil."),
    ("O'Neil", "Good evening to all of you here in the hall and at home."),
    ("Reyes", "Good evening to everyone, and my thanks to the university."),
    ("Will Park", "Please begin."),
]


def find_last_turn_mentions(speaker, text, history=INTRODUCTION):
    turns = pd.DataFrame([*history, (speaker, text)], columns=["speaker", "text"])
    mentions = find_mentions(turns.assign(conversation="c")).query(f"row == {len(history)}")
    return [(m.target, text[m.start : m.end], m.is_vocative) for m in mentions.itertuples()]


@pytest.mark.parametrize(
    ("speaker", "text", "expected"),
    [
        ("O'Neil", "Governor Reyes is wrong.", [("Reyes", "Governor Reyes", False)]),
        ("O'Neil", "Well, Dana, you know better.", [("Reyes", "Dana", True)]),
        ("O'Neil", "The governor's plan fails.", [("Reyes", "governor", False)]),
        ("Reyes", "Sen. O’Neil’s plan fails.", [("O'Neil", "Sen. O’Neil", False)]),
        ("Reyes", "Senator, that is false.", [("O'Neil", "Senator", True)]),
        ("Reyes", "Mr. Chairman, I support you.", [("Will Park", "Mr. Chairman", True)]),
        ("Reyes", "Thanks, Will.", [("Will Park", "Will", True)]),
        ("Reyes", "Will that help the park?", []),
        ("Reyes", "A vote for Reyes is a vote for change.", []),
        ("O'Neil", "The governor of Ohio met Carlos Reyes and Dana Whitfield.", []),
        ("O'Neil", "Governor Whitfield knows it.", []),
    ],
)
def test_find_mentions_resolves_names_and_titles(speaker, text, expected):
    assert find_last_turn_mentions(speaker, text) == expected


def test_my_opponent_skips_speakers_with_few_words():
    history = [("A", "one " * 50), ("B", "two " * 50), ("C", "Next.")]
    mentions = find_last_turn_mentions("B", "My opponent is wrong.", history)
    assert mentions == [("A", "opponent", False)]


def test_shared_title_refers_to_most_recent_holder():
    history = [("Senator Ames", "First."), ("Senator Boyle", "Second."), ("Cole", "Third.")]
    assert find_last_turn_mentions("Dunn", "Senator, no.", history)[0][0] == "Senator Boyle"


def test_names_are_found_in_lower_case_text():
    mentions = find_last_turn_mentions("Bo", "i think priya is right", [("Priya", "pick seven")])
    assert mentions == [("Priya", "priya", False)]


def test_names_do_not_cross_conversations():
    turns = pd.DataFrame(
        [("a", "Reyes", "Hello."), ("b", "Park", "Reyes is wrong."), ("a", "Park", "Reyes, no.")],
        columns=["conversation", "speaker", "text"],
        index=[7, 7, 3],
    )
    assert find_mentions(turns)["row"].tolist() == [2]
