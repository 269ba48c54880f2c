import numpy as np
import pandas as pd

from sits.evaluation.shift_corpora import LabelledTurns
from sits.evaluation.splicing import (
    assign_speakers,
    place_jumps,
    remove_openings,
    replace_openings,
    splice_dyads,
    truncate_turns,
)


def create_source():
    """Each turn repeats the name of its topic, and a topic lasts ten turns."""
    rows = [
        (name, turn + 1, "XYZ"[turn % 3], " ".join([f"{name}{turn // 10}"] * 50))
        for name in "abc"
        for turn in range(40)
    ]
    turns = pd.DataFrame(rows, columns=["conversation", "turn", "speaker", "text"])
    shifts = turns.query("turn % 10 == 1 and turn > 1")[["conversation", "turn"]]
    return LabelledTurns(turns, shifts.assign(shift_offset=0))


def list_topic_changes(turns):
    changes = []
    for name, conversation in turns.groupby("conversation"):
        topic = conversation["text"].iloc[0][:2]
        for turn, text in zip(conversation["turn"], conversation["text"], strict=True):
            for offset in range(0, len(text), 3):
                if text[offset : offset + 2] != topic:
                    topic = text[offset : offset + 2]
                    changes.append([name, turn, offset])
    return changes


def test_splice_dyads_labels_every_change_of_topic():
    rng = np.random.default_rng(0)
    dyads = splice_dyads(
        create_source(), [place_jumps(30, 2, rng), place_jumps(30, 6, rng)], 0, rng
    )
    assert len(dyads.turns) == 60
    assert len(dyads.shifts) >= 8
    assert dyads.shifts.to_numpy().tolist() == list_topic_changes(dyads.turns)


def test_splice_dyads_avoids_labelled_shifts_inside_a_run():
    jumps = [np.arange(30) % 6 == 0] * 10
    dyads = splice_dyads(create_source(), jumps, 0, np.random.default_rng(0))
    assert dyads.shifts["turn"].tolist() == [7, 13, 19, 25] * 10


def test_remove_openings_keeps_labels_at_the_changes_of_topic():
    source = create_source()
    source.turns["speaker"] = np.resize(["X", "Y"], 120)
    result = remove_openings(source, 0.6, np.random.default_rng(0))
    assert (result.shifts["shift_offset"] > 0).any()
    assert result.shifts.to_numpy().tolist() == list_topic_changes(result.turns)


def test_replace_openings_keeps_the_text_before_the_shift():
    source = create_source()
    source.shifts["shift_offset"] = 3
    turns = replace_openings(source, ["Next."], 1.0, np.random.default_rng(0)).turns
    edited = turns[turns["text"] != source.turns["text"]]
    assert edited["text"].tolist() == [f"{name}{topic} Next." for name in "abc" for topic in "123"]
    assert edited["turn"].tolist() == [11, 21, 31] * 3


def test_assign_speakers_never_repeats_a_speaker():
    speaker = assign_speakers(create_source(), np.random.default_rng(0)).turns["speaker"]
    assert (speaker != speaker.shift()).all()
    assert speaker.nunique() >= 9


def test_truncate_turns_cuts_at_a_space_and_drops_later_shifts():
    source = create_source()
    source.shifts.loc[source.shifts.index[0], "shift_offset"] = 90
    result = truncate_turns(source, 10)
    assert result.turns["text"][0] == "a0 a0 a0"
    assert len(result.shifts) == len(source.shifts) - 1
