"""Draws the type-level covariances that the data and its error bars allow."""

import numpy as np

from embryome.errors import InputError
from embryome.maxent.resampling import covariance_draw
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import read_expression


def run(job: Job) -> None:
    expression = read_expression(job.input["zygotic"]).expression
    if not len(expression.components):
        stage = job.wildcards["stage"]
        raise InputError(
            f"stage {stage} has no variation to model: tables/components_stage{stage}.tsv says why."
        )
    streams = job.rng().spawn(job.settings["covariances"]["draws"])
    np.save(job.output["draws"], [covariance_draw(expression, rng=rng) for rng in streams])
