"""Speech inside documents, on invented files."""

import io
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from sits.core.errors import InputError
from sits.io.text import decode_text

TURNS = [("Ann", "We begin."), ("Bo", "I agree."), ("Ann", "Next item."), ("Bo", "Fine.")]
TEXT = "".join(f"{name}: {text}\n" for name, text in TURNS)
WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def serialize(document, *args):
    document.save(buffer := io.BytesIO(), *args)
    return buffer.getvalue()


def make_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def get_omitted(reading):
    return dict(zip(reading.left_out["text"], reading.left_out["reason"], strict=True))


def test_read_docx_lists_hidden_text_headings_and_text_boxes(read_files):
    def add_box(paragraph, text):
        xml = f"<w:pict {WORD_NAMESPACE}><w:txbxContent><w:p><w:r><w:t>{text}</w:t></w:r></w:p>"
        paragraph.add_run()._r.append(parse_xml(xml + "</w:txbxContent></w:pict>"))

    document = docx.Document()
    document.add_paragraph("Ann: We begin.").add_run(" She lies.").font.hidden = True
    add_box(document.add_paragraph(), "Bo: I agree.")
    document.add_heading("Parking")
    add_box(document.add_paragraph("Ann: Next item."), "A pull quote")
    document.add_paragraph("Bo: Fine.")
    reading = read_files({"a.docx": serialize(document)})
    assert reading.utterances["text"].tolist() == [text for _, text in TURNS]
    assert get_omitted(reading) == {
        "She lies.": "deleted or hidden",
        "Parking": "heading",
        "A pull quote": "note or text box",
    }


def test_read_docx_reads_nested_table_once(read_turns):
    document = docx.Document()
    table = document.add_table(0, 2)
    for name, text in TURNS:
        cells = table.add_row().cells
        cells[0].text, cells[1].add_table(1, 1).cell(0, 0).text = name, text
    assert read_turns("a.docx", serialize(document)) == TURNS


def test_read_odt_omits_footnotes(read_turns):
    note = "<t:note><t:note-citation>1</t:note-citation>"
    note += "<t:note-body><t:p>No.</t:p></t:note-body></t:note>"
    body = "".join(f"<t:p>{name}: {note}{text}</t:p><t:h>Part</t:h>" for name, text in TURNS)
    content = f'<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0">{body}</d>'
    assert read_turns("a.odt", make_zip({"content.xml": content})) == TURNS


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"a {\deleted old }{\revised new}", "a new"),
        (r"a \deleted old \deleted0 new", "a new"),
        (r"a {\v secret\par}b{\footnote {\super 1} A note.}", "a b"),
        (r"\u-10179\u-8704 \u233?\u233\'e9", "😀éé"),
        (r"{\f1 \'e4\'e0} \'e9", "да é"),
        (r"{\field{\*\fldinst HYPERLINK x}{\fldrslt link}} \{\}", "link {}"),
    ],
)
def test_read_rtf_returns_visible_text(read_turns, source, expected):
    header = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}}{\header Cy: no}"
    assert read_turns("a.rtf", rf"{header}Ann: {source}\par Bo: b\par Ann: c}}")[0][1] == expected


def test_read_rtf_table_without_header(read_turns):
    rows = "".join(rf"\trowd\pard\intbl {name}\cell {text}\cell\row " for name, text in TURNS)
    assert read_turns("a.rtf", rf"{{\rtf1 {rows}}}") == TURNS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.md",
            "---\ntitle: Ferry\n---\n"
            + TEXT.replace("Ann: N", "<!-- Cy: a\nb -->\n## Topic: Rent\nAnn: N"),
        ),
        (
            "a.md",
            "".join(f"## {name}\n{text}\n" for name, text in TURNS).replace(
                "## Bo", "# Rent\n## Bo", 1
            ),
        ),
        ("a.html", TEXT.replace("\n", "<br>") + "<h2>More</h2><p><a href=x>Read on.</a></p>"),
        ("a.txt", TEXT + "Related Stories\nFront Page\nSubscribe to read all our stories today.\n"),
        ("a.txt", TEXT.replace("agree.", "agree. [Hon. Members: Hear, hear!]")),
        ("a.txt", TEXT.replace("Ann: N", "[The letter follows:]\nDear Ann, no.\nAnn: N")),
        ("a.txt", TEXT.replace("Ann: N", "[The meeting adjourned.]\nDAY TWO\nAnn: N")),
        ("notes.dat", TEXT),
        ("README interview.txt", TEXT),
        ("a.zip", make_zip({"x/a.txt": TEXT, "__MACOSX/._a.txt": "\0", "x/photo.png": "\0"})),
    ],
    ids=range(10),
)
def test_read_finds_only_the_speech(read_turns, name, content):
    assert read_turns(name, content) == TURNS


