"""The uncertainty of the covariances, and data made anew from a fitted model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, average, measure
from embryome.maxent.residuals import remove_types_and_time, restored_scores
from embryome.maxent.shuffles import permutation_within


@dataclass(frozen=True)
class NoisyCells:
    """One class of genes at one stage."""

    mean: Floats  # cells x genes
    error: Floats
    cells: Cells
    components: Floats  # PCs x genes

    @cached_property
    def scores(self) -> Floats:
        """Of zygotic genes: what every model is fitted to."""
        return restored_scores(self.mean, self.cells, self.components)

    @cached_property
    def covariances(self) -> Floats:
        return measure(self.scores, self.cells)


def resample_embryos(cells: Cells, rng: np.random.Generator) -> tuple[Ints, Cells]:
    """A bootstrap: the rows drawn, and their labels. An embryo drawn twice counts as two."""
    picks = rng.integers(cells.n_embryos, size=cells.n_embryos)
    embryos, rows = np.nonzero(picks[:, None] == cells.embryos)
    return rows, Cells(cells.types[rows], embryos, cells.n_types)


def covariance_draw(expression: NoisyCells, *, rng: np.random.Generator) -> Floats:
    """Bootstraps the embryos, samples the posterior, and removes the known variation again."""
    rows, drawn = resample_embryos(expression.cells, rng)
    values = rng.normal(expression.mean[rows], expression.error[rows])
    return measure(restored_scores(values, drawn, expression.components), drawn)


def centred_draws(expression: NoisyCells, count: int, *, rng: np.random.Generator) -> Floats:
    """Draws whose mean is the data's own covariances.

    Left alone it would be far smaller, since the removal takes more from repeated embryos.
    """
    draws = np.array([covariance_draw(expression, rng=own) for own in rng.spawn(count)])
    draws = np.where(np.isnan(draws).all(axis=0), expression.covariances, draws)
    return draws - average(draws) + expression.covariances


def random_places(cells: Cells, place_types: Ints, *, rng: np.random.Generator) -> Ints:
    """For each cell, one of its embryo's places of its type. No two cells share one."""
    places = np.empty(len(cells.types), dtype=np.int64)
    for embryo, cell_type in zip(*cells.counts.nonzero(), strict=True):
        own = (cells.embryos == embryo) & (cells.types == cell_type)
        places[own] = rng.choice(np.flatnonzero(place_types == cell_type), own.sum(), replace=False)
    return places


def resimulate(
    expression: NoisyCells, covariance: Floats, place_types: Ints, *, rng: np.random.Generator
) -> NoisyCells:
    """The same embryos, cells, error bars and known variation, with PCs drawn from a model.

    `covariance` is over places x PCs.
    """
    cells, components = expression.cells, expression.components
    variances, axes = np.linalg.eigh(covariance)
    draws = rng.standard_normal((cells.n_embryos, len(axes))) * np.sqrt(variances.clip(0)) @ axes.T
    embryos = draws.reshape(cells.n_embryos, len(place_types), len(components))
    scores = embryos[cells.embryos, random_places(cells, place_types, rng=rng)]

    residuals = remove_types_and_time(expression.mean, cells).residuals
    outside = residuals - residuals @ components.T @ components
    fresh = scores @ components + outside[permutation_within(cells.types, rng)]
    return replace(expression, mean=expression.mean - residuals + fresh)
