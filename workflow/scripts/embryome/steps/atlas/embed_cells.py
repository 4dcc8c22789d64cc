"""Every cell's embedding, in input order."""

import numpy as np

from embryome.model.embeddings import cell_embeddings
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"])
    embeddings = cell_embeddings(
        load_encoder(
            job.input["model"], device=job.settings["device"], **job.settings["inference"]
        ),
        tokens.ids,
    )
    np.savez(job.output["embeddings"], embeddings=embeddings, kept=tokens.kept)
