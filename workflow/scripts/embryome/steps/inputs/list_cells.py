"""Writes the cells of a sheet that may have a row for each of their runs."""

from embryome.inputs.reads.runs import sheet_of_cells
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    write_table(sheet_of_cells(job.input["cells"], **job.settings), job.output["cells"])
