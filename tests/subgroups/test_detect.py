import tracemalloc
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from typer.testing import CliRunner

from sits.cli.app import app
from sits.core.paths import get_resource_path
from sits.report.style import save_figure
from sits.report.subgroups import plot_subgroups, select_divided_conversations
from sits.simulation.threads import STYLES, simulate_thread
from sits.subgroups.attitudes import find_attitudes
from sits.subgroups.block_model.graph import build_graph
from sits.subgroups.block_model.linking import compute_histories
from sits.subgroups.detect import COLUMNS, detect_subgroups
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.threads import build_threads

METHODS = [SubgroupSettings(method=name, iterations=20) for name in ("signed", "sd+se+ia", "swd")]


def create_posts(*rows):
    posts = pd.DataFrame(rows, columns=["id", "reply_to", "speaker", "text"])
    return posts.assign(conversation="c")


def score_prediction(predicted, posts):
    joined = predicted.merge(posts[["conversation", "speaker", "side"]].drop_duplicates())
    return adjusted_rand_score(joined["side"], joined["group"])


@pytest.mark.parametrize("sizes", [[9], [7, 3], [4, 4, 4], [4, 4, 4, 4]], ids=len)
@pytest.mark.parametrize("style", ["outspoken", "hostile", "friendly", "quoting"])
def test_detect_subgroups_recovers_planted_partition(style, sizes):
    posts = simulate_thread(sizes, STYLES[style], seed=0, posts_per_speaker=14)
    predicted = detect_subgroups(posts)
    assert set(predicted["sides"]) == {len(sizes)}
    assert score_prediction(predicted, posts) == 1


@pytest.mark.parametrize("style", ["opinions only", "replies only"])
def test_detect_subgroups_without_explicit_attitudes(style):
    posts = simulate_thread([5, 5], STYLES[style], seed=0, posts_per_speaker=10)
    assert score_prediction(detect_subgroups(posts), posts) == 1


@pytest.mark.parametrize("sizes", [[5], [3, 3], [2, 2, 2]], ids=len)
def test_detect_subgroups_uses_predicted_addressees_in_speech(sizes):
    rng = np.random.default_rng(0)
    side = np.repeat(np.arange(len(sizes)), sizes)
    order = rng.integers(1, len(side), 120).cumsum() % len(side)
    replies = np.where(
        np.diff(side[order]), "No, I disagree with that.", "I agree with you on that."
    )
    texts = ["Let us begin with the tram.", *replies]
    speech = pd.DataFrame({"conversation": "c", "speaker": order.astype(str), "text": texts})
    assert score_prediction(detect_subgroups(speech), speech.assign(side=side[order])) == 1


def test_detect_subgroups_prefers_given_addressees():
    speech = pd.DataFrame({"conversation": "c", "speaker": list("abc") * 6, "text": "The tram."})
    turn = np.arange(3, 19, 3)
    tags = pd.DataFrame({"conversation": "c", "turn": turn, "addressee_turn": turn - 2})
    predicted = detect_subgroups(speech, tags.assign(label="disagree")).set_index("speaker")
    assert predicted["group"].to_dict() == {"a": 1, "c": 2, "b": 0}


def test_detect_subgroups_ignores_improbable_tags():
    speech = pd.DataFrame({"conversation": "c", "speaker": list("ab") * 9, "text": "The tram."})
    turn = np.arange(2, 19)
    tags = pd.DataFrame({"conversation": "c", "turn": turn, "addressee_turn": turn - 1})
    tags = tags.assign(label="disagree", p_agree=0.0)
    assert set(detect_subgroups(speech, tags.assign(p_disagree=0.9))["group"]) == {1, 2}
    assert set(detect_subgroups(speech, tags.assign(p_disagree=0.4))["group"]) == {0}


def test_subgroups_command_recovers_example(tmp_path):
    result = CliRunner().invoke(app, ["subgroups", str(get_resource_path("example", "threads"))])
    predicted = pd.read_csv(StringIO(result.stdout), keep_default_na=False)
    assert list(predicted) == list(COLUMNS)
    expected = pd.read_csv(get_resource_path("example", "sides.csv"))
    posts = pd.read_csv(get_resource_path("example", "threads", "threads.csv"))
    for name, rows in predicted.groupby("conversation"):
        assert score_prediction(rows, expected) == 1
        texts = posts.loc[posts["conversation"] == name, "text"].tolist()
        assert all(row.quote in texts[row.quote_turn - 1] for row in rows.itertuples())
    assert sorted(select_divided_conversations(predicted)) == ["gasworks-site", "market-street"]
    figure = plot_subgroups(predicted.replace({"spokes": "$a_$"}), "gasworks-site")
    assert sum(text.get_text().startswith("Side ") for text in figure.axes[0].texts) == 3
    save_figure(figure, tmp_path / "subgroups")


