"""Pools each gene's similarity across embryos, applies the filters, and counts what they remove."""

from embryome.atlas.similarity.gene_similarity import filters_for, gene_similarity
from embryome.steps.job import Job
from embryome.store.cosines import read_cosines
from embryome.store.tokens import read_vocabulary
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    cells = read_table(job.input["cells"])
    cosines = read_cosines(job.input.all("cosines"), cells)
    filters = filters_for(job.settings["similarity"], read_vocabulary(job.input["tokens"]))
    found = gene_similarity(cosines, cells, **filters)
    for name, table in found._asdict().items():
        write_table(table, job.output[name])
