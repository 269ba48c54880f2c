"""One invented conversation, saved in every format, must always read the same."""

import gzip
import io
import json
import unicodedata
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import OxmlElement

from sits.transcripts.turns import merge_into_turns

CONVERSATION = [
    ("Ann Lee", "Shall we start with the café?"),
    ("Bo Diaz", "Yes, it opens at 10:30 and it’s late."),
    ("Ann Lee", "And let me say this, Bo: we can't wait."),
    ("Bo Diaz", "Agreed."),
    ("Cy", "I have one point."),
    ("Ann Lee", "Go on."),
]


def render_turns(template, head="", tail=""):
    rows = (
        template.format(n=n, t=t, i=i + 1, s=f"{5 * i:02}") for i, (n, t) in enumerate(CONVERSATION)
    )
    return head + "".join(rows) + tail


def make_records(speaker="speaker", text="text"):
    return [
        {speaker: name, text: content, "start": 5 * i}
        for i, (name, content) in enumerate(CONVERSATION)
    ]


def serialize_document(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def make_docx(text):
    document = docx.Document()
    for paragraph in text.split("¶"):
        document.add_paragraph(paragraph)
    return serialize_document(document)


def make_docx_table(head):
    document = docx.Document()
    table = document.add_table(0, 2)
    for row in head + CONVERSATION:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return serialize_document(document)


def make_docx_with_tracked_changes():
    document = docx.Document()
    for name, text in CONVERSATION:
        paragraph = document.add_paragraph(f"{name}: ")
        for tag, words in ("w:del", "struck out"), ("w:ins", text):
            paragraph._p.append(change := OxmlElement(tag))
            change.append(paragraph.add_run(words)._r)
    return serialize_document(document)


def make_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Coded by", "nobody"])
    sheet = book.create_sheet("talk")
    for row in [
        ["An invented meeting"],
        [],
        ["Utterance", "SPEAKER"],
        *(r[::-1] for r in CONVERSATION),
    ]:
        sheet.append(row)
    return serialize_document(book)


def make_odt():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        head = '<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0">'
        archive.writestr("content.xml", render_turns("<t:p>{n}:<t:s/>{t}</t:p>", head, "</d>"))
    return buffer.getvalue()


CUE = "00:00:{s}.000 --> 00:00:{s}.900\n"
FILES = {
    "plain.txt": render_turns("{n}: {t}\n"),
    "no ending": render_turns("{n}: {t}\n"),
    "windows.TXT": render_turns("{n}: {t}\r\n\r\n").encode("cp1252"),
    "utf16.txt": render_turns("{n}:\t{t}\r").encode("utf-16"),
    "bom.txt": render_turns("{n}\xa0: {t}\n", "\ufeff"),
    "title.txt": render_turns("{n}: {t}\n", "Harbour Council: The Spring Sitting\n\n"),
    "header.txt": render_turns(
        "{n}: {t}\n",
        "Interview 3\nDate: 3 May 2020\nPlace: Town hall\nInterviewer: Ann Lee\nWeather: wet\n"
        "Participants: Bo Diaz, Cy\n\n",
        "END OF INTERVIEW\n",
    ),
    "label above.txt": render_turns("{n}:\n{t}\n\n"),
    "name above.txt": render_turns("{n}\n{t}\n\n"),
    "numbered.txt": render_turns("{i}. {n}: {t}\n"),
    "stamped.txt": render_turns("[00:00:{s}] {n}: {t}\n"),
    "stamp after.txt": render_turns("{n} [00:{s}]: {t}\n"),
    "stamp after colon.txt": render_turns("{n}: [00:00:{s}] {t}\n"),
    "stamp above.txt": render_turns("00:00:{s}\n{n}: {t}\n"),
    "f4.txt": render_turns("{n}: {t} #00:00:{s}-1#\n"),
    "whisper.txt": render_turns("[{i}.00s -> {i}.90s] {n}: {t}\n"),
    "bracket.txt": render_turns("[{n}]: {t}\n"),
    "bracket only.txt": render_turns("[{n}] {t}\n"),
    "irc.txt": render_turns("[10:{s}] <{n}> {t}\n"),
    "dash.txt": render_turns("{n} - {t}\n"),
    "tab.txt": render_turns("{n}\t{t}\n"),
    "tab times.txt": render_turns("{i}.0\t{i}.9\t{n}\t{t}\n"),
    "coloured.txt": unicodedata.normalize(
        "NFD", render_turns("\x1b[32m{n}: {t}\x1b[0m\n", "```\n", "```")
    ),
    "columns.txt": render_turns("{n}    00:00:{s}    {t}\n"),
    "time between.txt": render_turns("{n} (00:{s}) {t}\n"),
    "dated.txt": render_turns("{n} (2024-01-02 10:{s}): {t}\n"),
    "discord.txt": render_turns("{n} — Today at 10:{s} AM\n{t}\n"),
    "name above cue.txt": render_turns("{n}\n00:00:{s} - 00:00:59\n{t}\n\n"),
    "meet.srt": render_turns("{i}\n" + CUE + "({n})\n{t}\n\n"),
    "teams.md": render_turns(
        "![](media/a.png) **{n}** 0:{s}\n{t}\n\n", "**Cy** started transcription\n"
    ),
    "summary.json": json.dumps([{"name": "x", "text": "summary", "transcript": make_records()}]),
    "otter.txt": render_turns("{n}  0:{s}  \n{t}\n\n", tail="Transcribed by https://otter.ai\n"),
    "otter header.txt": render_turns(
        "{n}  1:00:{s}\n{t}\n\n",
        "Sitting\nMon, Jan 6, 2020 10:30AM • 45:12\n"
        "SUMMARY KEYWORDS\ncafe\nSPEAKERS\nAnn Lee, Cy\n",
    ),
    "rev.txt": render_turns("{n}: (00:{s})\n{t}\n\n").replace("Cy: (00:20)", "Cy:"),
    "rev later.txt": render_turns("{n} (00:{s}):\n{t}\n\n"),
    "time first.txt": render_turns("00:00:{s} {n}\n{t}\n"),
    "time below.txt": render_turns("{n}\n0:{s}\n{t}\n"),
    "zoom captions.txt": render_turns("[{n}] 10:00:{s}\n{t}\n\n"),
    "premiere.txt": render_turns("00:00:{s}:00 - 00:00:{s}:20\n{n}\n{t}\n\n"),
    "zoom chat.txt": render_turns(
        "00:01:{s}\t{n}:\t{t}\n", tail='00:02:00\tCy:\tReacted to "Go" with 👍'
    ),
    "zoom chat old.txt": render_turns("10:01:{s}\t From  {n} : {t}\n"),
    "zoom chat new.txt": render_turns(
        '2024-01-02 10:01:{s} From {n} to Everyone:\n\tReplying to "Well..."\n\t\n\t{t}\n'
    ),
    "whatsapp.txt": render_turns(
        "1/2/24, 10:{s} - {n}: {t}\n", "1/2/24, 09:00 - Cy created this group\n"
    ),
    "zoom.vtt": render_turns(
        "{i}\n" + CUE + "{n}: {t}\n\n", "\ufeffWEBVTT\n\nNOTE Cy: no\nmore\n\n"
    ),
    "teams.vtt": render_turns(
        "0f3c/{i}-0\n0:0:{i}.0 --> 0:0:9.5\n<v {n}>{t}</v>\n\n", "WEBVTT\n\n"
    ).replace("é", "&eacute;"),
    "tight.vtt": render_turns(CUE + "<v {n}>{t}\n", "WEBVTT\n"),
    "webex.vtt": render_turns('{i} "{n}" (123)\n' + CUE + "{t}\n\n", "WEBVTT\n\n"),
    "subtitles.srt": render_turns("{i}\n" + CUE.replace(".", ",") + "<i>{n}: {t}</i>\n\n").replace(
        " with", "\n\n1\n00:00:01,000 --> 00:00:02,000\nwith"
    ),
    "whisperx.srt": render_turns("{i}\n" + CUE + "[{n}]: {t}\n\n"),
    "youtube.sbv": render_turns("0:00:{s}.000,0:00:{s}.900\n>> {n}: {t}\n\n"),
    "page.html": render_turns(
        "<p><b>{n}<b>:\n</b></b> {t}</p>",
        "<nav>Menu: Home</nav><script>A: b</script><h1>Sitting</h1>",
        "<footer>Contact: us</footer>",
    ),
    "page.txt": render_turns("{n}: {t}<br>", "<!DOCTYPE html><body>"),
    "page pre.html": render_turns("{n}: {t}\n", "<pre>", "</pre>"),
    "page table.html": render_turns("<tr><td><p>{n}</p></td><td><p>{t}</p></td></tr>", "<table>"),
    "page layout.html": render_turns("<p>{n}: {t}</p>", "<table><tr><td>Home</td><td>"),
    "whisperx.md": render_turns("**[00:00:{s}] {n}:** {t}\n\n", "# Sitting\n\n"),
    "bold.md": render_turns("**{n}** {t}\n\n"),
    "bold time.md": render_turns("**00:{s} - {n}**\n\n{t}\n\n"),
    "bold both.md": render_turns("**[00:{s}]** **{n}**: {t}\n\n"),
    "teams.docx": make_docx(render_turns("0:0:{i}.0 --> 0:0:9.250\n{n}\n{t}¶")),
    "teams new.docx": make_docx(
        render_turns("\n{n}   0:{s}\n{t}¶", "Sitting¶May 3, 2024, 2:00PM¶Cy started transcription¶")
    ),
    "typed.docx": make_docx(
        render_turns("{n}: {t}¶", "Date: 3 May¶Place: Hall¶").replace(" with ", "¶with ")
    ),
    "table.docx": make_docx_table([("Speaker", "Text")]),
    "bare table.docx": make_docx_table([]),
    "tracked.docx": make_docx_with_tracked_changes(),
    "writer.odt": make_odt(),
    "notes.rtf": render_turns("{n}: {t}\\par\n", "{\\rtf1\\ansi ", "}")
    .replace("é", "\\'e9")
    .replace("’", "\\'92"),
    "table.csv": render_turns('{i},"{t}",{n},0M {s}S\n', ",Sentence,Speaker,Time\n"),
    "excel.csv": render_turns("{n};{t}\r\n;\r\n", "A sitting;\r\nNAME;Transcript\r\n").encode(
        "cp1252"
    ),
    "numbers.csv": render_turns('{i},{n},"{t}"\n', "sentence,speaker,speech\n"),
    "r.tsv": render_turns('"{i}"\t"{n}"\t"{t}"\n', '"speaker"\t"text"\n'),
    "table.txt": render_turns("{n}\t{t}\n", "speaker\ttext\n"),
    "packed.csv.gz": gzip.compress(render_turns('{n},"{t}"\n', "speaker,text\n").encode()),
    "book.xlsx": make_workbook(),
    "whisperx.json": json.dumps({"segments": make_records(), "word_segments": [{"word": "x"}]}),
    "aws.json": json.dumps(
        {"results": {"audio_segments": make_records("speaker_label", "transcript")}}
    ),
    "nested.json": json.dumps([{"title": "x", "turns": make_records("speakerName", "content")}]),
    "columns.json": json.dumps(
        {"speaker": [n for n, _ in CONVERSATION], "text": [t for _, t in CONVERSATION]}
    ),
    "lines.jsonl": "\n".join(map(json.dumps, make_records())),
}


def get_turns(reading):
    return list(merge_into_turns(reading.utterances)[["speaker", "text"]].itertuples(False, None))


@pytest.mark.parametrize("name", FILES)
def test_read_returns_same_turns_for_every_format(read_files, name):
    assert get_turns(read_files({name: FILES[name]})) == CONVERSATION


@pytest.mark.parametrize(
    "name", ["stamped.txt", "otter.txt", "rev later.txt", "zoom.vtt", "table.csv", "whisperx.json"]
)
def test_read_converts_times_to_seconds(read_files, name):
    assert read_files({name: FILES[name]}).utterances["start"].tolist() == [0, 5, 10, 15, 20, 25]


def test_read_mixed_directory_lists_skipped_files(read_files):
    others = {
        "README.md": "Author: me\nNote: a\nNote: b",
        "photo.png": b"\x89PNG\0",
        "paper.pdf": b"%PDF-1.4",
        "notes.txt": "Some thoughts.\n\nBudget: tight\n\nMore thoughts on all of it follow here.",
        "people.csv": "speaker,party\nAnn Lee,Green\n",
        "survey.csv": "name,comment\nAnn,fine\nBo,good\nCy,late\n",
        "guide.txt": "".join(f"Q{n}: Why?\n" for n in range(12)),
        "run.log": "INFO: a\nINFO: b\n",
        "index.json": '{"version": 1}',
        "empty.txt": "",
    }
    hidden = {".DS_Store": b"\0", "~$teams.docx": b"\0", "out/.sits/x": "", "out/turns.csv": "a"}
    reading = read_files(FILES | others | hidden)
    skipped = reading.files[reading.files["format"] == "skipped"]
    assert set(skipped["file"]) == set(others)
    assert skipped["notes"].all()
    assert reading.utterances["conversation"].nunique() == len(FILES)
    assert get_turns(reading) == CONVERSATION * len(FILES)
    assert reading.files["warnings"].str.contains("if it is a copy").sum() == len(FILES) - 1


def test_read_broadcast_transcript(read_files):
    reading = read_files(
        {
            "show.txt": """AN INVENTED SHOW
Aired May 3, 2003 - 19:00 ET
SEN. JANE DOE (R-UT), CHAIR: Welcome (APPLAUSE) to NATO (OTAN).

A second paragraph.
(LAUGHTER)
First: the budget.
MR. ROE: Thanks [crosstalk] a lot.DOE: Go on. SENATOR DOE: Please.
ROE; I said Smyth (ph) did.
Here is the point: nobody knows.
[applause] DOE: Thank you. NATO: that is next.
ROE: (inaudible)
AUDIENCE: (APPLAUSE)
"""
        }
    )
    assert get_turns(reading) == [
        ("DOE", "Welcome to NATO (OTAN). A second paragraph. First: the budget."),
        ("ROE", "Thanks a lot."),
        ("DOE", "Go on. Please."),
        ("ROE", "I said Smyth did. Here is the point: nobody knows."),
        ("DOE", "Thank you. NATO: that is next."),
        ("ROE", "[...]"),
    ]
    assert reading.left_out["line"].tolist() == [1, 2, 3, 6, 8, 9, 12, 13]
    assert "NATO" in reading.files["warnings"][0]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("ann: hi\nbo_9: hello\nann: see http://a.b\n", ["ann", "bo_9", "ann"]),
        ("张三：你好。\n李四：你好。\n张三：再见。\n", ["张三", "李四", "张三"]),
        (
            "Анна: Да.\nÉlodie van der Berg: Non.\nАнна: Да.",
            ["Анна", "Élodie van der Berg", "Анна"],
        ),
        ("سارة: نعم\nعلي: لا\nسارة: نعم", ["سارة", "علي", "سارة"]),
        ("I: Why?\nP1: Because.\nI: Oh.\nP2: Yes.", ["I", "P1", "I", "P2"]),
        ("1: Why?\n2: Because.\n1: Oh.\n2: Yes.", ["1", "2", "1", "2"]),
        ("Q1: Why?\nA1: Because.\nQ2: When?\nA2: Then.", ["Q", "A", "Q", "A"]),
        ("THE CHAIR: Hi.\nQ    Why?\nTHE CHAIR: So.", ["THE CHAIR", "Q", "THE CHAIR"]),
        (
            "1 Q. Where do\n2 you live?\n3 MR. ROE: No.\n4 A. Here.\n5 Q. Oh.",
            ["Q", "MR. ROE", "A", "Q"],
        ),
        ("Ann: The cost.\nCost: high.\nBo: Yes.\nAnn: So.", ["Ann", "Bo", "Ann"]),
        (
            "Ann  10:01\nmeet at 10:30\nbo  10:02\nok\nAnn  10:03\nso\nbo  10:04\nno",
            ["Ann", "bo"] * 2,
        ),
        (
            "0:01.0 --> 0:02.0\n- ANN: Hi.\n- BO: So.\n\n0:03.0 --> 0:04.0\nANN: Ok. BO: No.",
            ["ANN", "BO"] * 2,
        ),
        ("Q. Why?\nA. Because.\nQ. When?\nA. Then.", ["Q", "A", "Q", "A"]),
        ("Question: Why?\nAnswer: So.\nQuestion: Oh?\nAnswer: Yes.", ["Question", "Answer"] * 2),
        ("Mr. Doe. I rise.\nMs. Roe. No.\nMr. Doe. Yes.\nMs. Roe. Oh.", ["Mr. Doe", "Ms. Roe"] * 2),
        (
            "CHAIR DOE. Hi.\nMR. ROE. No.\nCHAIR DOE. Yes.\nMR. ROE. Oh.",
            ["CHAIR DOE", "MR. ROE"] * 2,
        ),
        ("ANN: One. BO: Two. ANN: Three? BO: Four.", ["ANN", "BO", "ANN", "BO"]),
        ("Ann: One. Bo: Two. Ann: Three? Bo: Four.", ["Ann", "Bo", "Ann", "Bo"]),
        (
            "Speaker 1  0:01\nAt 10:30\nSpeaker 2  0:09\nOk\nSpeaker 1  0:12\nSo",
            ["Speaker 1", "Speaker 2", "Speaker 1"],
        ),
        ("Ann: I say this,\nTom: no.\nBo: Fine.\nAnn: Good.", ["Ann", "Bo", "Ann"]),
        (
            "Ann: Hi.\nWill: Hello.\nMay: Yes.\nNote: rain.\nSo Yeon: No.\nAnn: Oh.\nSo Yeon: Ah.",
            ["Ann", "Will", "May", "So Yeon", "Ann", "So Yeon"],
        ),
        (
            "ANN: Hi.\nBO: Yes.\nANN: So.\nBO: No.\nIraq: a mess.\nANN: Ok.",
            ["ANN", "BO", "ANN", "BO", "ANN"],
        ),
        ("Interviewer: Hello\nAnn: Hi\nInterviewer: Why\nAnn: So", ["Interviewer", "Ann"] * 2),
        (
            "Ann: Hi.\nAnn Lee, PhD: Yes.\nO'Neil-Ray (she/her): No.\nAnn: So.",
            ["Ann", "Ann Lee, PhD", "O'Neil-Ray (she/her)", "Ann"],
        ),
    ],
)
def test_read_detects_labels(read_files, text, speakers):
    assert read_files({"a.txt": text}).utterances["speaker"].tolist() == speakers


