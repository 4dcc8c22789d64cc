"""Samples in which every stage has the same depth, and as many embryos and cells."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import MIN_EMBRYOS

TIE_BREAK = 1e-6
SHORT_DRAWS = 0.2  # the share of draws that is dropped, so that the others can hold more cells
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


def fewest_cells(sizes: Sequence[Ints], *, most: int) -> int:
    """How many cells an embryo needs to take part, given the embryos' sizes in each stage.

    Precision grows faster with embryos than with their cells, so this maximises
    embryos x √cells in the poorest stage.
    """
    fewest = min(map(len, sizes))
    quotas = np.min([np.sort(stage)[::-1][:fewest] for stage in sizes], axis=0).clip(max=most)
    merit = np.arange(1, fewest + 1) * np.sqrt(quotas)
    if np.count_nonzero(quotas >= min(MIN_CELLS, most)) >= MIN_EMBRYOS:
        merit[: MIN_EMBRYOS - 1] = 0
    return int(quotas[merit.argmax()])


def embryos_per_draw(stages: Ints) -> int:
    """Half of the poorest stage's, rounded up. Too few for an interval are all taken."""
    fewest = int(np.bincount(stages).min())
    return fewest if fewest < MIN_EMBRYOS else (fewest + 1) // 2


def draw_embryos(stages: Ints, *, draws: int, permuted: bool, rng: np.random.Generator) -> Ints:
    """Draws x stages x embryos, as indices into `stages`.

    They are drawn without replacement, because an embryo taken twice would sharpen a network.
    """
    half = embryos_per_draw(stages)
    chosen = np.empty((draws, stages.max() + 1, half), dtype=np.int64)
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
    chosen = np.empty((draws, stages.max() + 1, embryos_per_draw(stages)), dtype=np.int64)
    for draw in chosen:
        labels = dealt_again(stages, names, rng=rng) if permuted else stages
        preferred = np.argsort(rng.permutation(names.max() + 1)[names])
        for stage, embryos in enumerate(draw):
            embryos[:] = preferred[labels[preferred] == stage][: len(embryos)]
    return chosen


def largest_first(embryos: Ints, sizes: Ints) -> Ints:
    return np.take_along_axis(embryos, np.argsort(-sizes[embryos], kind="stable"), axis=-1)


def matched_sizes(embryos: Ints, sizes: Ints) -> Ints:
    """Draws x embryos: the cells that every stage's largest embryo has, its next, and so on."""
    return sizes[largest_first(embryos, sizes)].min(axis=1)


def even_shares(limits: Ints, total: int) -> Ints:
    """Shares of `total`, as equal as their `limits` allow. Those come largest first."""
    shares = np.zeros_like(limits)
    for left in range(len(limits), 0, -1):
        shares[left - 1] = min(limits[left - 1], (total - shares.sum()) // left)
    return shares


def cells_of_draws(
    embryos: Ints, pools: Sequence[Ints], *, total: int, draws: int, rng: np.random.Generator
) -> Ints:
    """Draws x stages x `total` cells, from the first draws of `embryos` that hold so many.

    The stages of a draw share their cells among their embryos in the same way.
    """
    sizes = np.array([len(pool) for pool in pools])
    embryos = embryos[matched_sizes(embryos, sizes).sum(axis=1) >= total][:draws]
    cells = np.empty((*embryos.shape[:2], total), dtype=np.int64)
    for draw, stages, limits in zip(
        cells, largest_first(embryos, sizes), matched_sizes(embryos, sizes), strict=True
    ):
        shares = even_shares(limits, total)
        for stage, own in zip(draw, stages, strict=True):
            given = zip(own, shares, strict=True)
            stage[:] = np.concatenate([rng.permutation(pools[e])[:share] for e, share in given])
    return cells
