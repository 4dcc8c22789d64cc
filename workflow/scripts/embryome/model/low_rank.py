"""What needs no model: hidden molecules by regression on a cell's depth or main axes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.model.dealing import Halves, deal, mean_shares, target_shares
from embryome.model.gene_axes import (
    DAMPING,
    MOST_CELLS,
    by_information,
    gene_axes,
    genes_to_predict,
    some_cells,
)

COMPONENTS = 50
FEWEST_ROWS = 10_000  # a small atlas is dealt several times, as the model's training deals it
LOWEST_RATIO = 0.2  # to a gene's mean share, since a line can fall below zero
DEPTH_DEGREE = 2
STEPS, CELLS_PER_STEP, RATE, DECAY = 200, 256, 0.03, 0.1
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
        whitening = rotation[is_axis].T / sizes[is_axis]
        return cls(features, origin, whitening, slopes, shares.astype(np.float32))

    def logits(self, seen: csr_matrix, genes: Ints | slice = slice(None)) -> Floats:
        scores, shares = (self.features(seen) - self.origin) @ self.whitening, self.shares[genes]
        return np.log(np.maximum(shares + scores @ self.slopes[:, genes], LOWEST_RATIO * shares))


@dataclass(frozen=True)
class SoftmaxRegression:
    """It is fitted by the model's own loss. Least squares would be too easy to beat."""

    features: Features
    base: Regression
    slopes: Floats  # genes x features

    @classmethod
    @torch.enable_grad()
    def fit(
        cls,
        features: Features,
        base: Regression,
        halves: Halves,
        ordered: Ints,
        rng: np.random.Generator,
    ) -> Self:
        scores = torch.from_numpy(features(halves.seen))
        slopes = torch.zeros(len(base.shares), scores.shape[1], requires_grad=True)
        optimizer = torch.optim.AdamW([slopes], weight_decay=DECAY, fused=True)
        for step in range(STEPS):
            rows, genes = (
                rng.integers(len(scores), size=CELLS_PER_STEP),
                genes_to_predict(ordered, rng),
            )
            offsets = torch.from_numpy(base.logits(halves.seen[rows], genes).astype(np.float32))
            logits = offsets.addmm(scores[rows], slopes.index_select(0, torch.from_numpy(genes)).T)
            shares = target_shares(halves.hidden[rows][:, genes]).toarray()
            F.cross_entropy(logits, torch.from_numpy(shares)).backward()
            optimizer.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
            optimizer.step()
            optimizer.zero_grad()
        return cls(features, base, slopes.detach().numpy())

    def logits(self, seen: csr_matrix) -> Floats:
        return self.base.logits(seen) + self.features(seen) @ self.slopes.T


class Baselines(NamedTuple):
    """The logs of counts even out with depth. If frequencies did not, noise could beat them."""

    frequencies: Regression  # in cells of that depth
    low_rank: SoftmaxRegression


def log_depths(counts: csr_matrix) -> Floats:
    return np.log1p(counts.sum(axis=1).A1, dtype=np.float32)


def fit_baselines(counts: csr_matrix, cells: Ints, *, rng: np.random.Generator) -> Baselines:
    axes = gene_axes(counts, cells, rank=COMPONENTS, rng=rng)
    projection = axes.loadings / axes.totals[:, None] ** DAMPING
    sample = some_cells(cells, MOST_CELLS, rng)
    halves = deal(counts[np.resize(sample, max(len(sample), FEWEST_ROWS))], rng)
    known = log_depths(halves.seen)

    def by_depth(seen: csr_matrix) -> Floats:
        depths = log_depths(seen).clip(known.min(), known.max()) - known.mean()
        return np.vander(depths, DEPTH_DEGREE + 1)[:, :-1].astype(np.float32)

    raw = target_shares(halves.seen) @ projection
    origin, spread = raw.mean(axis=0), raw.std(axis=0).max(initial=1e-12)

    def by_axes(seen: csr_matrix) -> Floats:
        return ((target_shares(seen) @ projection - origin) / spread).astype(np.float32)

    frequencies = Regression.fit(by_depth, halves, cells=len(sample))
    ordered = by_information(axes.information)
    return Baselines(frequencies, SoftmaxRegression.fit(by_axes, frequencies, halves, ordered, rng))
