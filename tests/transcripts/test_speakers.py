"""Speaker identity, on invented names."""

import pytest

from sits.core.errors import InputError
from sits.tables import write_csv
from sits.tables.grid import read_table
from sits.transcripts.sheet import write_sheet


def make_files(*label_lists):
    """A file for each list of labels, in which each says a word."""
    rows = ("".join(f'"{label}",word\n' for label in labels) for labels in label_lists)
    return {f"{number}.csv": "speaker,text\n" + text for number, text in enumerate(rows, 1)}


def encode_speakers(reading):
    """Who speaks, as letters in order of first appearance."""
    speakers = reading.utterances["speaker"].tolist()
    return "".join(chr(97 + list(dict.fromkeys(speakers)).index(name)) for name in speakers)


@pytest.mark.parametrize(
    ("label_lists", "expected"),
    [
        ([["SEN. JANE DOE (R-UT), CHAIR", "ROE", "DOE", "Ms. Doe", "SENATOR DOE"]], "abaaa"),
        ([["MR. SMITH", "MRS. SMITH", "Mr. Smith", "SMITH"]], "abac"),
        ([["PRESIDENT BUSH", "GOVERNOR BUSH", "Gov. Bush"]], "abb"),
        ([["SEN. DOE", "ROE"], ["PRESIDENT DOE", "ROE"]], "abab"),
        ([["JANE DOE", "JOHN DOE", "DOE", "J. DOE"]], "abcd"),
        ([["JANE DOE", "MARK DOE", "J. DOE", "M. DOE"]], "abab"),
        ([["JANE DOE", "DOE"], ["JOHN DOE", "DOE"], ["DOE"]], "aabbc"),
        ([["JANE DOE", "DOE"], ["DOE"]], "aaa"),
        ([["JANE DOE"], ["DOE"]], "ab"),
        ([["Doe, Jane", "Doe, John", "Jane Doe"]], "aba"),
        (
            [["Garcia Lopez, Ana", "Garcia Lopez, Juan"], ["DE LA CRUZ, ANA", "DE LA CRUZ, EVA"]],
            "abcd",
        ),
        ([["GARCIA LOPEZ, ANA", "GARCIA LOPEZ, JUAN"]], "ab"),
        ([["John (Sales)", "John (Legal)", "Ann | Acme", "Ann (she/her)"]], "abcc"),
        ([["Ann James", "James", "Ann James", "James"]], "abab"),
        ([["Sam Lee", "Sam Lee Jr."]], "ab"),
        ([["Mr. Smith of Texas", "Mr. Smith of Ohio"]], "ab"),
        ([["MR. JOHN SMITH", "MRS. SMITH"]], "ab"),
        ([["Speaker 1", "SPEAKER_00", "Interviewee", "P1"]] * 2, "abcdefgh"),
        ([["Speaker 1", "Speaker 2", "Speaker 11", "Speaker A", "Speaker B"]], "abcde"),
        ([["Student (Ann)", "Student (Bo)", "iPhone", "iPhone (2)"]], "abcd"),
        ([["Maria", "Marie"] * 9], "ab" * 9),
        ([["REAGAN", "SMITH"] * 9 + ["REAGAV"]], "ab" * 9 + "a"),
        ([["SMITH", "JOHNSON"] * 9 + ["JOHNSTON"]], "ab" * 9 + "c"),
        (
            [["DOE", "UNIDENTIFIED MALE", "ROE", "QUESTION", "(UNKNOWN)"], ["DOE", "Unknown"]],
            "abcbbab",
        ),
        ([["Unknown Speaker 1", "Unknown Speaker 2"]], "ab"),
        ([["Q", "A", "UNIDENTIFIED MALE"]], "abc"),
        ([["👍", "🙂", "Ann+", "Bo"]], "abcd"),
    ],
)
def test_automatic_merges_survive_sheet_round_trip(read_files, tmp_path, label_lists, expected):
    reading = read_files(make_files(*label_lists))
    assert encode_speakers(reading) == expected
    write_sheet(reading.speakers, tmp_path / "sheet.csv")
    reread = read_files({}, speakers=tmp_path / "sheet.csv")
    assert reread.utterances.equals(reading.utterances)
    assert reread.speakers.equals(reading.speakers)


