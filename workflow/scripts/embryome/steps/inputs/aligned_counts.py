"""Writes the counts of the cells that mapped well, unless most reads did not map."""

import pandas as pd

from embryome.inputs.h5ad import write_h5ad
from embryome.inputs.reads.mapping import kept_cells, sum_runs
from embryome.steps.job import Job
from embryome.store.alignments import read_batches
from embryome.store.lists import read_list
from embryome.tables import read_table


def run(job: Job) -> None:
    rates, runs = read_table(job.input["rates"]), read_table(job.input["runs"], text=["batch"])
    cells, genes = pd.Index(rates["cell"]), read_list(job.input["genes"])
    mapped = sum_runs(read_batches(job.input.all("batches")), runs, cells, len(genes))
    kept = kept_cells(mapped, rates, **job.settings["star"], table=job.input["rates"])
    obs, var = pd.DataFrame(index=cells[kept]), pd.DataFrame(index=genes)
    write_h5ad(job.output["counts"], obs=obs, var=var, counts=[mapped.counts[kept].astype("int32")])
