"""Checks a sheet of cells and FASTQ files, and splits the files into batches."""

from embryome.inputs.reads.runs import plan_runs
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    runs = plan_runs(
        job.input["cells"],
        columns=job.settings["columns"],
        sides=job.settings["sides"],
        published=job.settings["published"]["embryos"],
        runs_per_job=job.settings["star"]["runs_per_job"],
    )
    write_table(runs, job.output["runs"])
