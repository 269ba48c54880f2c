"""Spoken debates and meetings. The transcripts are model-written, with invented speakers."""

from itertools import cycle, islice, permutations

import numpy as np
import pandas as pd
import pytest

from sits.subgroups.detect import detect_subgroups

FILLER = "The figures in the second part of the report cover the last four years of traffic counts."
PROPOSERS, OPPOSERS = ["Ann Ames", "Bob Birch"], ["Cora Cole", "Dan Drew"]


def create_transcript(rows):
    return pd.DataFrame(rows, columns=["speaker", "text"]).assign(conversation="c")


def detect_by_speaker(rows, **options):
    return detect_subgroups(create_transcript(rows), None, **options).set_index("speaker")


def create_rival_rows(names):
    rows = []
    for first, second in islice(cycle(permutations(names, 2)), 12):
        rows += [
            ("Max Moss", f"{second}, what is your rebuttal?"),
            (second, f"{first} voted for a terrible budget. I support the tram budget. {FILLER}"),
        ]
    return rows


def create_team_rows(seed):
    rng, rows = np.random.default_rng(seed), []
    for _ in range(12):
        first, second = rng.permutation([rng.choice(PROPOSERS), rng.choice(OPPOSERS)])
        rows += [
            ("Max Moss", f"{first}, what is your response to the other side in this debate?"),
            (first, f"{FILLER} {FILLER}"),
            (second, f"{first} has ignored the cost. {FILLER}"),
        ]
    return [*rows, ("Eve Eden", "Who pays for it?"), ("Ann Ames", f"Bob and I know. {FILLER}")]


@pytest.mark.parametrize("seed", range(3))
def test_teams_are_recovered_without_moderator_and_audience(seed):
    result = detect_by_speaker(create_team_rows(seed))
    teams = result[result["group"] > 0].groupby("group").groups.values()
    assert sorted(map(sorted, teams)) == [PROPOSERS, OPPOSERS]
    assert result.loc[["Max Moss", "Eve Eden"], "role"].tolist() == ["moderator", "audience"]
    assert result.loc["Bob Birch", ["ally", "ally_quote"]].tolist() == [
        "Ann Ames",
        "Bob and I know.",
    ]


@pytest.mark.parametrize("names", [PROPOSERS, [*PROPOSERS, "Cora Cole"]], ids=len)
def test_rivals_have_one_side_each(names):
    result = detect_by_speaker(create_rival_rows(names)).loc[names]
    assert sorted(result["group"]) == list(range(1, len(names) + 1))
    assert set(result["ally"]) == {""}
    assert set(result["quote"]) == {"I support the tram budget."}


def test_tie_quotes_occur_in_a_turn_of_either_speaker():
    rows = create_team_rows(0)
    result = detect_by_speaker(rows).loc[PROPOSERS + OPPOSERS]
    for row in result.itertuples():
        author, text = rows[row.opponent_turn - 1]
        assert author in (row.Index, row.opponent)
        assert row.opponent_quote
        assert row.opponent_quote in text
        assert result["group"][row.opponent] != row.group


def test_many_rivals_are_not_grouped_into_teams():
    names = [*PROPOSERS, *OPPOSERS, "Eve Eden", "Finn Ford", "Gus Gale"]
    rows = []
    for first, second in permutations(names, 2):
        rows += [("Max Moss", "What is your rebuttal?"), (second, f"{first} raised tax. {FILLER}")]
    result = detect_by_speaker(rows).loc[names]
    assert set(result["group"]) == {0}
    assert set(result["note"]) == {"a debate in which no teams were found"}


def test_sheet_role_removes_speaker_from_sides():
    sheet = pd.DataFrame({"speaker": ["Cora Cole"], "role": ["moderator"]})
    result = detect_by_speaker(create_rival_rows([*PROPOSERS, "Cora Cole"]), speakers=sheet)
    assert result["group"][[*PROPOSERS, "Cora Cole"]].gt(0).tolist() == [True, True, False]


@pytest.mark.parametrize("seed", range(5))
def test_meeting_with_random_attitudes_has_no_sides_or_allies(seed):
    rng = np.random.default_rng(seed)
    order = rng.integers(1, 4, 150).cumsum() % 4
    texts = rng.choice([FILLER, "I agree.", "I disagree."], len(order), p=[0.7, 0.24, 0.06])
    result = detect_by_speaker(zip(np.array(PROPOSERS + OPPOSERS)[order], texts, strict=True))
    assert result[["group", "sides", "ally"]].drop_duplicates().to_numpy().tolist() == [[0, 1, ""]]
    assert result["note"].str.startswith("no split was found").all()
