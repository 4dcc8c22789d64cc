"""Finds one stage's cell types, and the genes that differ between them."""

from anndata import read_h5ad

from embryome.lineage.types.differential import differential_genes
from embryome.lineage.types.tree import type_cells
from embryome.lineage.types.typed_cells import TypedCells
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named


def run(job: Job) -> None:
    expression, stage = read_h5ad(job.input["expression"]), int(job.wildcards["stage"])
    options = {key: job.settings[key] for key in ("sides", "copies", "cell_types", "seed")}
    tables = type_cells(expression, stage=stage, **options)
    tests = differential_genes(
        TypedCells.of(expression, tables["cell_types"]),
        tables["genes"].gene,
        stage=stage,
        level=job.settings["gene_classes"]["p_value"],
        seed=job.settings["seed"],
    )
    write_named(tables | {"tests": tests}, job.output)
