import numpy as np
import pandas as pd
import pytest

from sits.agreement.roles import infer_roles

SPEECH = "the budget has to cover roads and schools before anything else " * 4


def build_turns(rows):
    return pd.DataFrame(rows, columns=["speaker", "text"]).assign(conversation="c")


def build_debate(prompt="What is your plan?"):
    rows = [row for name in ["Ames", "Boyle"] * 6 for row in [("Cole", prompt), (name, SPEECH)]]
    return build_turns([*rows, ("Cole", prompt), ("Dunn", "I run a shop here."), ("Ames", SPEECH)])


def get_roles(turns, speakers=None):
    return infer_roles(turns, speakers).set_index("speaker")["role"].to_dict()


@pytest.mark.parametrize("prompt", ["What is your plan?", "and now the next topic"])
def test_infer_roles_finds_moderator_and_audience(prompt):
    assert get_roles(build_debate(prompt)) == {
        "Cole": "moderator",
        "Ames": "participant",
        "Boyle": "participant",
        "Dunn": "audience",
    }


@pytest.mark.parametrize("seed", range(5))
def test_unmoderated_meeting_has_only_participants(seed):
    rng = np.random.default_rng(seed)
    speakers = rng.choice(list("ABCDE"), 300, p=[0.4, 0.3, 0.2, 0.08, 0.02])
    texts = rng.choice([SPEECH, "Yes.", "Why?"], 300, p=[0.4, 0.5, 0.1])
    assert set(get_roles(build_turns(zip(speakers, texts, strict=True))).values()) == {
        "participant"
    }


def test_sheet_overrides_structure_unless_role_is_ambiguous():
    sheet = pd.DataFrame(
        {"speaker": ["Dunn", "Ames", "Cole"], "role": ["Candidate", "Chair", "Editor"]}
    )
    roles = infer_roles(build_debate(), sheet).set_index("speaker")
    assert roles.loc[["Dunn", "Ames", "Cole"], ["role", "source"]].to_numpy().tolist() == [
        ["participant", "sheet"],
        ["moderator", "sheet"],
        ["moderator", "structure"],
    ]


def test_labels_give_roles():
    labels = ["Ann Lee (Chair)", "AUDIENCE MEMBER 2", "Bo"]
    roles = get_roles(build_turns([(label, SPEECH) for label in labels]))
    assert list(roles.values()) == ["moderator", "audience", "participant"]


def test_threads_have_only_participants():
    posts = build_debate().assign(id=lambda frame: frame.index, reply_to=0)
    assert set(get_roles(posts).values()) == {"participant"}


def test_empty_input_gives_empty_table():
    roles = infer_roles(build_turns([]))
    assert roles.empty
    assert roles.columns.tolist() == ["conversation", "speaker", "role", "source"]