def test_read_cues_accepts_any_display_name(read_files):
    names = ["Ann | Acme", "bo's iPad", "+1 555 010 9999", "Dr. Cy Poe, Ph.D.", "di@example.org"]
    names += [
        "Room 1204",
        "It Support",
        "Eve (she/her) - Head of the regional sales and support team",
    ]
    cues = "".join(f"00:00:0{i}.000 --> 00:00:09.000\n{n}: Hi.\n\n" for i, n in enumerate(names))
    assert (
        read_files({"a.vtt": "WEBVTT\n\n" + cues * 2}).utterances["speaker"].tolist() == names * 2
    )


def test_label_settings_override_detection(read_files):
    text = "Ann: Hi.\nBudget: tight.\nBo: Yes.\nthe man at the back of it: No.\nAnn: So."
    reading = read_files(
        {"a.txt": text}, labels=["the man at the back of it"], not_labels=["budget"]
    )
    assert reading.utterances["speaker"].tolist() == [
        "Ann",
        "Bo",
        "the man at the back of it",
        "Ann",
    ]


def test_split_at_breaks_is_opt_in(read_files):
    text = "JANE DOE: One.\n(COMMERCIAL BREAK)\nDOE: Two.\nROE: Three. [commercial break] Four."
    assert get_turns(read_files({"a.txt": text})) == [
        ("JANE DOE", "One. Two."),
        ("ROE", "Three. Four."),
    ]
    split = read_files({"a.txt": text}, split_at_breaks=True).utterances
    assert split["conversation"].tolist() == ["a part 1", "a part 2", "a part 2", "a part 3"]
    assert split["speaker"].tolist() == ["JANE DOE", "JANE DOE", "ROE", "ROE"]


