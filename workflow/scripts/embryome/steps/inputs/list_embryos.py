"""Writes each embryo's stage and number of cells. The rules read it to know the stages."""

from embryome.inputs.h5ad import read_part
from embryome.inputs.lineage_cells import embryo_table
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    path = job.input["counts"]
    cells = read_part(path, "obs").astype(object).astype({"stage": int})
    write_table(embryo_table(cells, sides=job.settings["sides"], path=path), job.output["embryos"])
