"""What needs no model: hidden molecules by linear regression on a cell's depth or main axes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.model.dealing import Halves, deal, mean_shares, target_shares
from embryome.model.gene_axes import MOST_CELLS, gene_axes, some_cells

COMPONENTS = 50
FEWEST_ROWS = 10_000  # a small atlas is dealt several times, as the model's training deals it
LOWEST_RATIO = 0.2  # to a gene's mean share, since a line can fall below zero
DEPTH_DEGREE = 2
Features = Callable[[csr_matrix], Floats]  # from seen molecules to cells x features


@dataclass(frozen=True)
class Regression:
    features: Features
    origin: Floats
    whitening: Floats  # features x components
    slopes: Floats  # components x genes
    shares: Floats

    @classmethod
    def fit(cls, features: Features, halves: Halves, *, cells: int) -> Self:
        """`halves` may hold each of the cells several times."""
        scores, targets = features(halves.seen), target_shares(halves.hidden)
        origin = scores.mean(axis=0)
        units, sizes, rotation = np.linalg.svd(scores - origin, full_matrices=False)
        is_axis = sizes > 1e-4 * sizes.max(initial=0)
        slopes = (targets.T @ units[:, is_axis]).T
        # James and Stein's shrinkage, by each gene's own noise. Dealing again adds no new cell.
        noise = targets.power(2).sum(axis=0).A1 / cells
        slopes *= np.maximum(0, 1 - noise / np.maximum(np.square(slopes), 1e-30))
        shares = mean_shares(halves.hidden, dealings=len(scores) / cells)
        return cls(features, origin, rotation[is_axis].T / sizes[is_axis], slopes, shares)

    def logits(self, seen: csr_matrix) -> Floats:
        scores = (self.features(seen) - self.origin) @ self.whitening
        return np.log(np.maximum(self.shares + scores @ self.slopes, LOWEST_RATIO * self.shares))


class Baselines(NamedTuple):
    """The logs of counts even out with depth. If frequencies did not, noise could beat them."""

    frequencies: Regression  # in cells of that depth
    low_rank: Regression


def log_depths(counts: csr_matrix) -> Floats:
    return np.log1p(counts.sum(axis=1).A1, dtype=np.float32)


def fit_baselines(counts: csr_matrix, cells: Ints, *, rng: np.random.Generator) -> Baselines:
    axes = gene_axes(counts, cells, rank=COMPONENTS, rng=rng)
    projection = axes.loadings / np.sqrt(axes.totals[:, None])
    sample = some_cells(cells, MOST_CELLS, rng)
    halves = deal(counts[np.resize(sample, max(len(sample), FEWEST_ROWS))], rng)
    known = log_depths(halves.seen)

    def by_depth(seen: csr_matrix) -> Floats:
        depths = log_depths(seen).clip(known.min(), known.max()) - known.mean()
        return np.vander(depths, DEPTH_DEGREE + 1)[:, :-1].astype(np.float32)

    def by_axes(seen: csr_matrix) -> Floats:
        return target_shares(seen) @ projection

    return Baselines(*(Regression.fit(f, halves, cells=len(sample)) for f in (by_depth, by_axes)))
