"""Tests whether the cells of an embryo vary together."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, between, measure
from embryome.maxent.residuals import Removal, Remove

ACROSS, WITHIN = "across embryos", "within embryos"


@dataclass(frozen=True)
class Deviation:
    """The sum of squared z-scores of the between-cell covariances, in the data and under a null."""

    observed: float
    null: Floats

    @property
    def p(self) -> float:
        return float(1 + (self.null >= self.observed * (1 - 1e-9)).sum()) / (1 + len(self.null))


def deviation(covariances: Floats) -> Deviation:
    """The data come first. They count in the mean and SD, so that all rows are exchangeable."""
    entries = covariances.reshape(len(covariances), -1)
    entries = entries[:, np.isfinite(entries[0])]
    spread = entries.std(axis=0)
    moves = spread > 1e-9 * np.abs(entries).max(initial=0)
    deltas = np.square((entries - entries.mean(axis=0))[:, moves] / spread[moves]).sum(axis=1)
    return Deviation(float(deltas[0]), deltas[1:])


def permutation_within(groups: Ints, rng: np.random.Generator) -> Ints:
    """An order of the cells in which each takes the place of one of its own group."""
    order = np.empty(len(groups), dtype=np.int64)
    order[np.argsort(groups, kind="stable")] = np.lexsort([rng.random(len(groups)), groups])
    return order


def cell_to_cell(values: Floats, cells: Cells, remove: Remove, components: Floats) -> Floats:
    return between(measure(remove(values, cells).residuals @ components.T, cells))


def shuffle_tests(
    values: Floats,
    cells: Cells,
    remove: Remove,
    components: Floats,
    *,
    shuffles: int,
    rng: np.random.Generator,
) -> dict[str, Deviation]:
    """The paper's tests: swap a type's cells between embryos, or swap one embryo's cells.

    Both reject too often, the first with staging time and the second with unequal variances.
    """
    residuals = remove(values, cells).residuals
    known, observed = values - residuals, cell_to_cell(values, cells, remove, components)
    tests = {}
    for name, groups in {ACROSS: cells.types, WITHIN: cells.embryos}.items():
        shuffled = (known + residuals[permutation_within(groups, rng)] for _ in range(shuffles))
        null = [cell_to_cell(data, cells, remove, components) for data in shuffled]
        tests[name] = deviation(np.array([observed, *null]))
    return tests


def embryo_scales(scores: Floats, freedom: Floats, cells: Cells) -> Floats:
    """How noisy each embryo's cells are, against others of their types."""
    distances = np.zeros(len(scores))
    for cell_type in np.unique(cells.types):
        own = cells.types == cell_type
        hat = scores[own] * np.linalg.pinv(scores[own]).T
        distances[own] = hat.sum(axis=1) * freedom[own].sum()
    expected = np.bincount(cells.embryos, freedom)
    scales = np.sqrt(np.maximum(np.bincount(cells.embryos, distances), 0) / expected.clip(1e-9))
    return np.maximum(scales / (scales.mean() or 1), 1e-3)


def independent_cells(
    removal: Removal, cells: Cells, components: Floats, *, rng: np.random.Generator
) -> Iterator[Floats]:
    """Endless Gaussian residuals of cells that do not interact.

    Each type keeps its covariance, and each embryo its level of noise, since an
    embryo that was sequenced less deeply would otherwise pass for a collective one.
    """
    spread, freedom = removal.residuals, np.maximum(1 - removal.leverage, 0)
    scales = embryo_scales(spread @ components.T, freedom, cells)[cells.embryos, None]
    members = [np.flatnonzero(cells.types == cell_type) for cell_type in np.unique(cells.types)]
    roots = [
        np.linalg.qr(spread[own] / scales[own], mode="r") / np.sqrt(max(freedom[own].sum(), 1))
        for own in members
    ]
    noise = np.empty_like(spread)
    while True:
        for own, root in zip(members, roots, strict=True):
            noise[own] = rng.standard_normal((len(own), len(root))) @ root
        yield scales * noise


def null_covariances(
    values: Floats,
    cells: Cells,
    remove: Remove,
    components: Floats,
    *,
    replicates: int,
    rng: np.random.Generator,
) -> Floats:
    """Between cells: first the data's, then those of no-interaction data after the same removal.

    `remove` must take out the type means, which that model does not have.
    """
    removal = remove(values, cells)
    known = values - removal.residuals
    noise = independent_cells(removal, cells, components, rng=rng)
    null = [cell_to_cell(known + next(noise), cells, remove, components) for _ in range(replicates)]
    return np.array([cell_to_cell(values, cells, remove, components), *null])


def spatial_structure(covariances: Floats, cells: Cells) -> Floats:
    """How each pair of types departs from the mean of all pairs of cells, in each dataset.

    A shuffle within embryos leaves that mean as it is.
    """
    first, second = np.triu_indices(cells.n_types)
    pairs = cells.observations[cells.n_types :] * np.where(first == second, 1, 2)
    mean = np.tensordot(pairs / pairs.sum(), np.nan_to_num(covariances), axes=(0, 1))
    return covariances - (mean + mean.swapaxes(1, 2))[:, None] / 2


def calibrated_tests(
    values: Floats,
    cells: Cells,
    remove: Remove,
    components: Floats,
    *,
    replicates: int,
    rng: np.random.Generator,
) -> dict[str, Deviation]:
    """The shuffle tests' deviations, judged against the no-interaction model."""
    covariances = null_covariances(
        values, cells, remove, components, replicates=replicates, rng=rng
    )
    return {
        ACROSS: deviation(covariances),
        WITHIN: deviation(spatial_structure(covariances, cells)),
    }
