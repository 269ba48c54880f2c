"""Speech recognition services and chat exports, on invented files."""

import json

import pytest

TURNS = [("0", "We begin now."), ("1", "Yes."), ("0", "Next item.")]
WORDS = [(speaker, word) for speaker, text in TURNS for word in text.split()]


def make_words(text="word", speaker="speaker", start="start", end="end", unit=None):
    return [
        {
            text: word,
            speaker: name,
            start: f"{n}{unit}" if unit else n,
            end: f"{n}.9{unit}" if unit else n + 0.9,
        }
        for n, (name, word) in enumerate(WORDS)
    ]


INTERVALS = [
    {"speaker": "0", "from": 0, "to": 3},
    {"speaker": "1", "from": 3, "to": 4},
    {"speaker": "0", "from": 4, "to": 6},
]
GOOGLE_WORDS = make_words("word", "speakerTag", "startTime", "endTime", "s")
SERVICES = {
    "amazon": {
        "results": {
            "speaker_labels": {
                "segments": [
                    {"speaker_label": i["speaker"], "start_time": str(i["from"])} for i in INTERVALS
                ]
            },
            "items": [
                item
                for n, (_, word) in enumerate(WORDS)
                for item in [
                    {
                        "start_time": f"{n}.0",
                        "end_time": f"{n}.9",
                        "alternatives": [{"content": word.strip(".")}],
                    },
                    *[{"alternatives": [{"content": "."}]}] * word.endswith("."),
                ]
            ],
        }
    },
    "deepgram": {
        "results": {
            "channels": [
                {"alternatives": [{"transcript": "x", "words": make_words("punctuated_word")}]}
            ]
        }
    },
    "google": {
        "results": [
            {
                "alternatives": [
                    {"transcript": "x", "words": [w | {"speakerTag": None} for w in GOOGLE_WORDS]}
                ]
            },
            {"alternatives": [{"words": GOOGLE_WORDS}]},
        ]
    },
    "watson": {
        "results": [
            {"alternatives": [{"timestamps": [[w, n, n + 0.9] for n, (_, w) in enumerate(WORDS)]}]}
        ],
        "speaker_labels": INTERVALS,
    },
    "elevenlabs": {"text": "x", "words": make_words("text", "speaker_id")},
    "whisperx words": {"word_segments": make_words()},
    "whisperx segment": {"segments": [{"text": "x", "start": 0, "end": 6, "words": make_words()}]},
    "whisperx mixed segment": {
        "segments": [{"text": "x", "speaker": "0", "start": 0, "words": make_words()}]
    },
    "rev": {
        "monologues": [
            {"speaker": name, "elements": make_words("value", "x", "ts", "end_ts")[a:b]}
            for (name, _), (a, b) in zip(TURNS, [(0, 3), (3, 4), (4, 6)], strict=True)
        ]
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_read_service_joins_words_and_speakers(read_files, service):
    utterances = read_files({"a.json": json.dumps(SERVICES[service])}).utterances
    assert list(zip(utterances["speaker"], utterances["text"], strict=True)) == TURNS
    assert utterances["word_times"][2] == [[4, 4.9], [5, 5.9]]


def test_read_json_with_text_blocks_and_speaker_list(read_turns):
    turns = [
        {"speaker": name, "text_blocks": [{"text": w} for w in text.split()]}
        for name, text in TURNS
    ]
    root = {
        "speakers": [{"id": 0, "name": "Ann"}, {"id": 1, "name": "Bo"}],
        "sections": [{"turns": turns[:2]}, {"turns": turns[2:]}],
    }
    assert read_turns("a.json", json.dumps(root)) == [
        ("Ann", "We begin now."),
        ("Bo", "Yes."),
        ("Ann", "Next item."),
    ]


def test_read_oyez_sections_as_one_conversation(read_files):
    turns = [
        {"speaker": {"name": f"N{name}"}, "text_blocks": [{"text": text}]} for name, text in TURNS
    ]
    root = {"id": 1, "transcript": {"title": "A v. B", "sections": [{"turns": turns}] * 2}}
    assert set(read_files({"a.json": json.dumps(root)}).utterances["conversation"]) == {"a"}


def test_read_slack_export(read_files):
    def make_day(*messages):
        return json.dumps([{"type": "message", "ts": f"170000000{n}.1", **m} for n, m in messages])

    reading = read_files(
        {
            "users.json": json.dumps(
                [{"id": "U001", "real_name": "Ann"}, {"id": "U002", "real_name": "Bo"}]
            ),
            "channels.json": json.dumps([{"id": "C1", "name": "ferry", "topic": {"value": "x"}}]),
            "ferry/2031-03-03.json": make_day(
                (0, {"user": "U002", "subtype": "channel_join", "text": "<@U002> ist beigetreten"}),
                (1, {"user": "U001", "text": "<@U002> see <https://a.example|this> &amp; that"}),
            ),
            "ferry/2031-03-04.json": make_day((2, {"bot_id": "B1", "text": "High tide"})),
            "ferry/2031-03-05.json": make_day((5, {"user": "U002", "text": "&gt; see this\nNo."})),
            "D012345678/2031-03-03.json": make_day((3, {"user": "U002", "text": "Between us"})),
        }
    )
    assert reading.utterances[["conversation", "speaker", "text", "start"]].to_numpy().tolist() == [
        ["ferry", "Ann", "@Bo see this & that", 0],
        ["ferry", "Bo", "No.", 4],
    ]
    assert "direct messages left out: 1" in reading.files["notes"].sum()


@pytest.mark.parametrize(
    ("route", "direct", "reaction", "reply"),
    [
        (
            "From {} to Everyone",
            "From Bo to Ann(Direct Message)",
            'Reacted to "Shall we\nstart?" with 👍',
            'Replying to "Shall we..."',
        ),
        (
            "Von {} an Alle",
            "Von Bo an Ann (Direktnachricht)",
            "Hat auf „Shall we start?“ mit ❤️ reagiert",
            "Antworten auf „Shall we start?“",
        ),
        (
            "De {} à Tout le monde",
            "De Bo à Ann",
            "A réagi à « Shall we st... » avec 😂",
            "Répondre à « Shall we st... »",
        ),
    ],
)
def test_read_zoom_chat_in_any_language(read_files, route, direct, reaction, reply):
    messages = [
        (route.format("Ann"), "Shall we start?"),
        (route.format("Cy"), reaction),
        (direct, "Between us"),
        (route.format("Bo"), f"{reply}\n\nYes."),
        (route.format("Ann"), 'I said "start" 👍'),
    ]
    text = "".join(f"10:01:0{n} {header}:\n\t{body}\n" for n, (header, body) in enumerate(messages))
    reading = read_files({"a.txt": text})
    assert reading.utterances[["speaker", "text"]].to_numpy().tolist() == [
        ["Ann", "Shall we start?"],
        ["Bo", "Yes."],
        ["Ann", 'I said "start" 👍'],
    ]
    assert reading.files["notes"][0] == "direct messages left out: 1"
    assert "Between us" in read_files({}, direct_messages=True).utterances["text"].tolist()


@pytest.mark.parametrize(
    "prefix", ["[03.03.31, 09:00:01] ", "3/3/31, 9:00 p. m. - ", "03.03.2031 09.00 - "]
)
def test_read_whatsapp_omits_notices_in_any_language(read_turns, prefix):
    lines = [
        "Hafen: \u200eDu hast die Gruppe erstellt.",
        'Ann hat den Betreff zu "Fähre: Winter" geändert',
        "Ann: Los. \u200e<Diese Nachricht wurde bearbeitet.>",
        "Cy: <Medien ausgeschlossen>",
        "Bo: Ja.",
    ]
    assert read_turns("a.txt", "".join(f"{prefix}{line}\n" for line in lines)) == [
        ("Ann", "Los."),
        ("Bo", "Ja."),
    ]
