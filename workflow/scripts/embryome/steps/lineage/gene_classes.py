"""Classes one stage's genes, and picks those to analyse and to show."""

from anndata import read_h5ad

from embryome.lineage.types.gene_classes import class_tables
from embryome.lineage.types.typed_cells import TypedCells
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.tables import read_table, read_tables


def run(job: Job) -> None:
    typed = TypedCells.of(read_h5ad(job.input["expression"]), read_table(job.input["cell_types"]))
    tests, counts = read_tables(job.input.all("tests")), read_h5ad(job.input["counts"])
    stage = int(job.wildcards["stage"])
    write_named(class_tables(typed, tests, counts, stage=stage, **job.settings), job.output)
