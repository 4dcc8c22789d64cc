"""Trains the model from another seed."""

from dataclasses import replace

from embryome.steps.atlas import train
from embryome.steps.job import Job


def run(job: Job) -> None:
    train.run(replace(job, settings=job.settings | {"seed": int(job.wildcards["seed"])}))
