"""Loads `model/` for inference, on the device that the config asks for."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file

from embryome.model.encoder import Encoder
from embryome.model.hardware import choose_device, has_bfloat16


def load_encoder(folder: Path, *, device: str, mixed_precision: bool = False) -> Encoder:
    """`device` is the setting of that name. Mixed precision is used only where it exists."""
    chosen = choose_device(device)
    config = json.loads((folder / "config.json").read_text())
    weights = load_file(folder / "model.safetensors")
    return Encoder(
        {name: weight.to(chosen, torch.float32) for name, weight in weights.items()},
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        mixed_precision=mixed_precision and has_bfloat16(chosen),
    )
