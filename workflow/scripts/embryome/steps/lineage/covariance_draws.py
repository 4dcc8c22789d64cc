"""Draws the covariances that the data allows, and chooses the sparse search's penalties."""

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.draws import covariance_draws, search_penalties
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.store.variation import read_expression, read_layout


def run(job: Job) -> None:
    stage = int(job.wildcards["stage"])
    count, seed = job.settings["covariances"]["draws"], job.settings["seed"]
    expression = read_expression(job.input["zygotic"]).expression
    draws = covariance_draws(expression, stage=stage, draws=count, seed=seed)
    np.save(job.output["draws"], draws)
    penalties: Floats = np.empty(0)
    if job.input.get("placement"):  # only cells with positions get a sparse search
        layout = read_layout(job.input, copies=job.settings["copies"]).layout
        penalties = search_penalties(layout, draws, sparse=job.settings["sparse"])
    write_named({"penalties": pd.DataFrame({"penalty": penalties})}, job.output, stage=stage)
