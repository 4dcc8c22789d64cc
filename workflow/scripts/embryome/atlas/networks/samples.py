"""The cells that the controls draw, and the network of one draw."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embryome.arrays import Floats, Ints


@dataclass(frozen=True)
class SampledCounts:
    """Some cells' counts, as the arrays of a sparse matrix whose columns are tokens."""

    cells: Ints  # ascending
    indptr: Ints
    indices: Ints
    data: Ints

    def dense(self, cells: Ints, genes: Ints) -> Floats:
        rows = np.searchsorted(self.cells, cells)
        table = np.empty((len(rows), len(genes)), dtype=np.float32)
        spread = np.zeros(1 + max(genes.max(), self.indices.max()), dtype=np.float32)
        for values, row in zip(table, rows, strict=True):
            stored = slice(*self.indptr[row : row + 2])
            spread[:] = 0
            spread[self.indices[stored]] = self.data[stored]
            values[:] = spread[genes]
        return table


@dataclass(frozen=True)
class ControlSample:
    balanced: Ints  # this and the next are draws x stages x cells
    permuted: Ints
    counts: SampledCounts  # thinned, of every cell that is drawn


class DrawnNetwork(NamedTuple):
    control: str
    draw: int
    stage_order: int
    stage_genes: int
    edges_before_pruning: int
    tokens: Ints
    source: Ints  # this and the next index `tokens`
    target: Ints
    weight: Floats
