"""Keeps each gene's strongest edges."""

import numpy as np

from embryome.atlas.networks.edges import prune
from embryome.steps.job import Job
from embryome.store.plain_tables import write_rows


def run(job: Job) -> None:
    stored, per_gene = np.load(job.input["attention"]), job.settings["attention"]["edges_per_gene"]
    sources, targets, weights = prune(stored["targets"], stored["weights"], per_gene=per_gene)
    rows = zip(stored["genes"][sources], stored["genes"][targets], weights, strict=True)
    write_rows(job.output["edges"], ["source", "target", "weight"], rows)
