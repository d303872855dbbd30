"""Whisper from Transformers' layout to CTranslate2's, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from talkspot.arrays import Array


def convert(source: Path, target: Path) -> None:
    """Fill the folder `target` with the model, in 8 bits."""
    from ctranslate2.specs.whisper_spec import WhisperSpec
    from safetensors.numpy import load_file

    def read(name: str) -> Any:
        return json.loads((source / name).read_bytes())

    config, generation, tokenizer = read("config.json"), read("generation_config.json"), read("tokenizer.json")
    weights = _Weights(load_file(source / "model.safetensors"))
    sizes = (config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*sizes)
    weights.fill(spec.encoder.conv1, "encoder.conv1")
    weights.fill(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights.take("decoder.embed_tokens.weight")
    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights.take(f"{name}.embed_positions.weight")
        weights.fill_norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            at = f"{name}.layers.{number}"
            weights.fill_attention(layer.self_attention, f"{at}.self_attn", "qkv")
            if name == "decoder":
                weights.fill_attention(layer.attention, f"{at}.encoder_attn", "q", "kv")
            weights.fill_norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            weights.fill(layer.ffn.linear_0, f"{at}.fc1")
            weights.fill(layer.ffn.linear_1, f"{at}.fc2")

    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    times = [f"<|{0.02 * step:.2f}|>" for step in range(config["vocab_size"] - len(ids))]
    spec.register_vocabulary(sorted(ids, key=ids.get) + times)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    (target / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


class _Weights:
    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays = arrays

    def take(self, name: str) -> Array:
        return self._arrays.pop(f"model.{name}").astype(np.float32, copy=False)

    def fill(self, linear: Any, *names: str) -> None:
        """With these layers stacked. The keys' projection has no bias."""
        weights = [self.take(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self.take(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        linear.weight, linear.bias = np.concatenate(weights), np.concatenate(biases)

    def fill_norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self.take(f"{name}.weight"), self.take(f"{name}.bias")

    def fill_attention(self, attention: Any, name: str, *stacks: str) -> None:
        for linear, parts in zip(attention.linear, (*stacks, ["out"]), strict=True):
            self.fill(linear, *(f"{name}.{part}_proj" for part in parts))
        self.fill_norm(attention.layer_norm, f"{name}_layer_norm")
