"""Keeps each gene's strongest edges."""

from embryome.atlas.networks.edges import edge_table
from embryome.steps.job import Job
from embryome.store.networks import read_candidates
from embryome.tables import write_table


def run(job: Job) -> None:
    network = read_candidates(job.input["attention"])
    write_table(edge_table(network, **job.settings["attention"]), job.output["edges"])
