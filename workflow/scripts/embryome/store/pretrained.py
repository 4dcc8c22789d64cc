"""Checks that a `pretrained` folder holds one whole model, without loading torch."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from embryome.errors import InputError
from embryome.model.tokens import FIRST_GENE, Vocabulary
from embryome.store.tokens import (
    FORMAT,
    VOCABULARY,
    damaged,
    read_json,
    read_max_tokens,
    read_vocabulary,
)

CONFIG, WEIGHTS, SETTINGS = "config.json", "model.safetensors", "training.json"
HEAD_WEIGHTS = "cell_head.safetensors"
REQUIRED = (CONFIG, WEIGHTS, VOCABULARY, FORMAT)
SIZES = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "max_position_embeddings",
    "type_vocab_size",
)
# BERT's defaults, which `Encoder` takes for granted.
FIXED = {"hidden_act": "gelu", "layer_norm_eps": 1e-12, "tie_word_embeddings": True}
Shapes = dict[str, list[int]]


def read_config(path: Path) -> dict[str, Any]:
    config = read_json(path)
    for key in SIZES:
        if not isinstance(config.get(key), int) or config[key] < 1:
            raise damaged(path, f"`{key}` is not a positive whole number")
    for key, value in FIXED.items():
        if config.get(key, value) != value:
            raise damaged(path, f"`{key}` is {config[key]}, and embryome's models have {value}")
    if config["hidden_size"] % config["num_attention_heads"]:
        raise damaged(path, "`hidden_size` is not a multiple of `num_attention_heads`")
    return config


def stored_shapes(path: Path) -> Shapes:
    """A safetensors file is the length of its JSON header in 8 bytes, the header, and the data."""
    size = path.stat().st_size
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(length, size)))
        header.pop("__metadata__", None)
        expected = 8 + length + max(entry["data_offsets"][1] for entry in header.values())
        shapes = {name: entry["shape"] for name, entry in header.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise damaged(path, "it cannot be read as a safetensors file") from None
    if size != expected:
        raise damaged(path, f"it has {size:,} bytes, and should have {expected:,}")
    return shapes


def expected_shapes(config: dict[str, Any]) -> Shapes:
    width, inner = config["hidden_size"], config["intermediate_size"]
    layers = {
        "bert.embeddings.LayerNorm": [width],
        "cls.predictions.transform.dense": [width, width],
        "cls.predictions.transform.LayerNorm": [width],
    }
    for number in range(config["num_hidden_layers"]):
        block = f"bert.encoder.layer.{number}"
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            layers[f"{block}.attention.{part}"] = [width, width]
        layers[f"{block}.intermediate.dense"] = [inner, width]
        layers[f"{block}.output.dense"] = [width, inner]
        for part in ("attention.output", "output"):
            layers[f"{block}.{part}.LayerNorm"] = [width]
    return {
        "bert.embeddings.word_embeddings.weight": [config["vocab_size"], width],
        "bert.embeddings.position_embeddings.weight": [config["max_position_embeddings"], width],
        "bert.embeddings.token_type_embeddings.weight": [config["type_vocab_size"], width],
        "cls.predictions.bias": [config["vocab_size"]],
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": shape[:1] for name, shape in layers.items()},
    }


def check_weights(path: Path, config: dict[str, Any]) -> None:
    stored, expected = stored_shapes(path), expected_shapes(config)
    for name in [*expected, *(name for name in stored if ".layer." in name)]:
        if stored.get(name) != expected.get(name):
            raise damaged(
                path,
                f"it does not fit {CONFIG}, by which {name} should be "
                f"{expected.get(name, 'absent')}, not {stored.get(name, 'absent')}",
            )


def pretrained_vocabulary(folder: Path, genes: Sequence[str] | None = None) -> Vocabulary:
    """The model's genes, once its files agree. It must know at least one of `genes`, if given."""
    if missing := [name for name in REQUIRED if not (folder / name).is_file()]:
        raise InputError(
            f"The model in {folder} has no {', '.join(missing)}. Name the `model` folder of a "
            "dataset that embryome has trained on."
        )
    max_tokens, config = read_max_tokens(folder), read_config(folder / CONFIG)
    check_weights(folder / WEIGHTS, config)
    if max_tokens != (positions := config["max_position_embeddings"]):
        raise damaged(folder / FORMAT, f"max_tokens is {max_tokens}, and the model has {positions}")
    vocabulary, path = read_vocabulary(folder), folder / VOCABULARY
    if vocabulary.size != config["vocab_size"]:
        trained = config["vocab_size"] - FIRST_GENE
        raise damaged(path, f"it has {len(vocabulary.genes):,} genes, and the model {trained:,}")
    if bool(config.get("position_ids_are_count_levels")) != (vocabulary.weights is not None):
        raise damaged(folder / FORMAT, f"its format_version does not fit {CONFIG}")
    if vocabulary.weights is not None:
        if not (folder / HEAD_WEIGHTS).is_file():
            raise damaged(folder, f"it has no {HEAD_WEIGHTS}")
        stored_shapes(folder / HEAD_WEIGHTS)
    if repeated := [gene for gene, rows in Counter(vocabulary.genes).items() if rows > 1]:
        raise damaged(path, f"the gene {repeated[0]} has more than one token")
    if genes is not None:
        require_shared_genes(vocabulary, genes, where=str(path))
    return vocabulary


def require_shared_genes(vocabulary: Vocabulary, genes: Sequence[str], *, where: str) -> None:
    if not vocabulary.tokens_of(genes).any():
        raise InputError(
            f"The model does not fit: no gene in the counts ({', '.join(genes[:3])}, ...) is in "
            f"{where} ({', '.join(vocabulary.genes[:3])}, ...). Name the genes as the model's "
            "training data did."
        )


def require_room_for_model(folder: Path) -> None:
    """A file with one of a model's names may be replaced only if it is part of a model."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a model is a folder. Choose another name.")
    taken = [name for name in (*REQUIRED, SETTINGS) if (folder / name).exists()]
    if taken and not set(REQUIRED) <= set(taken):
        raise InputError(
            f"{folder} is not the folder of a model, and saving would replace its "
            f"{', '.join(taken)}. Choose another folder."
        )
