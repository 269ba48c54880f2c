import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from sits.corpus.evidence import split_sentences
from sits.corpus.settings import PrepareSettings
from sits.embeddings.vectors import load_english_vectors
from sits.evaluation.shift_corpora import load_genre
from sits.shifts.cue_training import fit_cues
from sits.shifts.cues import hash_ngrams
from sits.shifts.features import compute_inputs
from sits.shifts.genre import CueSentences, Genre
from sits.shifts.model import load_packaged_model
from sits.shifts.network import apply_member, find_context_spans
from sits.shifts.sentences import find_sentence_offsets


def split_texts(texts, conversation):
    turns = pd.DataFrame({"conversation": conversation, "speaker": "A", "text": texts})
    return split_sentences(turns, PrepareSettings())


def hash_texts(texts):
    return hash_ngrams(load_english_vectors().count_tokens(texts))


def test_apply_member_matches_a_loop_over_sentences():
    network, rng = load_packaged_model().networks["english"], np.random.default_rng(0)
    weights = {name: array[1] for name, array in network.weights.items()}
    sentences = split_texts(["word " * 50] * 16, np.arange(16) // 8)
    inputs = rng.standard_normal((16, len(network.names)), dtype=np.float32)
    hidden = (inputs @ weights["input"] + weights["input_bias"]).clip(0)
    hidden += (hidden @ weights["local"] + weights["local_bias"]).clip(0) @ weights["residual"]
    for layer in range(2):  # Three sentences of 50 words also cover the second layer's 120 words
        projected = hidden @ weights["context_projection"][layer]
        for index in range(16):
            first = index // 8 * 8
            sides = (
                projected[max(first, index - 3) : index],
                projected[: first + 8][index + 1 :][:3],
            )
            means = [side.sum(axis=0) / max(len(side), 1) for side in sides]
            units = np.concatenate([hidden[index], *means]) @ weights["context"][layer]
            units = (units + weights["context_bias"][layer]).clip(0)
            hidden[index] += units @ weights["context_residual"][layer]
    expected = hidden @ weights["output"][:, 0] + weights["output_bias"]
    actual = apply_member(weights, inputs, find_context_spans(sentences))
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_fit_network_learns_a_rule_that_needs_the_context(tmp_path):
    script = Path(__file__).with_name("fit_planted_network.py")
    subprocess.run([sys.executable, script, tmp_path / "result.npz"], check=True)
    result = np.load(tmp_path / "result.npz")
    log_odds, target = (result[name].reshape(-1, 20) for name in ("log_odds", "target"))
    assert (log_odds.argmax(axis=1) == target.argmax(axis=1)).mean() > 0.9
    assert result["input_weights"][:, 1].any(axis=1).tolist() == [False, True]  # cue_noise


def test_fit_cues_learns_from_conversations_and_from_single_sentences():
    rng, genres = np.random.default_rng(0), []
    for _ in range(2):
        choice = rng.choice(3, 600, p=[0.1, 0.1, 0.8])
        texts = np.array(["Now the next one.", "What about that?", "I think so."])[choice]
        sentences = split_texts(texts, np.arange(600) // 100)
        inputs = compute_inputs(sentences, load_english_vectors())
        genres.append(Genre(sentences, inputs, (choice == 0).astype(np.float32), 1.0, False, False))
    ngrams = hash_texts(["What about that?", "I think so."] * 50)
    opens_topic, is_none = np.arange(100) % 2 == 0, np.zeros(100, dtype=bool)
    probes = hash_texts(["Now the next one.", "What about that?", "I think so."])
    with_openers, without_openers = (
        probes @ fit_cues(genres, CueSentences(ngrams, labels, is_none))[0][:, 0]
        for labels in (opens_topic, is_none)
    )
    assert without_openers[0] > without_openers[1:].max() + 3
    assert with_openers[1] - with_openers[2] > without_openers[1] - without_openers[2] + 2


def test_debate_labels_are_sentence_starts_and_only_their_training_part_trains(corpora):
    debates = load_genre("debates", corpora, Path(), fine=True)
    labelled = debates.shifts.merge(debates.turns)
    assert len(labelled) == len(debates.shifts)
    for offset, text in zip(labelled["shift_offset"], labelled["text"], strict=True):
        assert offset in find_sentence_offsets(text)
    trained = load_packaged_model().provenance["training_data"]["debates"]["conversations"]
    assert set(trained) == set(debates.select("train").turns["conversation"])
    assert not any("2008" in name for name in trained)
