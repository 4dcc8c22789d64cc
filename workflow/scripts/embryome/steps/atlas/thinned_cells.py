"""The cell embeddings and the genes' cosines again, with every cell at one depth."""

import numpy as np

from embryome.atlas.retrained import at_depth
from embryome.steps.job import Job
from embryome.store.cosines import write_cosines
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table


def run(job: Job) -> None:
    settings = job.settings
    encoder = load_encoder(job.input["model"], device=settings["device"], **settings["inference"])
    tokens = read_tokens(job.input["thinned"], counts=encoder.by_level)
    found = at_depth(encoder, tokens, read_table(job.input["cells"]), settings["similarity"])
    np.savez(job.output["thinned_embeddings"], embeddings=found.embeddings, kept=found.kept)
    write_cosines(found.cosines, job.output["cosines"])
