"""Writes an atlas's raw counts in the one form that every later step reads."""

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import in_order_of, read_cell_sheet
from embryome.inputs.counts import Counts, open_counts
from embryome.inputs.h5ad import write_h5ad
from embryome.steps.job import Job


def open_atlas(job: Job) -> Counts:
    sheet, cell = job.input.get("cells"), job.settings["columns"]["cell"]
    if sheet is None:
        return open_counts(job.input["counts"], job.settings)
    listed = read_cell_sheet(sheet, cell=cell)
    counts = open_counts(job.input["counts"], job.settings, listed=listed.index)
    if sheet.samefile(job.input["counts"]):
        raise InputError(
            f"{sheet} is both `counts` and `cells`, so the cells' labels would count as genes. "
            "Move those columns to a sheet of their own."
        )
    in_order_of(counts.cells, listed, sheet)  # what the sheet lacks may be no cell at all
    return counts


def run(job: Job) -> None:
    counts = open_atlas(job)
    for note in counts.notes:
        job.tell(note)
    obs = pd.DataFrame(index=counts.cells)
    write_h5ad(job.output["counts"], obs=obs, var=counts.genes, counts=counts.blocks())
