"""Writes an atlas's raw counts in the one form that every later step reads."""

import pandas as pd

from embryome.inputs.atlas_counts import open_atlas
from embryome.inputs.h5ad import write_h5ad
from embryome.steps.job import Job


def run(job: Job) -> None:
    counts = open_atlas(job.input["counts"], job.settings, sheet=job.input.get("cells"))
    for note in counts.notes:
        job.tell(note)
    obs = pd.DataFrame(index=counts.cells)
    write_h5ad(job.output["counts"], obs=obs, var=counts.genes, counts=counts.blocks())
