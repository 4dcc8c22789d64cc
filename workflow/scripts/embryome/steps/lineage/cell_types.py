"""Finds one stage's cell types, and the genes that differ between them."""

from anndata import read_h5ad

from embryome.lineage.types.differential import differential_genes
from embryome.lineage.types.tree import type_cells
from embryome.lineage.types.typed_cells import TypedCells
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named


def run(job: Job) -> None:
    expression, stage = read_h5ad(job.input["expression"]), int(job.wildcards["stage"])
    tables = type_cells(expression, stage=stage, **job.settings)
    tests = differential_genes(TypedCells.of(expression, tables["cell_types"]), stage=stage)
    write_named(tables | {"tests": tests}, job.output)