def test_read_talkbank_strips_codes(read_files):
    text = (
        "@UTF8\n@Begin\n@Participants:\tCHI Ann Target_Child, MOT Mother\n"
        "*CHI:\t<more &-um> [/] more\n\tcookie@c . \x151000_2500\x15\n%mor:\tqn|more\n\tn|cookie\n"
        "*MOT:\t(be)cause xxx ?\n@End\n"
    )
    reading = read_files({"a.cha": text})
    assert get_turns(reading) == [("CHI", "more more cookie ."), ("MOT", "because ?")]
    assert reading.utterances.loc[0, ["start", "end"]].tolist() == [1, 2.5]


def test_read_java_input(read_files):
    files = {
        "d.words": "2\n6\n2\t0 1\n1\t1\n0\t\n\n1\t0\n\n",
        "d.authors": "0\n0\n1\n-1\n1\n-1\n",
        "d.shows": "a\na\na\n\nb\n\n",
        "d.voc": "tax\nwar\n",
        "d.whois": "ANN\nBO\n",
    }
    reading = read_files(files)
    assert get_turns(reading) == [("ANN", "tax war"), ("ANN", "war"), ("BO", ""), ("BO", "tax")]
    assert reading.utterances["conversation"].tolist() == ["a", "a", "a", "b"]


