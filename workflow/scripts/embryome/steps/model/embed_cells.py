"""Every cell's embedding."""

import numpy as np

from embryome.model.embeddings import cell_embeddings
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    tokens, device = read_tokens(job.input["tokens"]), job.settings["device"]
    encoder = load_encoder(job.input["model"], device=device, **job.settings["inference"])
    embeddings = cell_embeddings(encoder, tokens.ids, levels=tokens.levels)
    np.savez(job.output["embeddings"], embeddings=embeddings, kept=tokens.kept)
