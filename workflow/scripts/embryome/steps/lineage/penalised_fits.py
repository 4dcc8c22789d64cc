"""Fits every candidate term to one batch of the covariance draws, at each penalty."""

import numpy as np

from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.selection import penalty_path
from embryome.maxent.terms import candidate_terms
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import read_layout
from embryome.tables import read_table


def run(job: Job) -> None:
    layout, size = read_layout(job).layout, job.settings["sparse"]["draws_per_batch"]
    model = Model.with_terms(layout, candidate_terms(layout))
    penalties = read_table(job.input["penalties"]).penalty.to_numpy()
    first = size * int(job.wildcards["batch"])
    draws = np.load(job.input["draws"])
    # A type that a bootstrap happened to miss would be free to take any variance at all.
    draws = np.where(np.isnan(draws), average(draws), draws)[first : first + size]
    paths = [list(penalty_path(model, draw, penalties)) for draw in draws]
    np.savez_compressed(
        job.output["fits"],
        values=[[fit.parameters[model.n_within :] for fit in path] for path in paths],
        converged=[[fit.converged for fit in path] for path in paths],
    )
