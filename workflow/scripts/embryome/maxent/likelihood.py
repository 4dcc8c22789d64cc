"""Fits J by a likelihood that sums over each cell's unknown place.

Covariances between types cannot see which side a cell is from, or its place within its type, so
a fit to them is free to make such modes up. Single embryos can. This is stochastic EM: it deals
the cells to places as the model suggests, and moves the model towards those deals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from scipy import sparse

from embryome.arrays import Floats
from embryome.maxent.arrangements import Arrangement, Embryos
from embryome.maxent.gaussian import Gaussian, Newton, second_moments
from embryome.maxent.residuals import subtract_means, type_means
from embryome.maxent.terms import SIDE_WIDE, Layout, Term

ROUNDS, AVERAGED, DEALS = 24, 8, 4
# The prior is one more embryo, of independent cells. A few embryos alone have no best fit.
PRIOR_EMBRYOS = 1.0
# An embryo's cells may all be noisier than another's, as under a Student's t of so many degrees.
NOISE_DEGREES = 20
LEAST_VARIANCE = 1e-3  # along any direction, as a share of the mean one


def own_covariances(embryos: Embryos) -> Floats:
    """Within a cell of each type, as if it had a few more cells like those of all types."""
    scores, n_pcs = embryos.scores, embryos.scores.shape[1]
    products = (scores[:, :, None] * scores[:, None]).reshape(len(scores), -1)
    own = type_means(products, embryos.cells).reshape(-1, n_pcs, n_pcs)
    counts, pooled = (
        embryos.cells.counts.sum(axis=0)[:, None, None],
        scores.T @ scores / len(scores),
    )
    pooled += LEAST_VARIANCE * np.trace(pooled) / n_pcs * np.eye(n_pcs)
    return (counts * own + n_pcs * pooled) / (counts + n_pcs)


def sorted_by_side(embryos: Embryos) -> Arrangement:
    """Each type's high cells on one side, in the mix of PCs whose spread differs most by embryo.

    A left-right mode widens that spread in just those embryos where it is strong.
    """
    cells = embryos.cells
    spread = subtract_means(embryos.scores, cells.embryos * cells.n_types + cells.types)
    variances, axes = np.linalg.eigh(spread.T @ spread)
    spread = spread @ axes / np.sqrt(variances + LEAST_VARIANCE * variances.mean() + 1e-12)
    parts = [spread[cells.embryos == embryo] for embryo in range(cells.n_embryos)]
    each = np.array([part.T @ part for part in parts])
    each -= each.mean(axis=0)
    levels = spread @ np.linalg.eigh((each @ each).sum(axis=0))[1][:, -1]
    return embryos.deal(np.outer(levels, np.repeat([1, -1], len(embryos.place_types) // 2)))


@dataclass(frozen=True)
class SideBlindFit:
    model: Gaussian
    moments: Floats  # of each half: the mean over the last deals, with the prior
    prior: Floats
    deal: Arrangement

    def improved(self, *, rounds: int, rng: np.random.Generator) -> Self:
        newton, deal = Newton(self.model), self.deal.repeated(1)
        weights, size, history = np.ones(len(deal.values)), deal.values.shape[1], []
        for _ in range(rounds):
            values, shares = [], []
            shuffles = deal.shuffles(newton.model.coupling, weights, sweeps=1, rng=rng)
            for energies in islice(shuffles, DEALS):
                weights[:] = (NOISE_DEGREES + size) / (NOISE_DEGREES + energies)
                values.append(deal.values.copy())
                shares.append(weights / weights.mean() / DEALS)
            sums = second_moments(np.vstack(values), np.hstack(shares), len(self.prior))
            history.append((sums + PRIOR_EMBRYOS * self.prior) / (len(weights) + PRIOR_EMBRYOS))
            newton.step(history[-1])
        moments = np.mean(history[-AVERAGED:], axis=0)
        return type(self)(newton.settle(moments), moments, self.prior, deal)


def fit_side_blind(
    layout: Layout,
    embryos: Embryos,
    terms: Sequence[Term],
    *,
    patterns: sparse.csr_array | None = None,
    rng: np.random.Generator,
) -> SideBlindFit:
    """Side-wide terms start from cells sorted by side, since random deals give them no hold."""
    is_sided = any(term.family == SIDE_WIDE for term in terms)
    deal = sorted_by_side(embryos) if is_sided else embryos.deal_at_random(rng)
    model = Gaussian.independent(layout, own_covariances(embryos), terms)
    model = model if patterns is None else model.with_rows(patterns)
    prior, n_embryos = model.inverses, embryos.cells.n_embryos
    sums = second_moments(deal.values, np.ones(n_embryos), layout.copies)
    moments = (sums + PRIOR_EMBRYOS * prior) / (n_embryos + PRIOR_EMBRYOS)
    start = Newton(model).settle(moments) if is_sided else model
    return SideBlindFit(start, moments, prior, deal).improved(rounds=ROUNDS, rng=rng)
