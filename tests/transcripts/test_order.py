"""Row order, times and conversation identity in tables."""

import json
import random

import pytest


def make_table(header, rows):
    return header + "\n" + "".join(f"{row},{'AB'[n % 2]},w{n}\n" for n, row in rows)


@pytest.mark.parametrize(
    "template",
    [
        "{n}0",
        "2024-03-01 10:{n:02}:00",
        "2024-03-01T10:{n:02}:00Z",
        "{day:02}/03/2024 10:00",
        "Mar {day} 2024 10:00 AM",
        "17000000{n:02}000",
        "45352.41{n:02}",
    ],
)
@pytest.mark.parametrize("order", ["reversed", "shuffled"])
def test_read_table_sorts_by_time(read_files, template, order):
    rows = [(n, template.format(n=n, day=n + 1)) for n in range(20)][::-1]
    if order == "shuffled":
        random.Random(1).shuffle(rows)
    utterances = read_files({"a.csv": make_table("timestamp,speaker,text", rows)}).utterances
    assert utterances["text"].tolist() == [f"w{n}" for n in range(20)]


@pytest.mark.parametrize(
    "times", [["0:00", "9:00", "0:05", "4:00"], ["23:58:00", "23:59:00", "0:00:10", "0:01:00"]]
)
def test_read_table_keeps_order_at_clock_restart(read_files, times):
    reading = read_files({"a.csv": make_table("time,speaker,text", enumerate(times))})
    assert reading.utterances["text"].tolist() == ["w0", "w1", "w2", "w3"]
    assert "run backwards at line 4" in reading.files["warnings"][0]


@pytest.mark.parametrize(
    ("header", "values", "expected"),
    [
        ("start", ["900", '"1,400"', '"1,500"'], [900, 1400, 1500]),
        ("start", ["900", "1.400", "1.500"], [900, 1400, 1500]),
        ("start", ['"0,900"', '"1,400"', "2"], [0.9, 1.4, 2]),
        ("Start (ms)", ["250", "500", "750"], [0.25, 0.5, 0.75]),
        ("start,end", ["250,600", "700,1000", "1100,1500"], [0.25, 0.7, 1.1]),
        ("start,end", ["250,251", "700,702", "1100,1101"], [250, 700, 1100]),
    ],
)
def test_read_table_infers_time_unit(read_files, header, values, expected):
    table = make_table(f"{header},speaker,text", enumerate(values))
    assert read_files({"a.csv": table}).utterances["start"].tolist() == expected


def test_read_table_splits_id_reused_on_another_date(read_files):
    rows = enumerate(["1,2024-01-05"] * 2 + ["1,2024-02-09"] * 2 + ["2,2024-02-09"] * 2)
    utterances = read_files({"a.csv": make_table("session,date,speaker,text", rows)}).utterances
    assert utterances["conversation"].unique().tolist() == ["1 2024-01-05", "1 2024-02-09", "2"]


@pytest.mark.parametrize("seed", range(3))
def test_read_posts_puts_parents_first(read_files, seed):
    rng = random.Random(seed)
    rows = [(n, f"{n},{rng.randrange(n) if n else ''}") for n in range(30)]
    rng.shuffle(rows)
    posts = read_files({"a.csv": make_table("id,reply_to,speaker,text", rows)}).utterances
    indices = {post_id: index for index, post_id in enumerate(posts["id"])}
    assert len(posts) == 30
    assert all(indices[parent] < index for index, parent in posts["reply_to"].dropna().items())


def test_read_convokit_chain_as_speech_with_metadata(read_files):
    speech = [("A", "One. [laughter]"), ("A", "Two."), ("B", "Three.")]
    records = [
        {
            "id": f"u{n}",
            "conversation_id": "c",
            "speaker": name,
            "text": text,
            "reply-to": f"u{n - 1}" if n else None,
            "meta": {"side": name * 2},
        }
        for n, (name, text) in enumerate(speech)
    ]
    reading = read_files({"a.jsonl": "\n".join(map(json.dumps, records[::-1]))})
    assert reading.utterances[["turn", "text"]].to_numpy().tolist() == [
        [1, "One."],
        [1, "Two."],
        [2, "Three."],
    ]
    assert reading.metadata.to_dict("list") == {"side": ["AA", "AA", "BB"]}
