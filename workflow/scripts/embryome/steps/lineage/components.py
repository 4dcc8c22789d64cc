"""Removes the known variation from each class of genes, and finds the components of the rest."""

from anndata import read_h5ad

from embryome.lineage.types.pooling import pools_of
from embryome.lineage.types.typed_cells import TypedCells
from embryome.lineage.variation.components import find_components
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.store.variation import write_expression
from embryome.tables import read_table


def run(job: Job) -> None:
    typed = TypedCells.of(read_h5ad(job.input["expression"]), read_table(job.input["cell_types"]))
    pools = pools_of(read_table(job.input["names"]))
    classes, stage = read_table(job.input["gene_classes"]), int(job.wildcards["stage"])
    found, tables = find_components(typed, classes, pools=pools, stage=stage, **job.settings)
    for gene_class, expression in found.items():
        write_expression(expression, job.output[gene_class])
    write_named(tables, job.output, stage=stage)
