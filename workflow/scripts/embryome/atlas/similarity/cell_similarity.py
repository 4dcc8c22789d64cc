"""How alike the cells of an embryo are, at each time point and in each domain and cell type."""

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.atlas.similarity.cosines import LEVELS, pair_moments
from embryome.atlas.similarity.pooling import GROUP, pool_embryos


def cell_cosines(embeddings: Floats, labels: pd.DataFrame) -> pd.DataFrame:
    """The moments of the cosines between the cells that share every label. Blanks are left out."""
    rows = []
    numbered = labels.reset_index(drop=True)
    for key, members in numbered.groupby(list(labels), observed=True, sort=False):
        mean = variance = np.nan
        if len(members) >= 2:
            units = embeddings[members.index].astype(np.float64)
            units /= np.linalg.norm(units, axis=1, keepdims=True)
            (mean,), (variance,) = pair_moments(units[None], np.ones((1, len(units))))
        rows.append((*key, len(members), mean, variance))
    return pd.DataFrame(rows, columns=[*labels, "cells", "similarity", "variance"])


def cell_similarity(embeddings: Floats, cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each group's similarity pooled across embryos, and within each embryo."""
    tables = [
        cell_cosines(embeddings, cells.assign(level=level, name=cells[level])[[*GROUP, "embryo"]])
        for level in LEVELS
        if level in cells
    ]
    per_embryo = pd.concat(
        table.sort_values(["time_order", "name", "embryo"]) for table in tables if len(table)
    ).reset_index(drop=True)
    return pool_embryos(per_embryo, by=GROUP), per_embryo
