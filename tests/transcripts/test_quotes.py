import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.transcripts.quotes import MISSING_PARENT, NO_PARENT, find_parent_rows, remove_quotations

PARENT = "The tram would cost more than the hospital. Nobody has asked for it at all."
OWN_TEXT = "Half the town signed for it."


def make_posts(texts, ids, parents):
    names = [f"p{index}" for index in range(len(texts))]
    columns = {"speaker": names, "text": texts, "id": ids, "reply_to": parents}
    return pd.DataFrame({"conversation": "c", **columns})


@pytest.mark.parametrize(
    "reply",
    [
        f"{PARENT}\n\n \n {OWN_TEXT}",
        f"{PARENT} {OWN_TEXT}",
        f"{OWN_TEXT}\n{PARENT}",
        f"nobody has  asked for it at all\n{OWN_TEXT}",
        f"Nobody has asked for it at all. {OWN_TEXT}",
        f"> a paraphrase of it\n{OWN_TEXT}",
        f"[QUOTE=Ann]a paraphrase\nof it[/QUOTE]{OWN_TEXT}",
    ],
)
def test_remove_quotations_handles_each_marker(reply):
    result = remove_quotations(make_posts([PARENT, reply], ["1", "2"], [None, "1"]))
    assert result["text"].tolist() == [PARENT, OWN_TEXT]
    assert result["quotations"].tolist() == [0, 1]


@pytest.mark.parametrize("reply", [PARENT, "The tram would cost less.", ">50% signed for it."])
def test_remove_quotations_keeps_own_text(reply):
    result = remove_quotations(make_posts([PARENT, reply], ["1", "2"], [None, "1"]))
    assert result["text"][1] == reply


def test_remove_quotations_keeps_common_phrase():
    texts = ["Trams?", *(f"I could not agree with you more.\nReason {n}." for n in range(4))]
    result = remove_quotations(make_posts(texts, list("abcde"), [None, "a", "a", "a", "b"]))
    assert result["text"].tolist() == texts


def test_find_parent_rows_handles_numeric_ids_and_self_replies():
    posts = make_posts(list("abcde"), [1, 2, 3, 4, 5], [None, 1, 99, 4, 1])
    assert find_parent_rows(posts).tolist() == [NO_PARENT, 0, MISSING_PARENT, NO_PARENT, 0]


def test_find_parent_rows_rejects_duplicate_id():
    with pytest.raises(InputError, match="2 posts with the id 1"):
        find_parent_rows(make_posts(list("abc"), ["1", "1", "2"], [None, None, "1"]))
