"""Lays out the cell embeddings, or a random sample of them, in two dimensions."""

import numpy as np

from embryome.atlas.similarity.umap import umap
from embryome.steps.job import Job
from embryome.store.embeddings import read_kept_embeddings
from embryome.tables import write_table


def run(job: Job) -> None:
    options, rng = dict(job.settings["umap"]), job.rng()
    cells, embeddings = read_kept_embeddings(job.input["embeddings"])
    size = min(options.pop("max_cells"), len(cells))
    sample = np.sort(rng.choice(len(cells), size, replace=False))
    print(f"Laying out {size} of {len(cells)} cells")
    x, y = umap(embeddings[sample], **options, rng=rng).round(4).T
    write_table(cells.iloc[sample].assign(umap_1=x, umap_2=y), job.output["umap"])