def test_read_table_splits_conversations(read_files):
    rows = "Ann,a,1/2/16,x\nBo,b,1/2/16,y\nAnn,c,2/2/16,x\nBo,d,2/2/16,y\n"
    by_date = read_files({"t.csv": "speaker,text,Date,room\n" + rows}).utterances
    assert by_date["conversation"].tolist() == ["1/2/16", "1/2/16", "2/2/16", "2/2/16"]
    columns = {"speaker": "wer", "text": "Was", "conversation": "room"}
    named = read_files({"t.csv": "Wer,Was,Date,room\n" + rows}, columns=columns).utterances
    assert named["text"].tolist() == ["a", "c", "b", "d"]


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ("turn,speaker,text\n3,Ann,c\n1,Ann,a\n2,Bo,b\n", "does not count upwards"),
        ("start,speaker,text\n0,Ann,a\n90,Bo,b\n0,Ann,c\n50,Bo,d\n", "run backwards at line 4"),
        ("speaker,text\n" + "Ann,a\n" * 20 + "Bo,b\n" * 20, "rows stand together"),
        ("team,speaker,text\n" + "x,Ann,a\nx,Bo,b\n" * 2 + "y,Ann,a\ny,Bo,b\n" * 2, "=team"),
        ("id,reply_to,speaker,text\n1,,Ann,a\n2,9,Bo,b\n", "a post that is not there"),
    ],
)
def test_read_table_warns_of_ambiguous_rows(read_files, table, warning):
    assert warning in read_files({"t.csv": table}).files["warnings"][0]


