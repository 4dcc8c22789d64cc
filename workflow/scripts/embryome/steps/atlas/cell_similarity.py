"""How alike the cells of an embryo are, at each time point and in each domain and cell type."""

import pandas as pd

from embryome.atlas.similarity.pooling import cell_similarity, pool_embryos
from embryome.steps.job import Job
from embryome.store.embeddings import read_kept_embeddings
from embryome.tables import write_table

GROUP = ["level", "name", "time", "time_order"]


def run(job: Job) -> None:
    cells, embeddings = read_kept_embeddings(job.input["embeddings"])
    tables = [
        cell_similarity(
            embeddings, cells.assign(level=level, name=cells[level])[[*GROUP, "embryo"]]
        )
        for level in ("time", "domain", "cell_type")
        if level in cells
    ]
    per_embryo = pd.concat(
        table.sort_values(["time_order", "name", "embryo"]) for table in tables if len(table)
    ).reset_index(drop=True)
    write_table(per_embryo, job.output["per_embryo"])
    write_table(pool_embryos(per_embryo, by=GROUP), job.output["pooled"])
