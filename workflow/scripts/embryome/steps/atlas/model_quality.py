"""Scores the model on held-out cells, beside its baselines."""

import numpy as np

from embryome.atlas.quality import model_quality
from embryome.steps.atlas.held_out import configured_split
from embryome.steps.atlas.model_files import load_encoder
from embryome.steps.atlas.plain_tables import write_rows
from embryome.steps.atlas.token_files import read_tokens
from embryome.steps.job import Job


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"])
    split = configured_split(tokens, np.flatnonzero(tokens.kept), job.settings)
    quality = model_quality(load_encoder(job), tokens, split, rng=job.rng())
    write_rows(job.output["quality"], ["metric", "value"], quality.items())
