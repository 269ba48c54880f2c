import pandas as pd
import pytest

from sits.subgroups.attitudes import find_attitudes
from sits.subgroups.threads import build_threads


def get_reply_signs(reply, parent="We should build the tram."):
    posts = pd.DataFrame(
        [("c", "0", None, "Cleo", "Trams."), ("c", "1", "0", "Ada", parent)],
        columns=["conversation", "id", "reply_to", "speaker", "text"],
    )
    posts.loc[2] = "c", "2", "1", "Bo", reply
    (thread,) = build_threads(posts)
    return {thread.speakers[a.target]: a.sign for a in find_attitudes(thread) if a.source == 2}


@pytest.mark.parametrize(
    "reply",
    [
        "I completely agree with you.",
        "Totally agree, the bypass is nonsense.",
        "You make an excellent point.",
        "That’s exactly right",
        "Thanks, I think so too.",
        "Great idea!",
        "Your post is wonderful and I admire it.",
        "I couldn't agree more.",
        "+1",
        "Ada is right about the cost.",
    ],
)
def test_find_attitudes_detects_agreement(reply):
    assert get_reply_signs(reply) == {"Ada": 1}


@pytest.mark.parametrize(
    "reply",
    [
        "I don't agree.",
        "No, the bypass is wonderful.",
        "You are an idiot.",
        "I hate your plan.",
        "That isn't true.",
        "Good point, but you are wrong.",
        "Absolutely not.",
        "What a load of crap.",
    ],
)
def test_find_attitudes_detects_disagreement(reply):
    assert get_reply_signs(reply) == {"Ada": -1}


@pytest.mark.parametrize(
    "reply",
    [
        "Traffic is terrible.",
        "I agree, but it costs a lot.",
        "True. But it costs a lot.",
        "Do you think that is right?",
        "If you disagree, write to the mayor.",
        "Thank you.",
        "",
    ],
)
def test_find_attitudes_ignores_neutral_reply(reply):
    assert get_reply_signs(reply) == {}


def test_find_attitudes_ignores_answer_to_question():
    assert get_reply_signs("No, on Tuesday.", parent="Is the vote on Monday?") == {}


def test_find_attitudes_targets_named_speaker():
    assert get_reply_signs("I agree with Cleo. Ada is wrong.") == {"Cleo": 1, "Ada": -1}
