"""How alike the cells are: within each embryo's groups, and as a map in two dimensions."""

from embryome.atlas.similarity.cell_similarity import cell_similarity
from embryome.atlas.similarity.umap import umap
from embryome.steps.job import Job
from embryome.store.embeddings import read_kept_embeddings
from embryome.tables import write_table


def run(job: Job) -> None:
    cells, embeddings = read_kept_embeddings(job.input["embeddings"])
    pooled, per_embryo = cell_similarity(embeddings, cells)
    points = umap(embeddings, cells, **job.settings["umap"], seed=job.settings["seed"])
    write_table(pooled, job.output["pooled"])
    write_table(per_embryo, job.output["per_embryo"])
    write_table(points, job.output["umap"])
