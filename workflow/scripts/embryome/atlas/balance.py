"""Samples in which every stage has the same depth, and as many embryos and cells."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import MIN_EMBRYOS

TIE_BREAK = 1e-6
MIN_CELLS = 20  # an embryo with fewer is not worth its place in an interval


def common_depth(totals: Ints, groups: Ints, *, quantile: float) -> int:
    """The depth that all but a `quantile` of the cells reach, even in the shallowest group."""
    each = [np.quantile(totals[groups == g], quantile, method="lower") for g in np.unique(groups)]
    return int(min(each))


def thin(counts: csr_matrix, depth: int, *, rng: np.random.Generator) -> csr_matrix:
    """Keeps `depth` counts of each cell, drawn without replacement. A shallower cell keeps none."""
    thinned = counts.astype(np.int64)
    for values in np.split(thinned.data, thinned.indptr[1:-1]):
        values[:] = rng.multivariate_hypergeometric(values, depth) if values.sum() >= depth else 0
    thinned.eliminate_zeros()
    return thinned


def medians_at_depth(medians: Floats, depth: int) -> Floats:
    """No gene's median can be under one count. The raised ones keep their order.

    With the medians of deeper cells, a stray count of a rare gene would outrank every real signal.
    """
    return np.maximum(medians, 1 / depth) + TIE_BREAK * medians


def cells_per_embryo(sizes: Sequence[Ints], *, most: int) -> int:
    """How many cells to take from each embryo, given the embryos' sizes in each stage.

    An embryo with fewer is left out. Precision grows faster with embryos than with their cells,
    so this maximises embryos x √cells in the poorest stage.
    """
    fewest = min(map(len, sizes))
    quotas = np.min([np.sort(stage)[::-1][:fewest] for stage in sizes], axis=0).clip(max=most)
    merit = np.arange(1, fewest + 1) * np.sqrt(quotas)
    if np.count_nonzero(quotas >= min(MIN_CELLS, most)) >= MIN_EMBRYOS:
        merit[: MIN_EMBRYOS - 1] = 0
    return int(quotas[merit.argmax()])


def draw_embryos(stages: Ints, *, draws: int, permuted: bool, rng: np.random.Generator) -> Ints:
    """Draws x stages x embryos, as indices into `stages`: half of the poorest stage's embryos.

    They are drawn without replacement, because an embryo taken twice would sharpen a network.
    """
    sizes = np.bincount(stages)
    half = max(1, sizes.min() // 2)
    chosen = np.empty((draws, len(sizes), half), dtype=np.int64)
    for draw in chosen:
        labels = rng.permutation(stages) if permuted else stages
        for stage, embryos in enumerate(draw):
            embryos[:] = rng.choice(np.flatnonzero(labels == stage), half, replace=False)
    return chosen


def dealt_again(stages: Ints, names: Ints, *, rng: np.random.Generator) -> Ints:
    """Permuted stages. A replicate's are dealt together, to one that spans as many."""
    labels, spans = stages.copy(), np.bincount(names)[names]
    for span in np.unique(spans):
        own = np.flatnonzero(spans == span)
        rows = own[np.argsort(names[own], kind="stable")].reshape(-1, span)
        labels[rows] = rng.permuted(rng.permutation(stages[rows]), axis=1)
    return labels


def draw_spanning(
    stages: Ints, names: Ints, *, draws: int, permuted: bool, rng: np.random.Generator
) -> Ints:
    """As `draw_embryos`, where some replicates span stages. `names` numbers each entry's own.

    All stages prefer the same replicates in a draw, so that one comes and goes as a whole.
    """
    sizes = np.bincount(stages)
    chosen = np.empty((draws, len(sizes), max(1, sizes.min() // 2)), dtype=np.int64)
    for draw in chosen:
        labels = dealt_again(stages, names, rng=rng) if permuted else stages
        preferred = np.argsort(rng.permutation(names.max() + 1)[names])
        for stage, embryos in enumerate(draw):
            embryos[:] = preferred[labels[preferred] == stage][: len(embryos)]
    return chosen
