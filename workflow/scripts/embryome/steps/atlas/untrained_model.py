"""The model as it was before its first step of training, and its cell embeddings."""

import json

import numpy as np
import transformers

from embryome.model.architecture import Architecture
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.hardware import choose_device, has_bfloat16
from embryome.model.split import configured_split
from embryome.model.training import Recipe, starting_point
from embryome.steps.job import Job
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    settings, device, tokens = (
        job.settings,
        choose_device(job.settings["device"]),
        read_tokens(job.input["tokens"]),
    )
    # The shape comes from the model itself, which a search or another dataset may have chosen.
    config = json.loads((job.input["model"] / "config.json").read_text())
    keys = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
    architecture = Architecture(*(config[key] for key in keys))
    cells = configured_split(tokens, np.flatnonzero(tokens.kept), settings).training
    recipe = Recipe(**settings["training"])
    model = starting_point(architecture, recipe, tokens, cells, seed=settings["seed"]).model
    transformers.logging.disable_progress_bar()
    model.save_pretrained(job.output["model"])

    mixed = settings["inference"]["mixed_precision"] and has_bfloat16(device)
    encoder = Encoder.of(model.to(device), mixed_precision=mixed)
    np.savez(job.output["embeddings"], embeddings=cell_embeddings(encoder, tokens.ids))
