"""Joins the tables of several jobs: each named output is its inputs of that name, in order."""

from embryome.steps.job import Job
from embryome.tables import read_tables, write_table


def run(job: Job) -> None:
    for name in job.output:
        write_table(read_tables(job.input.all(name)), job.output[name])
