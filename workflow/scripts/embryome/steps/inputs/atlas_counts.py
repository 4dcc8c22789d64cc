"""Writes an atlas's raw counts in the one form that every later step reads."""

import pandas as pd

from embryome.inputs.cell_sheet import read_cell_sheet
from embryome.inputs.counts import Counts, open_counts
from embryome.inputs.h5ad import write_h5ad
from embryome.steps.job import Job


def open_atlas(job: Job) -> Counts:
    sheet, cell = job.input.get("cells"), job.settings["columns"]["cell"]
    listed = None if sheet is None else read_cell_sheet(sheet, cell=cell).index
    return open_counts(job.input["counts"], job.settings, listed=listed)


def run(job: Job) -> None:
    counts = open_atlas(job)
    for note in counts.notes:
        job.tell(note)
    obs = pd.DataFrame(index=counts.cells)
    write_h5ad(job.output["counts"], obs=obs, var=counts.genes, counts=counts.blocks())
