"""Writes a lineage dataset's raw counts, with each cell's embryo, stage and mother."""

from embryome.inputs.h5ad import write_h5ad
from embryome.inputs.lineage_counts import as_obs, open_lineage
from embryome.steps.job import Job


def run(job: Job) -> None:
    files = {"sheet": job.input.get("cells"), "gene_table": job.input.get("gene_table")}
    counts, cells, _ = open_lineage(job.input["counts"], job.settings, **files)
    for note in counts.notes:
        job.tell(note)
    write_h5ad(job.output["counts"], obs=as_obs(cells), var=counts.genes, counts=counts.blocks())
