"""Clusters each stage as scanpy would, and compares that with the cell types."""

from anndata import read_h5ad

from embryome.lineage.types.leiden import compare_with_leiden
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.tables import read_tables


def run(job: Job) -> None:
    counts, cell_types = read_h5ad(job.input["counts"]), read_tables(job.input.all("cell_types"))
    write_named(compare_with_leiden(counts, cell_types, **job.settings), job.output)