def test_history_assigns_speaker_without_local_evidence():
    first, second = (simulate_thread([4, 4], STYLES["outspoken"], 0, name=name) for name in "ab")
    posts = pd.concat([first, second], ignore_index=True)
    is_target = (posts["conversation"] == "b") & (posts["speaker"] == "person0")
    posts.loc[
        posts["reply_to"].isin(posts["id"][is_target]) & (posts.index >= len(first)), "reply_to"
    ] = None
    posts.loc[is_target, ["reply_to", "text"]] = None, "Following."
    third = first.assign(conversation="c")
    posts = pd.concat([posts, third], ignore_index=True)
    unlinked = detect_subgroups(posts, None, SubgroupSettings(link_people=False))
    assert unlinked.set_index(["conversation", "speaker"])["group"]["b", "person0"] == 0
    assert score_prediction(detect_subgroups(posts).query("conversation == 'b'"), posts) == 1


def test_history_is_zero_for_uncorrelated_conversations():
    posts = [simulate_thread([6, 6], STYLES["outspoken"], 0, 1, name) for name in "ab"]
    threads = build_threads(pd.concat(posts))
    pairs = [build_graph(thread, find_attitudes(thread)).pairs for thread in threads]
    halves, alternate = np.repeat([1.0, -1.0], 6), np.tile([1.0, -1.0], 6)
    assert compute_histories(threads, pairs, [halves, -halves])[0].couplings.all()
    assert not compute_histories(threads, pairs, [halves, alternate])[0].couplings.any()


@pytest.mark.parametrize("settings", METHODS, ids=lambda settings: settings.method)
class TestDegenerateThreads:
    def test_single_speaker_forms_one_subgroup(self, settings):
        predicted = detect_subgroups(
            create_posts(("1", None, "a", "Hm."), ("2", "1", "a", "")), None, settings
        )
        assert predicted[["sides", "note"]].to_numpy().tolist() == [[1, "the only discussant"]]

    def test_missing_parents_are_noted(self, settings):
        posts = create_posts(("1", "0", "a", "You are wrong."), ("2", "0", "b", "You are wrong."))
        predicted = detect_subgroups(posts, None, settings)
        assert set(predicted["sides"]) == {1}
        assert predicted["note"].str.contains("not in the data: 1").all()

    def test_reply_cycle_is_accepted(self, settings):
        rows = [(str(i), str((i + 1) % 4), "ab"[i % 2], f"You are wrong {i}.") for i in range(4)]
        predicted = detect_subgroups(create_posts(*rows), None, settings)
        # The paper's formula gives one cluster for two speakers.
        assert predicted["group"].tolist() == ([1, 2] if settings.method == "signed" else [1, 1])


def test_deleted_authors_are_unassigned():
    posts = simulate_thread([5, 5], STYLES["outspoken"], 0, posts_per_speaker=10)
    posts.loc[::4, "speaker"] = "[deleted]"
    predicted = detect_subgroups(posts)
    deleted = predicted["speaker"] == "[deleted]"
    assert predicted.loc[deleted, ["group", "posts"]].to_numpy().tolist() == [[0, 25]]
    assert score_prediction(predicted[~deleted], posts) == 1


def test_speaker_without_evidence_is_unassigned():
    posts = simulate_thread([4, 4], STYLES["outspoken"], 0)
    posts.loc[len(posts)] = "planted", "x", None, "lurker", "When does it start?", 9
    last = detect_subgroups(posts).iloc[-1]
    assert (last["speaker"], last["group"], last["confidence"]) == ("lurker", 0, 0)
    assert "no attitude" in last["note"]


def test_seed_determines_result():
    posts = simulate_thread([4, 4, 3], STYLES["noisy"], 0, posts_per_speaker=3)
    first, repeated, other = (
        detect_subgroups(posts, None, SubgroupSettings(seed=seed)) for seed in (5, 5, 6)
    )
    pd.testing.assert_frame_equal(first, repeated)
    assert not first["confidence"].equals(other["confidence"])


def test_large_graph_is_sparse():
    (thread,) = build_threads(
        simulate_thread([1000, 1000], STYLES["outspoken"], 0, posts_per_speaker=1)
    )
    tracemalloc.start()
    graph = build_graph(thread, find_attitudes(thread))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(graph.pairs) < 15 * 2000
    assert peak < 2000 * 2000 * 8
