import gzip
import io
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sits.core.errors import InputError
from sits.io import text as text_io

VALID_FILES = {"good.txt": "Ann: One.\nBo: Two.\nAnn: Three.\n"}
CUE = "00:00:01.000 --> 00:00:02.000\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.txt", "Анна: привет, как дела\nБорис: хорошо".encode("cp1251"), "--encoding"),
        ("a.docx", b"PK\x03\x04 cut", "truncated"),
        ("a.xlsx", b"PK\x03\x04 cut", "truncated"),
        ("a.rtf", "{\\rtf1 Ann: One\\par Bo: T", "truncated"),
        ("a.jsonl.gz", gzip.compress(b"{}" * 99)[:-9], "truncated"),
        ("a.jsonl", '{"speaker": "A", "text": "a"}\n{"speaker": "B", "te', "line 2.*truncated"),
        ("a.json", '{"segments": [{"start": 1, "text": "a"}]}', "no speaker column"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.csv", 'speaker,text\nA,a\nB,"cut', "line 3.*truncated"),
        ("a.csv", "speaker,text\nA,well, no\n", "line 2: 3 cells under 2"),
        ("a.csv", "speaker,text,time\nA,a,1\nB,b,2\nA", "line 4.*truncated"),
        ("a.csv", "turn,text\n1,a\n", "no speaker column.*--column speaker=NAME"),
        ("a.csv", "speaker,blah\n" + "A,a b c d e f\nB,a b c d e f\n" * 2, "--column text=NAME"),
        ("a.vtt", f"WEBVTT\n\n{CUE}Ann: a\n\n00:00:03.000 --> 00:0", "line 6.*truncated"),
        ("a.vtt", f"WEBVTT\n\n{CUE}no names at all\n", "no cue names a speaker"),
        ("a.srt", "1\n00:00", "truncated"),
        ("a.words", "1\n2\n1\t0\n", "missing"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_read_rejects_corrupt_file(read_files, name, content, message):
    with pytest.raises(InputError, match=rf"a\.\w+.*{message}"):
        read_files(VALID_FILES | {name: content})
    assert len(read_files({}, exclude=[name]).utterances) == 3


def test_read_uses_explicit_encoding(read_files):
    files = {"a.txt": "Анна: привет\nБорис: хорошо".encode("cp1251")}
    assert read_files(files, encoding="cp1251").utterances["text"].tolist() == ["привет", "хорошо"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["ÉLÉONORE: été à Noël, déjà créé", "Müller;Größe;ÄÖÜ ß\n", "A: it’s “so” — ¿qué?…"]
)
def test_decode_text_detects_default_encodings(text, encoding):
    assert text_io.decode_text("a.txt", text.encode(encoding))[0] == text


def test_read_rejects_directory_without_transcripts(read_files):
    with pytest.raises(InputError, match="no files here"):
        read_files({})
    with pytest.raises(InputError, match=r"(?s)no transcript here.*essay\.txt: no recurring"):
        read_files({"essay.txt": "Only prose."})


def test_size_limit_applies_after_decompression(read_files, monkeypatch):
    monkeypatch.setattr(text_io, "MAX_BYTES", 2**20)
    large = b"Ann: a\n" * 2**18
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("word/document.xml", large)
    files = {"d.txt": large, "c.txt.gz": gzip.compress(large)}
    for name, content in (files | dict.fromkeys(["b.docx", "a.xlsx"], archive.getvalue())).items():
        with pytest.raises(InputError, match=f"{name}: is larger than 1 MB"):
            read_files({name: content})


FRAGMENTS = [*' \t\n\n\n:;,"()[]<>{}*.-#|@', "Ann", "BO", ": ", "0:01", " --> ", "speaker", "text"]
FRAGMENTS += [
    "WEBVTT\n",
    CUE,
    "<p>",
    "<v A>",
    "Date: ",
    "MR. ",
    "é",
    "\nAnn: a.\n",
    "speaker,text\n",
]


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=30), st.sampled_from(["txt", "csv", "md", "cha"])
)
def test_read_arbitrary_text_returns_or_raises_input_error(read_files, fragments, suffix):
    others = [f"*.{other}" for other in ("txt", "csv", "md", "cha") if other != suffix]
    try:
        reading = read_files({f"a.{suffix}": "".join(fragments)}, exclude=others)
    except InputError as error:
        assert f"a.{suffix}" in str(error)  # noqa: PT017
    else:
        assert reading.utterances["speaker"].str.strip().all()


def test_read_command_writes_csv_and_summary(tmp_path):
    def run_read(*arguments):
        command = [sys.executable, "-m", "sits", "read", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)

    (tmp_path / "a.csv").write_text("wer,text\nZoë,=1+1\nBo,b\n", encoding="utf-8")
    rejected = run_read("a.csv")
    assert (rejected.returncode, rejected.stdout) == (1, "")
    assert rejected.stderr.startswith("a.csv: no speaker column")
    completed = run_read("a.csv", "--column", "speaker=wer", "--write-speakers", "sheet.csv")
    assert completed.stdout.splitlines()[:2] == [
        "conversation,turn,speaker,text,file,line",
        "a,1,Zoë,'=1+1,a.csv,2",
    ]
    assert "a.csv (table): 2 turns, 2 speakers" in completed.stderr
    assert (tmp_path / "sheet.csv").exists()
    run_read("a.csv", "--column", "speaker=wer", "--output", "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet")["text"].tolist() == ["=1+1", "b"]
