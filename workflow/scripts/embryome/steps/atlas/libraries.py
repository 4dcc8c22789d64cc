"""Reads a job's libraries of gene sets."""

from embryome.inputs.gene_sets import read_gene_sets
from embryome.steps.job import Job

PREFIX = "library_"


def read_libraries(job: Job) -> dict[str, dict[str, list[str]]]:
    """The rule names each library's file `library_<name>`."""
    return {
        key.removeprefix(PREFIX): read_gene_sets(job.input[key])
        for key in job.input
        if key.startswith(PREFIX)
    }