def test_read_tsv_keeps_unpaired_quotation_mark(read_files):
    reading = read_files({"t.tsv": 'speaker\ttext\nNA\t"Well\n007\tno\nNA\tso"\n'})
    assert get_turns(reading) == [("NA", '"Well'), ("007", "no"), ("NA", 'so"')]


def test_read_posts_keeps_posts_and_deleted_authors_separate(read_files):
    posts = [
        ("a", "x", None, "bob", "One (laughs)"),
        ("b", "y", None, "Bob", "Two"),
        ("c", "x", "a", "bob", ""),
        ("d", "x", "t1_c", "[deleted]", "Three"),
        ("e", "x", "d", "[deleted]", "Four"),
    ]
    keys = ["id", "conversation_id", "reply-to", "speaker", "text"]
    lines = "\n".join(json.dumps(dict(zip(keys, post, strict=True))) for post in posts)
    turns = merge_into_turns(
        read_files({"utterances.jsonl.gz": gzip.compress(lines.encode())}).utterances
    )
    assert turns["id"].tolist() == ["a", "c", "d", "e", "b"]
    assert turns["reply_to"].fillna("").tolist() == ["", "a", "c", "d", ""]
    assert turns["speaker"].tolist() == ["bob", "bob", "[deleted] 1", "[deleted] 2", "Bob"]
    assert turns["text"].tolist() == ["One (laughs)", "", "Three", "Four", "Two"]


