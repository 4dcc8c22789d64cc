"""The model's simple rival: hidden molecules from a linear regression on a cell's main axes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.model.dealing import deal, mean_shares, target_shares
from embryome.model.gene_axes import MOST_CELLS, gene_axes, some_cells

COMPONENTS = 50
FEWEST_ROWS = 10_000  # a small atlas is dealt several times, as the model's training deals it
LOWEST_RATIO = 0.2  # to a gene's mean share, since a line can fall below zero


@dataclass(frozen=True)
class LowRank:
    projection: Floats  # genes x components
    origin: Floats
    slopes: Floats  # components x genes
    shares: Floats

    @classmethod
    def fit(cls, counts: csr_matrix, cells: Ints, *, rng: np.random.Generator) -> Self:
        axes = gene_axes(counts, cells, rank=COMPONENTS, rng=rng)
        projection = axes.loadings / np.sqrt(axes.totals[:, None])
        sample = some_cells(cells, MOST_CELLS, rng)
        seen, hidden = deal(counts[np.resize(sample, max(len(sample), FEWEST_ROWS))], rng)
        scores, targets = target_shares(seen) @ projection, target_shares(hidden)
        origin = scores.mean(axis=0)
        units, sizes, rotation = np.linalg.svd(scores - origin, full_matrices=False)
        whitening = rotation.T * np.where(sizes > 1e-4 * sizes.max(initial=0), 1 / sizes, 0)
        slopes = (targets.T @ units).T
        # James and Stein's shrinkage, by each gene's own noise. Dealing again adds no new cell.
        noise = targets.power(2).sum(axis=0).A1 / len(sample)
        slopes *= np.maximum(0, 1 - noise / np.maximum(np.square(slopes), 1e-30))
        return cls(projection @ whitening, origin @ whitening, slopes, mean_shares(counts[sample]))

    def logits(self, seen: csr_matrix) -> Floats:
        scores = target_shares(seen) @ self.projection - self.origin
        return np.log(np.maximum(self.shares + scores @ self.slopes, LOWEST_RATIO * self.shares))
