import numpy as np
import pandas as pd
import pytest

from sits.agreement.batches import Batch
from sits.agreement.features.reply import extract_reply_features
from sits.agreement.gold import LabelledSpurts
from sits.agreement.labelled import compute_checksum, match_turn_labels, read_reply_pairs
from sits.agreement.models.networks import Networks, get_model_file_name
from sits.agreement.models.stance import StanceModel
from sits.agreement.predict import predict_tags
from sits.agreement.train import train_networks
from sits.core.errors import InputError
from sits.pipeline.commands import train_agreement

# Nonsense words, so that only training can associate them with a label.
REPLIES = {"agree": "zib zib to that", "disagree": "vok vok to that", "neutral": "lum lum to that"}


@pytest.fixture
def tables(tmp_path):
    pairs = pd.DataFrame({"label": list(REPLIES) * 20, "parent": "We need more time."})
    pairs = pairs.assign(reply=pairs["label"].map(REPLIES), conversation=pairs.index // 30)
    pairs = pairs.assign(parent_act=["sug"] * 45 + ["el.inf"] * 15, reply_act="ass")
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    return dict.fromkeys(["ami", "iac", "reddit", "delidata"], tmp_path / "pairs.csv")


def test_train_networks_is_deterministic_and_reads_only_training_split(meetings, tmp_path):
    train_networks(meetings, timed=False).save(tmp_path / "model.npz")
    retrained = train_networks(meetings[meetings["split"] == "train"], timed=False)
    stored = Networks.load(tmp_path / "model.npz")
    assert np.array_equal(stored.tagger.weights, retrained.tagger.weights)


def test_training_command_learns_generated_labels(meetings, tables, tmp_path, monkeypatch):
    stances = ["agree", "disagree", "other", "yes"] * 3
    rows = [
        row
        for index in range(len(stances))
        for row in [("Moderator", "And your view?"), ("AB"[index % 2], f"view {index} " * 30)]
    ]
    debate = pd.DataFrame(rows, columns=["speaker", "text"]).assign(conversation="d")
    labels = debate[1::2].assign(corpus="debates", stance=stances, turn=debate.index[1::2] + 1)
    labels["checksum"] = labels["text"].map(compute_checksum)
    monkeypatch.setattr("sits.agreement.train.read_turn_labels", lambda name: labels)
    meetings.to_parquet(tmp_path / "mrda.parquet")
    debate.to_parquet(tmp_path / "debate.parquet")

    train_agreement.run(
        tmp_path, tmp_path / "mrda.parquet", [tmp_path / "debate.parquet"] * 3, tables
    )

    model = StanceModel.load(tmp_path / "stance.npz")
    features = extract_reply_features(list(REPLIES.values()), ["We need more time."] * 3)
    agree, disagree, neutral = model.reply.compute_scores(features, 3)
    assert agree[0] > disagree[0] + 1
    assert min(agree[1], disagree[1]) > neutral[1] + 1
    gold = LabelledSpurts.from_utterances(meetings[meetings["split"] == "test"], timed=False)
    networks = Networks.load(tmp_path / get_model_file_name(timed=False))
    predictions = predict_tags(Batch.from_meetings(gold.spurts), networks, model)
    assert (predictions.tags == gold.tags).mean() > 0.9
    assert predictions.probabilities.sum(axis=1) == pytest.approx(1)


def test_read_reply_pairs_omits_excluded_threads(tables, tmp_path):
    (tmp_path / "sides.csv").write_text("conversation\n1\n")
    pairs = read_reply_pairs(tables | {"excluded_threads": tmp_path / "sides.csv"})
    assert pairs["corpus"].value_counts()[["iac", "reddit"]].tolist() == [30, 60]


def test_read_reply_pairs_rejects_missing_column(tables, tmp_path):
    (tmp_path / "bad.csv").write_text("parent,label\na,agree\n")
    with pytest.raises(InputError, match=r"bad\.csv: no column 'reply'"):
        read_reply_pairs(tables | {"reddit": tmp_path / "bad.csv"})


def test_match_turn_labels_follows_renumbered_turns():
    turns = pd.DataFrame({"conversation": "c", "turn": [1, 2, 9], "text": ["Yes.", "No.", "Yes."]})
    checksums = [compute_checksum("yes"), compute_checksum("absent")]
    labels = pd.DataFrame({"conversation": "c", "turn": [7, 2], "checksum": checksums})
    assert match_turn_labels(labels, turns)["row"].tolist() == [2]
