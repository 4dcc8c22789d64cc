"""Scores the model on held-out cells, beside its baselines."""

import numpy as np

from embryome.model.quality import model_quality
from embryome.model.split import configured_split
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.plain_tables import write_rows
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"])
    split = configured_split(tokens, np.flatnonzero(tokens.kept), job.settings)
    quality = model_quality(
        load_encoder(job.input["model"], device=job.settings["device"]),
        tokens,
        split,
        rng=job.rng(),
    )
    write_rows(job.output["quality"], ["metric", "value"], quality.items())
