"""The uncertainty of the covariances, and data made anew from a fitted model."""

from dataclasses import dataclass, replace

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, measure
from embryome.maxent.residuals import remove_types_and_time, type_means
from embryome.maxent.shuffles import permutation_within


@dataclass(frozen=True)
class NoisyCells:
    """One class of genes at one stage."""

    mean: Floats  # cells x genes
    error: Floats
    cells: Cells
    components: Floats  # PCs x genes


def resample_embryos(cells: Cells, rng: np.random.Generator) -> tuple[Ints, Cells]:
    """A bootstrap: the rows drawn, and their labels. An embryo drawn twice counts as two."""
    picks = rng.integers(cells.n_embryos, size=cells.n_embryos)
    embryos, rows = np.nonzero(picks[:, None] == cells.embryos)
    return rows, Cells(cells.types[rows], embryos, cells.n_types)


def covariance_draw(expression: NoisyCells, *, rng: np.random.Generator) -> Floats:
    """Bootstraps the embryos, samples the posterior, and removes the known variation again."""
    rows, drawn = resample_embryos(expression.cells, rng)
    values = rng.normal(expression.mean[rows], expression.error[rows])
    return measure(remove_types_and_time(values, drawn).residuals @ expression.components.T, drawn)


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

    `covariance` is over places x PCs. It was fitted to posterior draws, so it includes the error
    bars, and they are taken out here because drawing from the new data adds them again.
    """
    cells, components = expression.cells, expression.components
    errors = type_means(np.square(expression.error), cells)
    noise = np.einsum("ig,tg,jg->tij", components, errors, components)[place_types]
    per_place = np.einsum("pq,pij->piqj", np.eye(len(place_types)), noise)
    variances, axes = np.linalg.eigh(covariance - per_place.reshape(covariance.shape))
    draws = rng.standard_normal((cells.n_embryos, len(axes))) * np.sqrt(variances.clip(0)) @ axes.T
    embryos = draws.reshape(cells.n_embryos, len(place_types), len(components))
    scores = embryos[cells.embryos, random_places(cells, place_types, rng=rng)]

    residuals = remove_types_and_time(expression.mean, cells).residuals
    outside = residuals - residuals @ components.T @ components
    fresh = scores @ components + outside[permutation_within(cells.types, rng)]
    return replace(expression, mean=expression.mean - residuals + fresh)
