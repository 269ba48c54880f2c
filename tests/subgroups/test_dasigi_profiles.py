import numpy as np
import pandas as pd
import pytest

from sits.subgroups.dasigi.profiles import Profiles, find_entities
from sits.subgroups.dasigi.topics import fit_post_topics
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.threads import build_threads


def test_find_entities_returns_capitalised_phrases():
    assert find_entities("The Red Cross and Obama's aide met NASA.") == {
        "red cross",
        "obama",
        "nasa",
    }
    assert find_entities("Taxes are what I hate.") == set()
    assert find_entities("Obama spoke.", frozenset({"obama"})) == {"obama"}


@pytest.fixture
def small_thread():
    rows = [
        ("1", None, "a", "I love what Acme does. Acme is great."),
        ("2", "1", "b", "You are stupid. You lie and cheat. I hate Acme."),
        ("3", "1", "c", "You are an idiot. People say Acme is awful."),
        ("4", "2", "d", "You are horrible. I admire Acme."),
        ("5", None, "e", "Noted."),
    ]
    posts = pd.DataFrame(rows, columns=["id", "reply_to", "speaker", "text"])
    return build_threads(posts.assign(conversation="c"))[0]


def test_profiles_match_worked_example(small_thread):
    profiles = Profiles(
        small_thread, np.array([[9, 9], [3, 1], [0, 2], [1, 1], [9, 9]], dtype=float)
    )
    assert profiles.sd.toarray().tolist() == [[0, 0], [2, 0], [1, 0], [0, 1], [0, 0]]
    assert profiles.se.toarray().tolist() == [[2, 0], [0, 1], [0, 1], [1, 0], [0, 0]]
    assert profiles.ia.toarray()[1].tolist() == [0.75, 0.25, 0, 0, 0, 0, 0.5, 0.5, 0, 0]
    a, b, c, d, e = profiles.cluster_speakers("sd+se", 1)
    assert a == d != b == c
    assert e == -1


def test_fit_post_topics_uses_background_text(tmp_path):
    rows = [("c", str(i), "0", f"p{i}", w) for i, w in enumerate(["Oboe.", "Cello.", "Trout."])]
    threads = build_threads(
        pd.DataFrame(rows, columns=["conversation", "id", "reply_to", "speaker", "text"])
    )
    (tmp_path / "more.txt").write_text("Oboe cello flute harp.\nTrout pike carp eel.\n" * 100)
    (topics,) = fit_post_topics(
        threads, SubgroupSettings(topics=2, background=tmp_path / "more.txt")
    )
    oboe, cello, trout = topics.argmax(axis=1)
    assert oboe == cello != trout
