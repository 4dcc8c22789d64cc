"""Products with log(1 + count) for some cells and genes, read from the counts where they lie.

A stage's share of an atlas's counts can take gigabytes, so no copy of it is made.
"""

import numba
import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints


@numba.njit(cache=True, fastmath=True, nogil=True)
def sum_over_genes(
    ends: Ints, genes: Ints, counts: Ints, cells: Ints, logs: Floats, by_gene: Floats, sums: Floats
) -> None:
    for row in range(len(cells)):
        for entry in range(np.uint64(ends[cells[row]]), np.uint64(ends[cells[row] + 1])):
            value, gene = logs[np.uint32(counts[entry])], np.uint32(genes[entry])
            for column in range(sums.shape[1]):
                sums[row, column] += value * by_gene[gene, column]


@numba.njit(cache=True, fastmath=True, nogil=True)
def sum_over_cells(
    ends: Ints, genes: Ints, counts: Ints, cells: Ints, logs: Floats, by_cell: Floats, sums: Floats
) -> None:
    for row in range(len(cells)):
        for entry in range(np.uint64(ends[cells[row]]), np.uint64(ends[cells[row] + 1])):
            value, gene = logs[np.uint32(counts[entry])], np.uint32(genes[entry])
            for column in range(sums.shape[1]):
                sums[gene, column] += value * by_cell[row, column]


class LogCounts:
    """A product has the precision of the array that it is given."""

    def __init__(self, counts: sparse.csr_matrix) -> None:
        self.tokens = counts.shape[1]
        self.arrays = counts.indptr, counts.indices, counts.data
        self.logs = np.log1p(np.arange(counts.data.max(initial=0) + 1, dtype=np.float32))

    def over_genes(self, cells: Ints, genes: Ints, weights: Floats) -> Floats:
        """Cells x columns, from genes x columns of weights."""
        spread = np.zeros((self.tokens, weights.shape[1]), weights.dtype)
        spread[genes], sums = weights, np.zeros((len(cells), weights.shape[1]), weights.dtype)
        sum_over_genes(*self.arrays, cells, self.logs, spread, sums)
        return sums

    def over_cells(self, cells: Ints, genes: Ints, weights: Floats, *, power: int = 1) -> Floats:
        """Genes x columns, from cells x columns of weights."""
        sums = np.zeros((self.tokens, weights.shape[1]), weights.dtype)
        logs = self.logs.astype(weights.dtype) ** power
        sum_over_cells(*self.arrays, cells, logs, np.ascontiguousarray(weights), sums)
        return sums[genes]
