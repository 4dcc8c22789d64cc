"""The model as it was before its first step of training, and its cell embeddings."""

import numpy as np

from embryome.model.architecture import Architecture
from embryome.model.embeddings import cell_embeddings
from embryome.model.fitting import untrained_model
from embryome.steps.job import Job
from embryome.store.model import Bert
from embryome.store.pretrained import CONFIG
from embryome.store.tokens import read_json, read_tokens


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"], counts=True)
    # The shape comes from the model itself, which a search or another dataset may have chosen.
    architecture = Architecture.of(read_json(job.input["model"] / CONFIG))
    bert = Bert.of(untrained_model(tokens, architecture, job.settings))
    bert.write(job.output["model"])
    encoder = bert.encoder(device=job.settings["device"], **job.settings["inference"])
    np.savez(
        job.output["embeddings"],
        embeddings=cell_embeddings(encoder, tokens.ids, levels=tokens.levels),
    )
