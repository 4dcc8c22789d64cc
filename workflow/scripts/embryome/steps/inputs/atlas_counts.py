"""Writes an atlas's raw counts in the one form that every later step reads."""

import pandas as pd

from embryome.inputs.atlas_counts import open_atlas
from embryome.inputs.h5ad import write_h5ad
from embryome.inputs.name_order import rows_in_order, with_genes_in_order
from embryome.names import name_order
from embryome.steps.job import Job


def run(job: Job) -> None:
    counts = open_atlas(job.input["counts"], job.settings, sheet=job.input.get("cells"))
    for note in counts.notes:
        job.tell(note)
    counts, order = with_genes_in_order(counts), name_order(counts.cells)
    obs = pd.DataFrame({"input_row": order}, index=counts.cells[order])
    blocks = rows_in_order(counts.blocks(), order)
    write_h5ad(job.output["counts"], obs=obs, var=counts.genes, counts=blocks)
