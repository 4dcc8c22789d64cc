"""Takes the cell types from one h5ad, so that the rest of it need not be kept unpacked."""

from embryome.inputs.cell_type_files import read_cell_types
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    column, path = job.settings["columns"]["cell_type"], job.output["types"]
    write_table(read_cell_types(job.input["file"], column=column, scratch=path.parent), path)