def test_read_reports_merges_and_suggestions(read_files):
    reading = read_files(
        make_files(["JANE DOE", "DOE", "QUESTION", "Maria", "Marie", "Ann", "Ann Lee"])
    )
    assert reading.files["merged"][0] == "DOE -> JANE DOE; QUESTION -> Audience"
    assert reading.notes == [
        "Kept apart, but may be one person: Maria and Marie.",
        "Kept apart, but may be one person: Ann and Ann Lee.",
    ]


def test_settings_disable_merges(read_files):
    files = make_files(
        ["JANE DOE", "DOE", "QUESTION", "UNKNOWN", "Speaker 1"], ["DOE", "Speaker 1"]
    )
    assert encode_speakers(read_files(files)) == "aabbcad"
    assert encode_speakers(read_files(files, merge_names=False, merge_audience=False)) == "abcdebf"
    assert encode_speakers(read_files(files, shared_names="always")) == "aabbcac"
    assert encode_speakers(read_files(files, shared_names="never")) == "aabbcde"


def test_sheet_overrides_automatic_merges(read_files, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(
        "Speaker;Aliases;Conversation;Party;Leave out;Age\n"
        'Elder;"bush; Speaker 1";1;R;;68\nYounger;BUSH;2*;R;;\nOther Doe;DOE;;;;\n'
        "ANNOUNCER;;;;yes;\nNobody;;;;;\n"
    )
    files = make_files(["BUSH", "Speaker 1", "JANE DOE", "DOE"], ["ANNOUNCER", "BUSH", "Speaker 1"])
    reading = read_files(files, speakers=sheet)
    speakers = ["Elder", "Elder", "JANE DOE", "Other Doe", "Younger", "Speaker 1 (2)"]
    assert reading.utterances["speaker"].tolist() == speakers
    assert reading.speakers.loc[0, ["party", "Age"]].tolist() == ["R", "68"]
    assert "match nobody: Nobody" in reading.notes[0]
    assert "ANNOUNCER (1)" in reading.notes[1]


def test_sheet_merges_rows_with_same_name(read_files, tmp_path):
    sheet = tmp_path / "sheet.csv"
    write_sheet(
        read_files(make_files(["Speaker 1", "=Bo; x"], ["Cy", "Speaker 1"])).speakers, sheet
    )
    edited = read_table(sheet)
    edited["speaker"] = ["Ann", "Bo", "Cy", "Ann"]
    write_csv(edited, sheet)
    assert read_files({}, speakers=sheet).utterances["speaker"].tolist() == [
        "Ann",
        "Bo",
        "Cy",
        "Ann",
    ]
    with pytest.raises(InputError, match="never overwritten"):
        write_sheet(edited, sheet)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("speaker,aliases\nX,Ann\nY,Ann\n", "lines 2 and 3.*two speakers"),
        ("speaker,leave_out\nAnn,perhaps\n", "line 2.*Write yes"),
        ("speaker,format_version\nAnn,2\n", "format version 2"),
        ("speaker,party\nAnn,R\nAnn,D\n", "line 3.*party"),
        ("speaker,leave_out\nAnn,x\nBo,TRUE\n", "every speaker"),
        ("who,party\nAnn,R\n", "no columns named 'speaker'"),
    ],
)
def test_read_rejects_invalid_sheet(read_files, tmp_path, sheet, message):
    (tmp_path / "sheet.csv").write_text(sheet)
    with pytest.raises(InputError, match=f"sheet.csv.*{message}"):
        read_files(make_files(["Ann", "Bo"]), speakers=tmp_path / "sheet.csv")
