"""Finds a stage's cell types again with each fold of embryos left out, and counts them."""

from anndata import read_h5ad

from embryome.lineage.types.type_counts import type_count_range
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.tables import read_table


def run(job: Job) -> None:
    expression, stage = read_h5ad(job.input["expression"]), int(job.wildcards["stage"])
    observed = read_table(job.input["cell_types"]).cluster.nunique()
    estimates = type_count_range(expression, observed, stage=stage, **job.settings)
    write_named({"estimates": estimates}, job.output, stage=stage)
