"""Removes the variation whose source is known, and leaves the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, indicator

MOST_ROUNDS, SETTLED = 200, 1e-10
REMOVED = 2  # embryos' worth of freedom, that goes with the type means and the staging time
PC_WEIGHT = 0.1  # in the staging times behind the scores. Above zero, as PCs may span all genes.


@dataclass(frozen=True)
class Removal:
    residuals: Floats  # cells x genes
    leverage: Floats  # the share of each cell's own noise that went with what was removed


Remove = Callable[[Floats, Cells], Removal]


def subtract_means(values: Floats, groups: Ints) -> Floats:
    sizes = np.maximum(np.bincount(groups), 1)
    return values - (indicator(groups, len(sizes)) @ values / sizes[:, None])[groups]


def type_means(values: Floats, cells: Cells) -> Floats:
    return cells.by_type @ values / np.maximum(cells.counts.sum(axis=0), 1)[:, None]


def time_offsets(times: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Types x embryos: each time from the mean of a type's cells, and its weight in their slope."""
    sizes = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    offsets = times - (counts * times).sum(axis=1, keepdims=True) / sizes
    spread = (counts * offsets**2).sum(axis=1, keepdims=True)
    # A type seen at a single time has no slope, whatever rounding says.
    has_slope = spread > 1e-12 * (times @ times)
    return offsets, np.divide(offsets, spread, out=np.zeros_like(offsets), where=has_slope)


def staging_times(centred: Floats, cells: Cells) -> Floats:
    """The embryos' times that leave the least variance, with one direction for each type.

    Alternating least squares, on embryo x embryo products so that a round costs the same for any
    number of genes. Its start is already the answer when no cell is missing. The times have mean
    0 and SD 1, and later means more expression overall.
    """
    sums, counts = cells.sums(centred).swapaxes(0, 1), cells.counts.T
    products = sums @ sums.swapaxes(1, 2)
    roots = np.sqrt(np.maximum(counts, 1))
    start = np.linalg.eigh((products / roots[:, :, None] / roots[:, None, :]).sum(axis=0))[1]
    times, explained = start[:, -1], 0.0
    for _ in range(MOST_ROUNDS):
        offsets, weights = time_offsets(times, counts)
        along = (products @ weights[:, :, None])[:, :, 0]
        speeds = (weights * along).sum(axis=1)  # the squared length of each type's direction
        before, explained = explained, float((offsets * along).sum())
        if explained - before <= SETTLED * explained:
            break
        stiffness = speeds @ counts
        pull = along.sum(axis=0) + speeds @ (counts * (times - offsets))
        times = np.divide(pull, stiffness, out=times.copy(), where=stiffness > 0)
    times = times - times.mean()
    sign = -1 if times @ sums.sum(axis=(0, 2)) < 0 else 1
    return sign * times / (times.std() or 1)


def remove_types_and_time(values: Floats, cells: Cells) -> Removal:
    """For zygotic genes: each type's mean, and its drift with the embryo's staging time."""
    centred = subtract_means(values, cells.types)
    return remove_drift(centred, cells, staging_times(centred, cells))


def remove_drift(centred: Floats, cells: Cells, times: Floats) -> Removal:
    offsets, weights = time_offsets(times, cells.counts.T)
    offset, weight = offsets[cells.types, cells.embryos], weights[cells.types, cells.embryos]
    directions = cells.by_type @ (weight[:, None] * centred)
    leverage = 1 / cells.counts.sum(axis=0)[cells.types] + offset * weight
    return Removal(centred - offset[:, None] * directions[cells.types], leverage)


def alike_within_pools(values: Floats, cells: Cells, pools: Cells) -> Floats:
    """The types of each pool get one mean and drift, or they would pass for left and right."""
    known = values - remove_types_and_time(values, cells).residuals
    return values - subtract_means(known, pools.embryos * pools.n_types + pools.types)


def restored_scores(values: Floats, cells: Cells, components: Floats) -> Floats:
    """Cells x PCs, less types and time, but with the covariances that they had before.

    The removal takes two of the embryos' degrees of freedom from each type's mean in an embryo,
    and none from the differences within it. That shrinks the covariances between types, and makes
    the cells of one type look opposed. So those means are scaled back up. The times are read
    mostly from outside the PCs, or they would follow an embryo-wide mode and take more of it.
    """
    centred = subtract_means(values, cells.types)
    along = centred @ components.T
    times = staging_times(centred - (1 - PC_WEIGHT) * along @ components, cells)
    removal = remove_drift(along, cells, times)
    scores = removal.residuals
    means = scores - subtract_means(scores, cells.embryos * cells.n_types + cells.types)
    embryos = (cells.counts > 0).sum(axis=0)
    left = np.round(embryos - cells.by_type @ removal.leverage)
    scales = np.sqrt(np.divide(embryos, left, out=np.ones(len(left)), where=left > 0))
    return scores + (scales - 1)[cells.types, None] * means


def remove_embryos(values: Floats, cells: Cells) -> Removal:
    """For maternal genes: each embryo's mean, which takes its mother's with it."""
    leverage = 1 / cells.counts.sum(axis=1)[cells.embryos]
    return Removal(subtract_means(values, cells.embryos), leverage)


def without_common_shift(values: Floats) -> Floats:
    """Counts give only shares, so all genes seem to fall together where others rise."""
    return values - values.mean(axis=1, keepdims=True)


def remove_embryos_and_shift(values: Floats, cells: Cells) -> Removal:
    return remove_embryos(without_common_shift(values), cells)


def remove_embryos_and_types(values: Floats, cells: Cells) -> Removal:
    """A faint difference between types is no collective variation, so a test removes it too."""
    removal = remove_embryos(values, cells)
    kept = (1 - removal.leverage) * (1 - 1 / cells.counts.sum(axis=0)[cells.types])
    return Removal(subtract_means(removal.residuals, cells.types), 1 - kept)
