import numpy as np
import pandas as pd
import pytest

from sits.core.errors import InputError
from sits.regression.tendencies import ConversationTendencies


def make_turns(rng, conversation_count):
    """Return conversations of 8 to 200 turns, each among 4 of 30 speakers with unequal shares."""
    frames = [
        pd.DataFrame(
            {
                "conversation": f"c{index}",
                "speaker": rng.choice(
                    rng.permutation(30)[:4], rng.integers(8, 200), p=[0.5, 0.3, 0.15, 0.05]
                ),
            }
        )
        for index in range(conversation_count)
    ]
    return pd.concat(frames, ignore_index=True)


def test_equal_tendencies_are_uncorrelated_with_turn_count(make_posterior):
    rng = np.random.default_rng(0)
    turns = make_turns(rng, 100)
    table = ConversationTendencies(make_posterior(turns, rng.random(len(turns)) < 0.1)).table
    assert abs(table["tendency"].corr(table["counted_turns"])) < 0.15
    assert table["tendency"].dropna().between(0.08, 0.12).all()


def test_intervals_cover_planted_tendencies(make_posterior):
    rng = np.random.default_rng(1)
    turns = make_turns(rng, 100)
    planted = turns.drop_duplicates(ignore_index=True)
    means = rng.beta(3, 9, 30)[planted["speaker"]]
    planted["rate"] = rng.beta(20 * means, 20 * (1 - means))
    shifts = rng.random(len(turns)) < turns.merge(planted, how="left")["rate"].to_numpy()
    table = (
        ConversationTendencies(make_posterior(turns, shifts)).table.join(planted["rate"]).dropna()
    )
    is_covered = table["rate"].between(table["tendency_low"], table["tendency_high"])
    assert is_covered.mean() == pytest.approx(0.9, abs=0.04)
    unpooled = table["shifts"] / table["counted_turns"]
    assert (table["tendency"] - table["rate"]).std() < 0.7 * (unpooled - table["rate"]).std()


def test_compare_uses_only_the_conversations_tendencies(make_posterior):
    turns = pd.DataFrame({"conversation": np.repeat([*"ab"], 100), "speaker": ["Ada", "Bo"] * 100})
    is_leader = (turns["conversation"] == "a") == (turns["speaker"] == "Ada")
    shifts = np.random.default_rng(0).random(200) < np.where(is_leader, 0.6, 0.1)
    tendencies = ConversationTendencies(make_posterior(turns, shifts))
    pairs = pd.concat(map(tendencies.compare, "ab"))
    assert pairs[["a", "different"]].to_numpy().tolist() == [["Ada", True], ["Bo", True]]
    with pytest.raises(InputError, match="no conversation 'c'"):
        tendencies.compare("c")
