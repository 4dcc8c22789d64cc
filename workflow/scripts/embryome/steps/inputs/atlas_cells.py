"""Writes the table of an atlas's cells."""

from embryome.inputs.atlas_cells import describe_cells
from embryome.inputs.h5ad import read_part
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    cells = describe_cells(
        read_part(job.input["stored"], "obs").index,
        counts=job.input["counts"],
        sheet=job.input.get("cells"),
        cell_types=job.input.all("cell_types"),
        columns=job.settings["columns"],
        stages=job.settings["stages"],
    )
    write_table(cells, job.output["cells"])
