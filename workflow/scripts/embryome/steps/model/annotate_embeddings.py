"""Joins the cell embeddings to what is known of each cell."""

import numpy as np

from embryome.steps.job import Job
from embryome.store.embeddings import write_embeddings
from embryome.tables import read_table


def run(job: Job) -> None:
    cells, stored = read_table(job.input["cells"]), np.load(job.input["embeddings"])
    write_embeddings(job.output["embeddings"], cells, **stored)
