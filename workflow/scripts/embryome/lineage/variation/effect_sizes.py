"""How large the collective variation is. A test that finds none cannot show that it is small."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embryome.arrays import Bools, Floats
from embryome.lineage.variation.jackknife import (
    interval,
    some_expression,
    standard_error,
    t_quantile,
)
from embryome.maxent.components import singular_values
from embryome.maxent.covariances import between, measure
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import Remove
from embryome.maxent.shuffles import ACROSS, WITHIN, null_covariances, spatial_structure

REPLICATES = 100


class Estimate(NamedTuple):
    observed: float
    low: float
    high: float
    chance: float = math.nan  # what the control gives


def first_component_share(
    expression: NoisyCells, remove: Remove, folds: Sequence[Bools], *, threshold: float
) -> Estimate:
    """Of the residual variance. `threshold` is the permutation null's largest singular value."""

    def variances(part: NoisyCells) -> Floats:
        return np.square(singular_values(remove(part.mean, part.cells).residuals))

    whole, *parts = map(variances, [expression, *(some_expression(expression, k) for k in folds)])
    shares = np.array([part[0] / part.sum() for part in parts])
    share = whole[0] / whole.sum()
    return Estimate(share, *interval(share, shares, least=0, most=1), threshold**2 / whole.sum())


def collective_shares(
    expression: NoisyCells, remove: Remove, folds: Sequence[Bools], *, rng: np.random.Generator
) -> dict[str, Estimate]:
    """For each test, the share of the covariances' sum of squares that its signal holds.

    That is the squared distance from the covariances of independent cells, less what noise alone
    gives (`chance`). Its standard error is never taken to be below that of noise.
    """
    cells, components = expression.cells, expression.components
    parts = [expression, *(some_expression(expression, kept) for kept in folds)]
    measured = np.array(
        [measure(remove(p.mean, p.cells).residuals @ components.T, p.cells) for p in parts]
    )
    totals = np.nansum(np.square(measured), axis=(1, 2, 3))
    null = null_covariances(
        expression.mean, cells, remove, components, replicates=REPLICATES, rng=rng
    )[1:]
    stacked, estimates = np.concatenate([between(measured), null]), {}
    for test, covariances in {ACROSS: stacked, WITHIN: spatial_structure(stacked, cells)}.items():
        offsets = covariances - covariances[len(parts) :].mean(axis=0)
        distances = np.nansum(np.square(offsets), axis=(1, 2, 3))
        shares, noise = distances[: len(parts)] / totals, distances[len(parts) :] / totals[0]
        share, reach = max(shares[0] - noise.mean(), 0), math.nan
        if folds:
            reach = t_quantile(len(folds)) * max(standard_error(shares[1:]), noise.std())
        low, high = np.clip([share - reach, share + reach], 0, 1)
        estimates[test] = Estimate(share, low, high, noise.mean())
    return estimates
