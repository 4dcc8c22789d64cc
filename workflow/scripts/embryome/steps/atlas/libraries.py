"""Reads a job's libraries of gene sets."""

from embryome.inputs.gene_sets import read_gene_sets
from embryome.steps.job import Job
from embryome.tables import read_tables

PREFIX = "library_"


def read_libraries(job: Job) -> dict[str, dict[str, list[str]]]:
    """The rule names each library's file `library_<name>`."""
    return {
        key.removeprefix(PREFIX): read_gene_sets(job.input[key])
        for key in job.input
        if key.startswith(PREFIX)
    }


def counted_genes(job: Job) -> list[str]:
    """With these, a set's `Dl` finds no `dl` where a filter has removed `Dl` itself."""
    return read_tables(job.input.all("counted"))["gene"].tolist()
