"""Checks a sheet of cells and FASTQ files, and splits the files into batches."""

from embryome.inputs.lineage_cells import describe_stages, embryo_table
from embryome.inputs.runs import describe_runs, in_batches, read_runs
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    sheet, columns = job.input["cells"], job.settings["columns"]
    cells, runs = read_runs(sheet, columns)
    embryos = embryo_table(cells, sides=job.settings["sides"], path=sheet)
    for line in describe_stages(embryos, published=job.settings["published"]["embryos"]):
        job.tell(line)
    for line in describe_runs(runs):
        job.tell(line)
    if "mother" not in cells:
        job.tell("The mothers are unknown, so their effect cannot be removed.")
    write_table(
        in_batches(runs, runs_per_job=job.settings["star"]["runs_per_job"]), job.output["runs"]
    )
    # Under the config's column names, like any sheet that a user gives.
    names = {role: name for role, name in columns.items() if name}
    write_table(cells.reset_index(names="cell").rename(columns=names), job.output["cells"])
