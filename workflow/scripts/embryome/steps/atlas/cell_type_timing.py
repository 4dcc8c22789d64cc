"""When the cell types of highest and lowest gene similarity appear."""

from embryome.atlas.similarity.cell_type_timing import cell_type_timing
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    units, tests = cell_type_timing(read_table(job.input["summary"]), **job.settings["trends"])
    write_table(units, job.output["units"])
    write_table(tests, job.output["tests"])
