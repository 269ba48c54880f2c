"""What the speaker sheet and `exclude` must not leak or move. All names are invented."""

import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.transcripts import inputs
from sits.transcripts.renumbering import renumber_labels
from sits.transcripts.sheet import write_sheet
from sits.transcripts.summary import format_reading_summary


def make_text(*labels):
    return "".join(f"{label}: Sentence {n} of {len(labels)}.\n" for n, label in enumerate(labels))


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "sheet.csv"


def test_reading_has_no_former_name_excluded_file_or_path(read_files, sheet, tmp_path):
    sheet.write_text("speaker,aliases\nPerson A,ZELDA QUARRINGTON; Zeldy Q\nYorick Vane,\n")
    labels = ["ZELDA QUARRINGTON", "SPEAKER 1", "QUARRINGTON", "SPEAKER 1", "QUARRINGTON"]
    reading = read_files(
        {
            "ZeldaQuarrington_1.txt": "Interview with Zelda Quarrington\n" + make_text(*labels),
            "quarrington.txt": make_text(*labels[:4]) + "SPEAKER 1: Thanks, Zelda.\n",
            "zelda.csv": "speaker,text,contact\nBo,a,zelda.quarrington@example.org\nCy,b,\n",
            "Zelda consent.pdf": b"%PDF-1.4",
            "withdrawn Yorick Vane.txt": make_text("Yorick Vane", "Bo", "Yorick Vane"),
        },
        speakers=sheet,
        exclude=["withdrawn*"],
    )
    frames = [
        reading.utterances.drop(columns="text"),
        reading.files,
        reading.metadata,
        reading.speakers["speaker"],
    ]
    shared = " ".join(
        [*(frame.to_csv() for frame in frames), *reading.checksums, format_reading_summary(reading)]
    )
    assert not [
        word for word in ("zeld", "quarrington", "yorick", str(tmp_path)) if word in shared.lower()
    ]
    assert reading.utterances["conversation"].nunique() == len(reading.checksums) == 3
    assert reading.excluded_count == 1
    assert reading.former_name_mentions == {"Person A": 1}
    assert reading.notes[0].startswith("Former names remain in the spoken text")


def test_unedited_sheet_has_no_former_names(read_files, sheet):
    write_sheet(
        read_files({"doe.txt": make_text("JANE DOE", "ROE", "DOE", "ROE", "DOE")}).speakers, sheet
    )
    assert read_files({}, speakers=sheet).former_names == {}


@pytest.mark.parametrize(
    "later",
    [["MARK DOE", "ROE", "DOE"], ["MARK DOE", "ROE", "JOHN DOE", "DOE"], ["Q", "A", "Q", "A"]],
)
def test_sheet_does_not_carry_merge_into_another_conversation(read_files, sheet, later):
    write_sheet(read_files({"jan.txt": make_text("JANE DOE", "ROE", "DOE", "Q")}).speakers, sheet)
    expected = read_files({"feb.txt": make_text(*later)}).utterances["speaker"].tolist()
    assert read_files({}, speakers=sheet).utterances["speaker"].tolist() == expected


def test_numbered_speakers_are_local_in_any_language(read_files):
    files = {f"{name}.txt": make_text(*["화자 1", "화자 2"] * n) for n, name in enumerate("ab", 2)}
    assert len(read_files(files).speakers) == 4


def test_renumber_labels_follows_turns_after_leave_out(read_files, sheet):
    sheet.write_text("speaker,leave_out\nCy,yes\n")
    text = make_text("Ann", "Cy", "Ann", "Bo", "Cy", "Ann", "Cy")
    reading = read_files({"a.txt": text}, speakers=sheet)
    labels = pd.DataFrame({"conversation": "a", "turn": [3, 4, 5, 6, 7, 99]})
    assert renumber_labels(labels, reading.turn_index)["turn"].tolist() == [1, 2, 3, 3, 0, 99]
    assert reading.left_out["line"].tolist() == [2, 5, 7]


def test_read_skips_result_directory_without_cache(read_files):
    results = dict.fromkeys(["out/provenance.json", "out/report.html", "out/turns.csv"], "x")
    assert read_files({"a.txt": make_text("Ann", "Bo", "Ann"), **results}).files[
        "file"
    ].tolist() == ["a.txt"]


@pytest.mark.parametrize(
    ("suffix", "header", "row"),
    [
        ("txt", "", "Ann: a\n"),
        ("csv", "speaker,text\n", 'A,"a\nb"\n'),
        ("vtt", "", "00:01.0 --> 00:02.0\nAnn: a\n\n"),
    ],
)
def test_utterance_limit_applies_before_parsing(read_files, monkeypatch, suffix, header, row):
    monkeypatch.setattr(inputs, "MAX_UTTERANCES", 10)
    monkeypatch.setattr(inputs, "_CHUNK_BYTES", 9)
    assert len(read_files({f"{name}.{suffix}": header + row * 5 for name in "ab"}).utterances) == 10
    monkeypatch.setattr("sits.transcripts.collection.parse_file", None)
    with pytest.raises(InputError, match=rf"c\.{suffix}: past 10 utterances"):
        read_files({f"c.{suffix}": header + row})
