"""Chooses the penalties of the sparse search, once for all its batches."""

import numpy as np
import pandas as pd

from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.selection import penalty_grid
from embryome.maxent.terms import candidate_terms
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import read_layout, write_tables


def run(job: Job) -> None:
    layout, settings = read_layout(job).layout, job.settings["sparse"]
    penalties = penalty_grid(
        Model.with_terms(layout, candidate_terms(layout)),
        average(np.load(job.input["draws"])),
        count=settings["penalties"],
        most_terms=settings["terms_at_weakest"],
    )
    write_tables(job, penalties=pd.DataFrame({"penalty": penalties}))
