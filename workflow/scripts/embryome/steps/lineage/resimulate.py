"""Simulates a stage's data from its own sparse model."""

from dataclasses import replace

import numpy as np

from embryome.maxent.model import join_halves
from embryome.maxent.resampling import resimulate
from embryome.steps.job import Job
from embryome.steps.lineage.model_file import read_model
from embryome.steps.lineage.variation_files import read_expression, read_layout, write_expression


def run(job: Job) -> None:
    layout, named = read_layout(job).layout, read_expression(job.input["zygotic"])
    fitted = read_model(job.input["model"], layout)
    covariance = join_halves(fitted.model.inverses(fitted.parameters))
    place_types = np.tile(layout.types, layout.copies)
    expression = resimulate(named.expression, covariance, place_types, rng=job.rng())
    write_expression(replace(named, expression=expression), job.output["zygotic"])
