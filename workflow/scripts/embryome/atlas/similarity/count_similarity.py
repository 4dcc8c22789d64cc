"""How alike the cells of an embryo are in their log counts, which owes nothing to a model."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from embryome.arrays import Bools
from embryome.atlas.similarity.cosines import LEVELS

KEYS = ["level", "name", "time_order", "embryo"]


class CountSimilarity:
    """Sums the unit vectors of each embryo's cells, domains and types, a block at a time."""

    def __init__(self, cells: pd.DataFrame, kept: Bools, *, genes: int) -> None:
        cells = cells.reset_index(drop=True)[kept]
        labels = pd.concat(
            cells.assign(level=level, name=cells[level].astype(object))[KEYS]
            for level in LEVELS
            if level in cells
        ).dropna()
        groups = labels.groupby(KEYS, observed=True)
        self.groups = groups.size().reset_index(name="cells")
        entries = np.ones(len(labels), np.float32), (groups.ngroup(), labels.index)
        self.members = sparse.csc_array(entries, shape=(len(self.groups), len(kept)))
        self.sums = sparse.csr_array((len(self.groups), genes), dtype=np.float32)

    def add(self, counts: sparse.csr_matrix, rows: slice) -> None:
        units = normalize(counts.astype(np.float32).log1p())
        self.sums += self.members[:, rows].tocsr() @ sparse.csr_array(units)

    def table(self) -> pd.DataFrame:
        """The mean cosine over each group's pairs of cells."""
        n, squares = self.groups["cells"], self.sums.astype(float).power(2).sum(axis=1)
        return self.groups.assign(similarity=(squares - n) / (n * (n - 1)).where(n > 1))
