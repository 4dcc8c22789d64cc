"""Writes which cells and genes pass QC, and what each filter removed."""

from embryome.atlas.qc import beside_published, labelled_quality
from embryome.inputs.h5ad import read_part
from embryome.steps.job import Job
from embryome.store.counts import chunks
from embryome.tables import write_table


def run(job: Job) -> None:
    path = job.input["counts"]
    cells, genes = read_part(path, "obs").index, read_part(path, "var")
    quality = labelled_quality(chunks(path), cells, genes, job.settings["qc"], where=str(path))
    write_table(quality.cells, job.output["cells"])
    write_table(quality.genes, job.output["genes"])
    write_table(beside_published(quality.steps, job.settings["published"]), job.output["steps"])
