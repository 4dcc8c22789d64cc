"""Joins the cell embeddings to what is known of each cell."""

import anndata
import numpy as np
import pandas as pd

from embryome.steps.job import Job
from embryome.tables import NAME_COLUMNS, read_table


def run(job: Job) -> None:
    cells, stored = read_table(job.input["cells"]), np.load(job.input["embeddings"])
    # Plain objects, because anndata's older readers cannot open pandas 3's own strings.
    obs = pd.DataFrame(index=pd.Index(cells.pop("cell"), dtype=object, name="cell"))
    for name, values in cells.items():
        if name in NAME_COLUMNS:
            order = cells.get(f"{name}_order", values).sort_values().index
            categories = pd.Index(values[order].dropna().unique(), dtype=object)
            obs[name] = pd.Categorical(values, categories=categories)
        else:
            obs[name] = values.to_numpy()
    obs["kept"] = stored["kept"]
    atlas = anndata.AnnData(obs=obs, obsm={"X_zebraformer": stored["embeddings"]})
    atlas.write_h5ad(job.output["embeddings"])
