import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.regression.covariates import (
    build_conversation_table,
    build_participant_table,
    summarize_metadata,
)
from sits.regression.variables import convert_variable

TURNS = pd.DataFrame(
    {"conversation": ["a_2000"] * 3 + ["b_2004"] * 2, "speaker": ["Ada", "Bo", "Ada", "Ada", "Cy"]}
)


def test_specific_sheet_overrides_general_one(tmp_path):
    (tmp_path / "participants.csv").write_text(
        "Conversation;Speaker;status\n*_2004;Ada;incumbent\n"
    )
    table = build_participant_table(
        TURNS,
        speakers=pd.DataFrame({"speaker": ["Ada", "Bo", "Absent"], "status": "challenger"}),
        conversations=pd.DataFrame({"conversation": ["b_2004", "*"], "treatment": [1, 0]}),
        participants=tmp_path / "participants.csv",
    )
    assert table["status"].tolist() == ["challenger", "challenger", "incumbent", ""]
    assert build_conversation_table(table).to_dict("list") == {
        "conversation": ["a_2000", "b_2004"],
        "treatment": ["0", "1"],
    }


def test_extra_columns_become_attributes():
    extra = pd.DataFrame(
        {
            "arm": ["x", "", "", "y", ""],
            "party": ["", "left", "", "", "right"],
            "age": [30, 40, 30, 34, None],
            "likes": [1, 2, 3, 4, 5],
        }
    )
    table = build_participant_table(TURNS, metadata=summarize_metadata(TURNS, extra))
    assert table.drop(columns=["conversation", "speaker"]).to_dict("list") == {
        "arm": [*"xxyy"],
        "party": ["", "left", "", "right"],
        "age": ["30", "40", "34", ""],
    }
    assert summarize_metadata(TURNS, TURNS[[]]).shape == (4, 2)


@pytest.mark.parametrize(
    ("parameter", "text", "message"),
    [
        ("conversations", "conversation,x\na_2000,1\nc,2", "line 3: 'c' is not a conversation"),
        ("conversations", "conversation,x\na_2000,1\na_2000,2", "line 3: '2' contradicts"),
        ("conversations", "conversation,Date\na_2000,01/02/2000", "line 2: .* is not a date"),
        ("conversations", "conversation,speaker\na_2000,Bo", "as the participant sheet"),
        ("conversations", "conversation,x\n", "no rows"),
        ("participants", "conversation,speaker,x\nb_2004,Bo,1", "line 2: 'Bo' does not speak"),
    ],
)
def test_invalid_sheet_names_its_line(tmp_path, parameter, text, message):
    (tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        build_participant_table(TURNS, **{parameter: tmp_path / "sheet.csv"})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1,5", "2", "-0.25"], [1.5, 2, -0.25]),
        (["2004-01-01", "2000-01-01"], [4, 0]),
        (["left", "right"], ["left", "right"]),
    ],
)
def test_convert_variable_infers_type(values, expected):
    assert convert_variable("x", pd.Series(values), is_categorical=False).tolist() == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["30", "41", "unknown"], "'unknown' is not a plain number"),
        (["1,200", "900"], "'1,200' is not a plain number"),
        (["Left", "left", "right"], "both 'Left' and 'left'"),
    ],
)
def test_convert_variable_rejects_ambiguous_values(values, message):
    with pytest.raises(InputError, match=message):
        convert_variable("x", pd.Series(values), is_categorical=False)
