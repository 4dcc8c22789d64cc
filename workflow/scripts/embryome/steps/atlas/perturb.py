"""Runs every stage's perturbations and their controls."""

import pandas as pd

from embryome.atlas.perturbation.impact import with_impacts
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    measured = with_impacts(
        load_encoder(job.input["model"], device=job.settings["device"]),
        read_tokens(job.input["tokens"]),
        pd.read_parquet(job.input["trials"]),
    )
    measured.to_parquet(job.output["impacts"], index=False)
