from itertools import groupby

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sits.core.errors import InputError
from sits.transcripts.turns import merge_into_turns

quick_settings = settings(max_examples=60, derandomize=True, deadline=None)


@quick_settings
@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from("AB"), st.sampled_from("xyz"))))
def test_merge_into_turns_matches_groupby(rows):
    expected = [
        [str(conversation), turn, speaker, " ".join(row[2] for row in run)]
        for conversation in dict.fromkeys(row[0] for row in rows)
        for turn, (speaker, run) in enumerate(
            groupby((row for row in rows if row[0] == conversation), key=lambda row: row[1]), 1
        )
    ]
    turns = merge_into_turns(pd.DataFrame(rows, columns=["conversation", "speaker", "text"]))
    assert turns.to_numpy().tolist() == expected


def test_merge_into_turns_keeps_only_consistent_numbers():
    frame = pd.DataFrame({"conversation": "c", "speaker": list("AAB"), "text": "x"})
    assert merge_into_turns(frame.assign(turn=[1, 2, 3]))["speaker"].tolist() == ["A", "A", "B"]
    assert merge_into_turns(frame.assign(turn=[1, 2, 2]))["speaker"].tolist() == ["A", "B"]
    with pytest.raises(InputError, match=r"Row 1 .* no speaker"):
        merge_into_turns(frame.assign(speaker=["A", None, "B"]))
