"""A random conversation, rendered in a layout with covers, pages and numbering, reads back."""

import os
import random
import textwrap
from itertools import batched

import pytest

WORDS = """the ferry leaves early and we should ask a dairy to move its lorry because children wait
on dark piers in winter although nobody has paid for new slates or 20 larch piles since 1990
long-term Monday Harbour""".split()  # noqa: SIM905
SHORT_ANSWERS = ["Yes.", "No.", "Thank you.", "I do not know."]
SURNAMES = ["Varga", "Ketter", "Orne", "Imbrie"]
FULL_NAMES = ["Odile Varga", "Bram Ketter", "Tekla Orne", "Joost Imbrie"]
# Per layout: the speakers, and the template of a turn.
LAYOUTS = {
    "colon": (FULL_NAMES, "{name}: {text}"),
    "uppercase colon": ([f"MR. {name.upper()}" for name in SURNAMES], "{name}: {text}"),
    "label above": ([f"{name} (ABC)" for name in FULL_NAMES], "{name}:\n{text}"),
    "name above": ([name.upper() for name in SURNAMES], "{name}\n{text}"),
    "name and time": (FULL_NAMES, "{name}  {time}\n{text}"),
    "time and colon": (FULL_NAMES, "[{time}] {name}: {text}"),
    "brackets": (FULL_NAMES, "[{name}] {text}"),
    "dash": (FULL_NAMES, "{name} - {text}"),
    "hearing": (
        ["The Chairman", "Ms. Varga", "Senator Orne", "Dr. Van Imbrie"],
        "    {name}. {text}",
    ),
    "central bank": (["CHAIR VARGA", "MR. KETTER", "MS. ORNE", "MR. D. KETTER"], "{name}.  {text}"),
    "deposition": (["Q", "A"], "    {name}    {text}"),
    "deposition with periods": (["Q", "A"], "    {name}.  {text}"),
}
COVER = """PROCEEDINGS OF THE INVENTED HARBOUR BOARD
12-345 PDF                 NORTHMARK : 2031
Date: 3 March 2031
APPEARANCES:
ODILE VARGA, Northmark          BRAM KETTER, Eastmere
TEKLA ORNE, Westfold            JOOST IMBRIE, Southby
Subcommittee on Piers
ODILE VARGA, Northmark          BRAM KETTER, Eastmere
TEKLA ORNE, Westfold            JOOST IMBRIE, Southby
Front Page
Weather
Front Page
Weather
C O N T E N T S
Mr. Ketter. Statement ........................ 4
APPENDIX
Copies may be had from the clerk, who answers letters.""".splitlines()
APPENDIX = """[Whereupon, at 11:05 a.m., the board
was adjourned.]
A P P E N D I X
Question: How old is the pier of greenheart?
Answer: It was built ninety years ago.
Question: Is it sound?
Answer: It is soft below the waterline.
    Ms. Varga. This question was sent in writing.""".splitlines()
WORD_INDEX = [f"{word} ({n}) {n}:4 1{n}:12,13" for n, word in enumerate(sorted(WORDS[:12]), 1)]


def make_conversation(rng, names):
    turns, speaker = [], names[-1]
    for _ in range(60):
        speaker = rng.choice([name for name in names if name != speaker])
        sentences = (
            " ".join(rng.choices(WORDS, k=rng.randint(3, 16))) for _ in range(rng.randint(1, 4))
        )
        text = " ".join(s[0].upper() + s[1:] + rng.choice("..?") for s in sentences)
        turns.append((speaker, rng.choice(SHORT_ANSWERS) if rng.random() < 0.25 else text))
    return turns


def render_lines(rng, turns, template):
    width, lines = rng.randint(45, 75), []
    for index, (name, text) in enumerate(turns):
        turn = template.format(name=name, text=text, time=f"{index // 6}:{index % 6}0")
        for paragraph in turn.split("\n"):
            lines += textwrap.wrap(paragraph, width, break_on_hyphens=False)
        if rng.random() < 0.1:
            lines += ["(Applause from the ABC - Tekla", "Orne: That is not true!)"]
    return lines


def render_pages(rng, lines):
    is_numbered, has_times = rng.random() < 0.5, rng.random() < 0.3
    header = rng.choice(
        [["Harbour Board, March 3, 2031    {page}"], ["{page}"], ["FERRY HEARING", "Page {page}"]]
    )
    footer = rng.choice([[], ["Quill Reporting Company"]])
    pages = []
    for page, body in enumerate(batched(lines, rng.randint(20, 25), strict=False), 3):
        if is_numbered:
            body = [f"{number:2}  {line}" for number, line in enumerate(body, 1)]
            body = [f"{line:85}10:{page:02}:15" for line in body] if has_times else body
        pages.append([line.format(page=page) for line in header] + list(body) + footer)
    return pages


@pytest.mark.parametrize("container", ["text", "form feeds", "html", "pdf"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_rendered_conversation_reads_back(read_turns, make_pdf, layout, container):
    names, template = LAYOUTS[layout]
    for seed in range(int(os.environ.get("SITS_LAYOUT_SEEDS", 2))):
        rng = random.Random(f"{layout} {container} {seed}")
        expected = make_conversation(rng, names)
        lines = render_lines(rng, expected, template) + APPENDIX * (rng.random() < 0.5)
        pages = [COVER] * (rng.random() < 0.7) + render_pages(rng, lines)
        pages += [WORD_INDEX] * (rng.random() < 0.5)
        text = ("\n\f" if container == "form feeds" else "\n\n").join(map("\n".join, pages))
        if container == "pdf":
            turns = read_turns("a.pdf", make_pdf(pages))
        elif container == "html":
            turns = read_turns("a.html", f"<nav>Home</nav><pre>{text}</pre>")
        else:
            turns = read_turns("a.txt", text)
        assert turns == expected, f"seed {seed}"
