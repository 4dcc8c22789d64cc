"""Pools each gene's similarity across embryos, applies the filters, and counts what they remove."""

from embryome.atlas.similarity.gene_similarity import gene_similarity
from embryome.steps.job import Job
from embryome.store.cosines import read_cosines
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    cells = read_table(job.input["cells"])
    cosines = read_cosines(job.input.all("cosines"), cells)
    found = gene_similarity(cosines, cells, **job.settings["similarity"])
    for name, table in found._asdict().items():
        write_table(table, job.output[name])
