"""Normalises one stage's counts with Sanity."""

from anndata import read_h5ad

from embryome.lineage.expression import stage_expression
from embryome.lineage.stage_counts import stage_counts
from embryome.steps.job import Job


def run(job: Job) -> None:
    counts = stage_counts(read_h5ad(job.input["counts"]), int(job.wildcards["stage"]))
    stage_expression(counts, threads=job.threads).write_h5ad(job.output["expression"])
