"""Products with log(1 + count) for some cells and genes, read from the counts where they lie.

A stage's share of an atlas's counts can take gigabytes, so no copy of it is made.
"""

import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.model.sparse_products import over_columns, over_rows


class LogCounts:
    """A product has the precision of the array that it is given."""

    def __init__(self, counts: sparse.csr_matrix) -> None:
        self.counts = counts
        self.logs = np.log1p(np.arange(counts.data.max(initial=0) + 1, dtype=np.float32))

    def dense(self, cells: Ints, genes: Ints) -> Floats:
        return self.counts[cells][:, genes].astype(np.float32).log1p().toarray()

    def over_genes(self, cells: Ints, genes: Ints, weights: Floats) -> Floats:
        """Cells x columns, from genes x columns of weights."""
        spread = np.zeros((self.counts.shape[1], weights.shape[1]), weights.dtype)
        spread[genes] = weights
        return over_columns(self.counts, spread, rows=cells, values=self.logs)

    def over_cells(self, cells: Ints, genes: Ints, weights: Floats, *, power: int = 1) -> Floats:
        """Genes x columns, from cells x columns of weights."""
        logs = self.logs.astype(weights.dtype) ** power
        return over_rows(self.counts, weights, rows=cells, values=logs)[genes]