def test_read_hearing_ignores_names_in_wrapped_lines(read_turns):
    text = """    The Committee met, pursuant to call, at 10 a.m.
    Chair Varga. We have heard from the gentleman,
Mr. Ketter. He was brief. I turn to
The United States. Go on.
    Mr. Ketter.

       STATEMENT OF BRAM KETTER, SKIPPER,
              ISLAND FERRIES, INC.

    Mr. Ketter. Thank you.
    Mr. Chairman. I am done.
    [The prepared statement of Mr. Ketter
follows:]
    Our pier is of larch.
    Director Orne [presiding]. Good.
    Chair Varga. Yes.
"""
    assert read_turns("a.txt", text) == [
        (
            "Chair Varga",
            "We have heard from the gentleman, Mr. Ketter. He was brief. I turn to The United "
            "States. Go on. Mr. Ketter.",
        ),
        ("Mr. Ketter", "Thank you. Mr. Chairman. I am done."),
        ("Director Orne", "Good."),
        ("Chair Varga", "Yes."),
    ]


def test_read_wrapped_text_ignores_colons_in_speech(read_turns):
    wrapped = "Ann: We ask\nabout it. And here tonight are: Bo and\nothers.\nMotto: be brief.\n"
    turns = read_turns("a.txt", TEXT + wrapped + "Ann and Bo: Yes.\n")
    assert [speaker for speaker, _ in turns[4:]] == ["Ann", "Ann and Bo"]


def test_read_period_labels_alone_unknown_and_with_initial(read_turns):
    text = "MR. ROE. One.\nMR. D. ROE. Two.\nMS. POE.\nThree.\nSPEAKER(?). Four.\nMR. ROE. Five."
    speakers = [speaker for speaker, _ in read_turns("a.txt", text)]
    assert speakers == ["MR. ROE", "MR. D. ROE", "MS. POE", "Audience", "MR. ROE"]


def test_read_parliament_joins_wrapped_label_and_hyphenation(read_turns):
    speech = "Die Winterfähre legt ab, und die Win-\nterfähre kommt, wenn wir\ndas wollen.\n"
    text = f"Odile Varga (ABC):\n{speech}Bram Ketter (DEF):\n{speech}" * 2
    text += "Herr Kollege Orne: Das stimmt.\nTekla Orne, Ministerin für Häfen und\nFähren:\nJa.\n"
    turns = read_turns("a.txt", text)
    assert turns[0][1] == "Die Winterfähre legt ab, und die Winterfähre kommt, wenn wir das wollen."
    assert [name for name, _ in turns[3:]] == [
        "Bram Ketter (DEF)",
        "Tekla Orne, Ministerin für Häfen und Fähren",
    ]


def test_read_pdf_omits_footnote_and_varying_header(read_files, make_pdf):
    pages = [
        [f"{n} {title}", *TEXT.splitlines()] for n, title in enumerate(["Rent", "Piers", "Tax"], 7)
    ]
    for page in pages:
        page[1:] = [line[:-1] + f" {page[0][2:]}." for line in page[1:]]
    pages[1].append(("1 The chart is appended to this transcript.", 7))
    reading = read_files({"a.pdf": make_pdf(pages)})
    assert len(reading.utterances) == 12
    assert sorted(get_omitted(reading)) == [
        "1 The chart is appended to this transcript.",
        "7 Rent",
        "8 Piers",
        "9 Tax",
    ]


def test_read_pdf_table_restores_columns(read_turns):
    canvas = Canvas(buffer := io.BytesIO())
    for index, (name, text) in enumerate(TURNS):
        canvas.drawString(50, 800 - 20 * index, name)
        canvas.drawString(150, 800 - 20 * index, text)
    canvas.save()
    assert read_turns("a.pdf", buffer.getvalue()) == TURNS


def test_read_scanned_pdf_names_ocr(read_files):
    with pytest.raises(InputError, match=r"scan\.pdf: no usable text layer.*OCR"):
        read_files({"scan.pdf": serialize(Image.new("L", (50, 50)), "PDF")})
    assert "OCR" in read_files({"a.txt": TEXT}).files["warnings"][1]


def test_read_skips_archived_and_unconverted_copies(read_files, make_pdf):
    text = TEXT * 4
    files = {
        "a.txt": text,
        "a.pdf": make_pdf([text.splitlines()]),
        "a.zip": make_zip({"a.txt": text}),
    }
    reading = read_files(files)
    assert set(reading.utterances["conversation"]) == {"a"}
    assert reading.files["notes"].tolist() == ["it is a copy of a.txt", "", "it is a copy of a.txt"]


