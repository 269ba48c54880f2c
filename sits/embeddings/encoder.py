"""The forward pass of a BERT sentence encoder in NumPy, for batches of equal-length inputs."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import erf, softmax

from sits.core.errors import InputError

_FILE_NAMES = ("config.json", "tokenizer.json", "model.safetensors")


class SentenceEncoder:
    """A BERT model with mean pooling, from a local directory or by its name on the model hub."""

    def __init__(self, source: str) -> None:
        try:
            from safetensors.numpy import load_file

            config_path, tokenizer_path, weights_path = _locate_files(source)
        except ImportError as error:
            raise InputError(
                f"encoder '{source}' needs the packages huggingface-hub and safetensors. "
                "Install sits with its extra `encoders`."
            ) from error
        self.config = json.loads(config_path.read_bytes())
        if (self.config.get("model_type"), self.config.get("hidden_act")) != ("bert", "gelu"):
            raise InputError(
                f"encoder '{source}' has model_type '{self.config.get('model_type')}'. "
                "Name a model of type 'bert' with GELU activations."
            )
        self.tokenizer_json = tokenizer_path.read_text(encoding="utf-8")
        self._parameters = {
            name.removeprefix("bert."): values.astype(np.float32, copy=False)
            for name, values in load_file(weights_path).items()
        }

    def encode(self, token_ids: NDArray[np.integer]) -> NDArray[np.float32]:
        """Return the (input, dimension) mean of the last layer, for (input, position) ids."""
        batch_size, length = token_ids.shape
        parameters = self._parameters
        hidden = (
            parameters["embeddings.word_embeddings.weight"][token_ids]
            + parameters["embeddings.position_embeddings.weight"][:length]
            + parameters["embeddings.token_type_embeddings.weight"][0]
        )
        hidden = self._normalize_layer(hidden.reshape(batch_size * length, -1), "embeddings")
        for index in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{index}"
            context = self._apply_attention(hidden, layer, length)
            hidden += self._apply_linear(context, f"{layer}.attention.output.dense")
            hidden = self._normalize_layer(hidden, f"{layer}.attention.output")
            inner = self._apply_linear(hidden, f"{layer}.intermediate.dense")
            inner *= (1 + erf(inner * 0.5**0.5)) / 2
            hidden += self._apply_linear(inner, f"{layer}.output.dense")
            hidden = self._normalize_layer(hidden, f"{layer}.output")
        return hidden.reshape(batch_size, length, -1).mean(axis=1)

    def _apply_attention(self, hidden: NDArray, layer: str, length: int) -> NDArray:
        shape = (len(hidden) // length, length, self.config["num_attention_heads"], -1)
        query, key, value = (
            self._apply_linear(hidden, f"{layer}.attention.self.{name}")
            .reshape(shape)
            .swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        attention = softmax(query @ key.mT / query.shape[-1] ** 0.5, axis=-1)
        return (attention @ value).swapaxes(1, 2).reshape(hidden.shape)

    def _apply_linear(self, inputs: NDArray, name: str) -> NDArray:
        return inputs @ self._parameters[f"{name}.weight"].T + self._parameters[f"{name}.bias"]

    def _normalize_layer(self, inputs: NDArray, name: str) -> NDArray:
        centered = inputs - inputs.mean(axis=1, keepdims=True)
        centered /= np.sqrt(centered.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        scale, bias = (self._parameters[f"{name}.LayerNorm.{key}"] for key in ("weight", "bias"))
        return centered * scale + bias


def _locate_files(source: str) -> list[Path]:
    directory = Path(source).expanduser()
    if directory.is_dir():
        if missing := [name for name in _FILE_NAMES if not (directory / name).is_file()]:
            raise InputError(f"{directory}: the encoder lacks {', '.join(missing)}. Add them.")
        return [directory / name for name in _FILE_NAMES]
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(source, name)) for name in _FILE_NAMES]
    except (OSError, ValueError) as error:
        raise InputError(
            f"encoder '{source}' is not a directory, and could not be downloaded from the model "
            "hub. Check the name and the network connection."
        ) from error
