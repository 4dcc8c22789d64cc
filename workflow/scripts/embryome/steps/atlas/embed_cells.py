"""Every cell's embedding, in input order."""

import numpy as np

from embryome.atlas.embeddings import cell_embeddings
from embryome.steps.atlas.model_files import load_encoder
from embryome.steps.atlas.token_files import read_tokens
from embryome.steps.job import Job


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"])
    embeddings = cell_embeddings(load_encoder(job), tokens.ids)
    np.savez(job.output["embeddings"], embeddings=embeddings, kept=tokens.kept)