def test_read_warns_of_long_turn_and_unassigned_text(read_files):
    filler = "These words were never spoken by anyone.\n" * 60
    reading = read_files({"a.txt": TEXT + filler, "b.txt": "\n" + filler + TEXT.lower().title()})
    assert "far longer than the rest, at line 4" in reading.files["warnings"][0]
    assert "420 words from line 2 (before the speech)" in reading.files["warnings"][1]


def test_decode_text_prefers_valid_utf8():
    text = "A: ↑yes↓ °no° " * 900
    assert decode_text("a.txt", text.encode()) == (text, "utf_8")


@pytest.mark.parametrize("cell", ["XFD1048576", "Z900000", "XFD3"])
def test_read_workbook_with_stray_cell(read_turns, cell):
    workbook = openpyxl.Workbook()
    for row in [("speaker", "text"), *TURNS]:
        workbook.active.append(row)
    workbook.active[cell] = "x"
    assert read_turns("a.xlsx", serialize(workbook)) == TURNS


def test_read_elan_selects_speech_tiers(read_turns):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(5))
    tiers = ""
    for offset, name in enumerate(["Ann", "Bo"]):
        aligned = referring = ""
        for n in (offset, offset + 2):
            aligned += f'<ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" '
            aligned += f'TIME_SLOT_REF1="t{n}" TIME_SLOT_REF2="t{n + 1}">'
            aligned += f"<ANNOTATION_VALUE>rec.00{n}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>"
            referring += f'<REF_ANNOTATION ANNOTATION_ID="b{n}" ANNOTATION_REF="a{n}">'
            referring += f"<ANNOTATION_VALUE>{TURNS[n][1]}</ANNOTATION_VALUE></REF_ANNOTATION>"
        tiers += f'<TIER TIER_ID="ref@{name}">{aligned}</TIER>'
        tiers += f'<TIER TIER_ID="orth@{name}" PARENT_REF="ref@{name}">{referring}</TIER>'
        translation = referring.replace(".</", " in translation.</").replace('"b', '"c')
        tiers += f'<TIER TIER_ID="ft@{name}" PARENT_REF="ref@{name}">{translation}</TIER>'
    content = f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"
    assert read_turns("a.eaf", content) == TURNS


def test_read_tei_omits_notes_and_joins_tokens(read_turns):
    content = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><person xml:id="p1">
<persName><forename>Ann</forename></persName></person></teiHeader><text><body><div><head>Rent</head>
<note type="speaker">The Chair:</note><u who="#p1"><seg>We<kinesic><desc>Applause</desc></kinesic>
begin.</seg></u><u who="#Bo"><seg><s><w>I</w> <w join="right">agree</w> <pc>.</pc></s></seg></u>
<u who="#p1"><seg>Next</seg><seg>item.</seg></u><u who="#Bo">Fine.</u></div></body></text></TEI>"""
    assert read_turns("a.xml", content) == TURNS


def test_read_xml_does_not_load_external_entities(read_files, tmp_path):
    (secret := tmp_path / "secret").write_text("private")
    content = (
        f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{secret.as_uri()}">]><TEI><u who="A">&e;</u></TEI>'
    )
    with pytest.raises(InputError, match="not well-formed XML"):
        read_files({"a.xml": content})


@pytest.mark.parametrize(
    "texts",
    [
        ["<u>Go</u> on go", "Go on go", "Go <u>on</u> go", "Go on <u>go</u>"],
        ['<font color="red">Go</font> on go', '<font color="red">Go on</font> go'],
        ["Go", "Go on", "Go on go"],
    ],
)
def test_read_cues_merges_repeated_text(read_turns, texts):
    lines = [f"Ann: {text}" for text in texts] + ["Bo: <u>Yes</u>"] * 2
    cues = "".join(f"00:00:0{n}.000\t-->\t00:00:09.000\n{line}\n\n" for n, line in enumerate(lines))
    assert read_turns("a.vtt", cues) == [("Ann", "Go on go"), ("Bo", "Yes Yes")]


def test_read_cues_accepts_time_of_day_as_last_cue(read_turns):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>At\n\n00:02.000 --> 00:03.000\n10:30.\n"
    assert read_turns("a.vtt", cues) == [("Ann", "At 10:30.")]


def test_read_talkbank_removes_word_internal_codes(read_turns):
    text = "@Begin\n*CHI:\tbana:nas and rhi^noceros .\n@End\n"
    assert read_turns("a.cha", text) == [("CHI", "bananas and rhinoceros .")]
