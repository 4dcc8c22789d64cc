"""Loads `model/` for inference, on the device that the config asks for."""

import json

import torch
from safetensors.torch import load_file

from embryome.atlas.encoder import Encoder
from embryome.atlas.hardware import choose_device, describe, has_bfloat16
from embryome.steps.job import Job


def job_device(job: Job) -> torch.device:
    device = choose_device(job.settings["device"])
    print(f"Device: {describe(device)}")
    return device


def load_encoder(job: Job) -> Encoder:
    """In float32, unless the step reads the `inference` settings and they allow less."""
    folder, device = job.input["model"], job_device(job)
    config = json.loads((folder / "config.json").read_text())
    allows_mixed = job.settings.get("inference", {}).get("mixed_precision", False)
    weights = load_file(folder / "model.safetensors")
    return Encoder(
        {name: weight.to(device, torch.float32) for name, weight in weights.items()},
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        mixed_precision=allows_mixed and has_bfloat16(device),
    )
