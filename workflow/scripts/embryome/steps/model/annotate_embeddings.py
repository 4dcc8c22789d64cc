"""Joins the cell embeddings to what is known of each cell, in the order of the input."""

import numpy as np

from embryome.inputs.h5ad import read_part
from embryome.steps.job import Job
from embryome.store.embeddings import write_embeddings
from embryome.tables import read_table


def run(job: Job) -> None:
    cells, stored = read_table(job.input["cells"]), np.load(job.input["embeddings"])
    order = np.argsort(read_part(job.input["counts"], "obs")["input_row"].to_numpy())
    arrays = {name: values[order] for name, values in stored.items()}
    write_embeddings(job.output["embeddings"], cells.iloc[order], **arrays)
