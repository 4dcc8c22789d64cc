"""Leaves embryos out, a few at a time, for intervals and for tests on embryos not fitted.

A bootstrap would not do for intervals: its repeated embryos add noise to every covariance, which
shifts a share of their squares by more than its own spread.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from embryome.arrays import Bools, Floats, Ints
from embryome.maxent.components import most_components
from embryome.maxent.covariances import Cells
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import Remove

FEWEST_EMBRYOS = 4


def deal_folds(embryos: Ints, count: int, *, rng: np.random.Generator) -> list[Bools]:
    """For each fold, the cells that stay. Every embryo is left out once."""
    n_embryos = int(embryos.max()) + 1
    if n_embryos < FEWEST_EMBRYOS:
        return []
    fold_of = rng.permutation(n_embryos) % count
    return [fold_of[embryos] != fold for fold in range(min(count, n_embryos))]


def some_cells(cells: Cells, chosen: Bools) -> Cells:
    embryos = np.unique(cells.embryos[chosen], return_inverse=True)[1]
    return Cells(cells.types[chosen], embryos, cells.n_types)


def some_expression(expression: NoisyCells, chosen: Bools) -> NoisyCells:
    mean, error = expression.mean[chosen], expression.error[chosen]
    return replace(expression, mean=mean, error=error, cells=some_cells(expression.cells, chosen))


def usable_folds(
    expression: NoisyCells, remove: Remove, count: int, *, rng: np.random.Generator
) -> list[Bools]:
    """No folds at all if any would leave a cell type with no variation to measure."""
    folds = deal_folds(expression.cells.embryos, count, rng=rng)
    for part in (some_expression(expression, kept) for kept in folds):
        if most_components(remove(part.mean, part.cells).leverage, part.cells, 1) < 1:
            return []
    return folds


def standard_error(values: Floats) -> float:
    """Of a statistic of all embryos, from its value with each fold left out."""
    return float(np.std(values) * np.sqrt(len(values) - 1))


def t_quantile(n_folds: int) -> float:
    return float(stdtrit(n_folds - 1, 0.975))


def interval(
    observed: float, values: Floats, *, least: float = -math.inf, most: float = math.inf
) -> tuple[float, float]:
    """The 95% interval, widened to hold every fold: a search can jump to the same place in all."""
    if not len(values):
        return math.nan, math.nan
    reach = t_quantile(len(values)) * standard_error(values)
    ends = np.clip([observed - reach, observed + reach, *values], least, most)
    return float(ends.min()), float(ends.max())
