"""Finds patterns over the cell types that vary more between embryos than chance allows.

A mode such as animal against vegetal cells can rest on many contacts, none of which stands out
alone. But the sums over each type show it whole, whichever places the cells have.
"""

import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.maxent.arrangements import Embryos
from embryome.maxent.likelihood import LEAST_VARIANCE
from embryome.maxent.residuals import REMOVED, subtract_means
from embryome.maxent.terms import Layout

TRACY_WIDOM = 2.02  # the 99th percentile of that law, for real matrices


def chance_variance(samples: float, dimensions: int) -> float:
    """What white noise's largest sample variance stays under, 99 times in 100 (Johnstone 2001).

    >>> noise = np.random.default_rng(0).normal(size=(2000, 12, 40))
    >>> largest = np.linalg.svd(noise, compute_uv=False)[:, 0] ** 2 / 12
    >>> bool(0.002 < (largest > chance_variance(12, 40)).mean() < 0.02)
    True
    """
    roots = np.sqrt([samples - 0.5, dimensions - 0.5])
    return float(roots.sum() * (roots.sum() + TRACY_WIDOM * np.cbrt((1 / roots).sum())) / samples)


def spread_by(values: Floats, groups: Ints) -> Floats:
    """Each group's root mean square, over that of all cells."""
    squares = np.square(values).mean(axis=1)
    means = np.bincount(groups, squares) / np.maximum(np.bincount(groups), 1)
    return np.sqrt(np.maximum(means / squares.mean(), LEAST_VARIANCE))


def strong_patterns(embryos: Embryos) -> Floats:
    """Patterns x types x PCs: the weight of each cell in a sum that varies beyond chance.

    Each embryo's mean is left to the embryo-wide terms, and no noisy type or embryo can pass for
    a pattern.
    """
    cells, centred = embryos.cells, subtract_means(embryos.scores, embryos.cells.embryos)
    if cells.n_types < 2 or not centred.any():
        return np.empty((0, cells.n_types, centred.shape[1]))
    variances, axes = np.linalg.eigh(centred.T @ centred / (len(centred) - cells.n_embryos))
    whitening = axes / np.sqrt(variances + LEAST_VARIANCE * variances.mean())
    white = centred @ whitening
    by_type, by_embryo = spread_by(white, cells.types), spread_by(white, cells.embryos)
    scales = np.sqrt(np.maximum(cells.counts, 1)) * np.outer(by_embryo, by_type)
    sums = (cells.sums(white) / scales[:, :, None]).reshape(cells.n_embryos, -1)
    _, lengths, directions = np.linalg.svd(sums, full_matrices=False)
    limit = chance_variance(max(cells.n_embryos - REMOVED, 1), sums.shape[1] - len(axes))
    strong = directions[lengths**2 / cells.n_embryos > limit].reshape(-1, cells.n_types, len(axes))
    weights = strong @ whitening.T / scales.mean(axis=0)[:, None]
    return weights - weights[:, embryos.place_types].mean(axis=1, keepdims=True)


def pattern_design(layout: Layout, patterns: Floats) -> sparse.csr_array:
    """A row for each, whose parameter sets the variance of its sum. Both sides are alike."""
    size = layout.n_cells * layout.n_pcs
    weights = patterns[:, layout.types].reshape(-1, size)
    rows = np.zeros((len(weights), layout.copies, size, size))
    rows[:, 0] = weights[:, :, None] * weights[:, None]
    return sparse.csr_array(rows.reshape(-1, layout.copies * size**2))
