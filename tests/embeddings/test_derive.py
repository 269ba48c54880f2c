"""The NumPy encoder and the derivation, on a small random BERT in a local directory."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy import special, stats

from sits.core.errors import InputError
from sits.embeddings.derive import derive_vectors
from sits.embeddings.encoder import SentenceEncoder
from sits.embeddings.vectors import load_english_vectors

LAYER = "encoder.layer.0"
LINEAR_NAMES = [
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
]


@pytest.fixture
def parameters():
    sizes = {"word": 30_522, "position": 4, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (size, 8) for name, size in sizes.items()}
    for name in LINEAR_NAMES:
        shapes |= {f"{LAYER}.{name}.weight": (8, 8), f"{LAYER}.{name}.bias": (8,)}
    for name in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        shapes |= {f"{name}.LayerNorm.weight": (8,), f"{name}.LayerNorm.bias": (8,)}
    rng = np.random.default_rng(0)
    return {name: rng.standard_normal(shape, np.float32) / 2 for name, shape in shapes.items()}


@pytest.fixture
def directory(tmp_path, parameters):
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").write_text(load_english_vectors().tokenizer_json, "utf-8")
    save_file(parameters, tmp_path / "model.safetensors")
    return tmp_path


def test_encode_matches_a_head_by_head_reference(directory, parameters):
    def apply_linear(inputs, name):
        return inputs @ parameters[f"{LAYER}.{name}.weight"].T + parameters[f"{LAYER}.{name}.bias"]

    def normalize_layer(inputs, name):
        scale, bias = (parameters[f"{name}.LayerNorm.{key}"] for key in ("weight", "bias"))
        return stats.zscore(inputs, axis=1) * scale + bias

    token_ids = np.array([[101, 2000, 102], [101, 7, 102]])
    word, position, token_type = list(parameters.values())[:3]
    hidden = normalize_layer(word[token_ids[1]] + position[:3] + token_type[0], "embeddings")
    heads = [np.hsplit(apply_linear(hidden, name), 2) for name in LINEAR_NAMES[:3]]
    context = np.hstack(
        [special.softmax(q @ k.T / 2, 1) @ v for q, k, v in zip(*heads, strict=True)]
    )
    hidden += apply_linear(context, "attention.output.dense")
    hidden = normalize_layer(hidden, f"{LAYER}.attention.output")
    inner = apply_linear(hidden, "intermediate.dense")
    hidden += apply_linear(inner * stats.norm.cdf(inner), "output.dense")
    expected = normalize_layer(hidden, f"{LAYER}.output").mean(axis=0)
    actual = SentenceEncoder(str(directory)).encode(token_ids)[1]
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_derive_vectors_covers_seen_tokens_and_downweights_frequent_ones(directory):
    vectors = derive_vectors([["the the the tax", "war"]], str(directory), only_seen=True)
    lengths = np.linalg.norm(vectors.embed(["the", "tax", "rain"], normalize=False), axis=1)
    np.testing.assert_allclose(lengths, [3e-4 / 0.6003, 3e-4 / 0.2003, 0], rtol=0.02)


def test_sentence_encoder_names_missing_files(directory):
    (directory / "config.json").unlink()
    with pytest.raises(InputError, match=r"lacks config\.json"):
        SentenceEncoder(str(directory))
