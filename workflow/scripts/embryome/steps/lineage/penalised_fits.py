"""Fits every candidate term to one batch of the covariance draws, at each penalty."""

import numpy as np

from embryome.lineage.modes.draws import fit_draws
from embryome.maxent.model import Model
from embryome.steps.job import Job
from embryome.store.penalised_fits import write_fits
from embryome.store.variation import read_layout
from embryome.tables import read_table


def run(job: Job) -> None:
    model = Model.with_candidates(read_layout(job.input, copies=job.settings["copies"]).layout)
    draws, penalties = np.load(job.input["draws"]), read_table(job.input["penalties"]).penalty
    size, number = job.settings["sparse"]["draws_per_batch"], int(job.wildcards["batch"])
    batch = slice(size * number, size * (number + 1))
    write_fits(fit_draws(model, draws, penalties.to_numpy(), batch=batch), job.output["fits"])
