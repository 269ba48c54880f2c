import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.evaluation.labels import read_topic_codes

TURNS = pd.DataFrame({"conversation": ["d"] * 10 + ["e"], "turn": [*range(1, 11), 1]})


def read_scores(tmp_path, *rows):
    path = tmp_path / "codes.csv"
    path.write_text("\n".join(["Conversation,Turn,Type,Codes", *rows]))
    return read_topic_codes(path, TURNS)["score"].tolist()


def test_questions_compare_with_previous_turn_and_responses_with_question(tmp_path):
    rows = ["d,1,Q,1", "d,2,R,1 1 1 14", "d,3,R,14", "d,4,Q,14 20", "d,5,Q,3", "d,10,R,3"]
    assert read_scores(tmp_path, *rows) == [0, 0.25, 1, 0.5, 1, 0]


def test_turn_without_codes_is_skipped(tmp_path):
    assert read_scores(tmp_path, "d,1,Q,1", "d,2,Q,", "d,3,R,1", "e,1,Q,5") == [0, 0, 0, 0]


def test_read_topic_codes_accepts_one_row_per_clause(tmp_path):
    assert read_scores(tmp_path, "d,1,q,1", "d,2,r,1", 'd,2,r,"2, 3;4"') == [0, 0.75]


def test_read_topic_codes_reports_line_of_invalid_type(tmp_path):
    with pytest.raises(InputError, match=r"codes\.csv, line 3"):
        read_scores(tmp_path, "d,1,Q,1", "d,2,answer,1")