def test_read_json_flattens_nested_replies(read_files):
    reply = {"id": 2, "author": "bo", "body": "b", "replies": [{"author": "cy", "body": "c"}]}
    posts = [{"id": 1, "author": "ann", "body": "a", "replies": [reply]}]
    utterances = read_files({"t.json": json.dumps(posts)}).utterances
    assert utterances["speaker"].tolist() == ["ann", "bo", "cy"]
    assert utterances["reply_to"].fillna("").tolist() == ["", "1", "2"]


def test_read_json_keeps_opening_post(read_files):
    comments = [{"id": "b", "author": "bo", "body": "b"}, {"id": "c", "author": "cy", "body": "c"}]
    thread = {"id": "a", "author": "ann", "text": "a", "comments": comments}
    assert read_files({"t.json": json.dumps(thread)}).utterances["text"].tolist() == ["a", "b", "c"]


def test_read_json_fills_missing_speaker(read_files):
    segments = [{"speaker": "A", "text": " a"}, {"text": " b"}, {"speaker": "B", "text": " c"}]
    reading = read_files({"t.json": json.dumps({"segments": segments})})
    assert get_turns(reading) == [("A", "a b"), ("B", "c")]
    assert "no speaker" in reading.files["warnings"][0]


def test_read_omits_moderator_roster(read_files):
    text = "MODERATOR:\nJane Doe (TV);\nDOE: One.\nROE: Two.\nMODERATOR: Three.\nROE: Four."
    assert read_files({"a.txt": text}).utterances["text"].tolist() == [
        "One.",
        "Two.",
        "Three.",
        "Four.",
    ]
