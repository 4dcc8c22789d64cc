"""Counts the cells that hold the user's genes, without waiting for the model."""

from embryome.atlas.perturbation.chosen_genes import cells_with_genes
from embryome.steps.job import Job
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    table = cells_with_genes(
        read_tokens(job.input["tokens"]),
        read_table(job.input["cells"])["stage"],
        stages=job.settings["stages"],
        genes=job.settings["mask"]["genes"],
    )
    write_table(table, job.output["genes"])
