"""Reads and writes `model/`, in the files that `BertForMaskedLM.from_pretrained` opens."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load, load_file, save

from embryome.errors import InputError
from embryome.model.encoder import BY_LEVEL, CELL_HEAD, GENE_EMBEDDINGS, Encoder
from embryome.model.hardware import choose_device, has_bfloat16
from embryome.model.tokens import Vocabulary
from embryome.store.pretrained import CONFIG, HEAD_WEIGHTS, SETTINGS, WEIGHTS
from embryome.store.tokens import read_json, write_encoding


def weights_in(
    folder: Path, read: Callable[[Path], dict[str, torch.Tensor]]
) -> dict[str, torch.Tensor]:
    """The head that predicts molecules is no part of a stock BERT, so it has a file of its own."""
    head = folder / HEAD_WEIGHTS
    return read(folder / WEIGHTS) | (read(head) if head.exists() else {})


@dataclass(frozen=True)
class Bert:
    """A model's config and weights, which take no import of transformers to hold."""

    config: dict[str, Any]
    weights: Mapping[str, torch.Tensor]

    @classmethod
    def of(cls, model: Any) -> Self:
        """From a `BertForMaskedLM`."""
        config = json.loads(model.config.to_json_string())
        config |= {"architectures": [type(model).__name__], "dtype": "float32"}
        return cls(config, {name: part.detach().cpu() for name, part in model.named_parameters()})

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A copy, which outlives any change to the files."""
        return cls(
            read_json(folder / CONFIG), weights_in(folder, lambda path: load(path.read_bytes()))
        )

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / CONFIG).write_text(json.dumps(self.config, indent=2, sort_keys=True) + "\n")
        # Not `save_file`, whose file only its owner may read.
        (folder / HEAD_WEIGHTS).unlink(missing_ok=True)
        for file, is_head in ((WEIGHTS, False), (HEAD_WEIGHTS, True)):
            if part := {
                k: v for k, v in self.weights.items() if k.startswith(CELL_HEAD) == is_head
            }:
                (folder / file).write_bytes(save(part, {"format": "pt"}))

    @property
    def max_tokens(self) -> int:
        return self.config["max_position_embeddings"]

    def encoder(self, *, device: str, mixed_precision: bool = False) -> Encoder:
        """`device` is the setting of that name. Mixed precision is used only where it exists."""
        chosen, by_level = choose_device(device), self.config.get(BY_LEVEL, False)
        if by_level and self.weights["bert.encoder.layer.0.attention.self.query.weight"].any():
            raise InputError(
                "The model's first block was changed outside embryome. Train it again."
            )
        return Encoder(
            {name: weight.to(chosen, torch.float32) for name, weight in self.weights.items()},
            layers=self.config["num_hidden_layers"],
            heads=self.config["num_attention_heads"],
            mixed_precision=mixed_precision and not by_level and has_bfloat16(chosen),
            by_level=by_level,
        )


def load_encoder(folder: Path, *, device: str, mixed_precision: bool = False) -> Encoder:
    bert = Bert(read_json(folder / CONFIG), weights_in(folder, load_file))
    return bert.encoder(device=device, mixed_precision=mixed_precision)


def encoder_if_any(folder: Path | None, settings: Mapping[str, Any]) -> Encoder:
    """With no model, one that only names the device, for a method that asks no more of it."""
    if folder is None:
        return Encoder(
            {GENE_EMBEDDINGS: torch.empty(0, device=choose_device(settings["device"]))}, 0, 0
        )
    return load_encoder(folder, device=settings["device"], **settings["inference"])


def write_model(
    folder: Path, bert: Bert, vocabulary: Vocabulary, settings: Mapping[str, Any]
) -> None:
    description = json.dumps(settings, indent=2)
    bert.write(folder)
    write_encoding(folder, vocabulary, max_tokens=bert.max_tokens)
    (folder / SETTINGS).write_text(description + "\n")
