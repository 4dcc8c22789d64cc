"""Fair comparisons: like cells between stages, and like genes within a cell."""

from collections.abc import Mapping

import numpy as np

from embryome.arrays import Bools, Floats, Ints

LENGTH_BINS = 16


def spread_over_embryos(cells: Ints, embryos: np.ndarray, *, rng: np.random.Generator) -> Ints:
    """A random order in which the embryos take turns, so that any head of it is balanced."""
    cells = rng.permutation(cells)
    turns = np.empty(len(cells), dtype=np.int64)
    for embryo in np.unique(embryos[cells]):
        is_own = embryos[cells] == embryo
        turns[is_own] = np.arange(is_own.sum())
    return cells[np.argsort(turns, kind="stable")]


def matched_cells(
    groups: Mapping[str, Ints],
    lengths: Ints,
    embryos: np.ndarray,
    *,
    size: int,
    rng: np.random.Generator,
) -> dict[str, Ints]:
    """As many cells from each group, up to `size`, with the same spread of lengths.

    One masked token weighs more in a short cell, so unmatched depth would pass for sensitivity.
    """
    bins = (lengths - 1) * LENGTH_BINS // lengths.max()
    available = [np.bincount(bins[cells], minlength=LENGTH_BINS) for cells in groups.values()]
    common = np.min(available, axis=0)
    quotas = rng.multivariate_hypergeometric(common, min(size, common.sum()))

    def draw(cells: Ints) -> Ints:
        order = spread_over_embryos(cells, embryos, rng=rng)
        chosen = [order[bins[order] == index][:quota] for index, quota in enumerate(quotas)]
        return np.sort(np.concatenate(chosen))

    return {name: draw(cells) for name, cells in groups.items()}


def matched_positions(
    masked: Ints, candidates: Ints, feature: Floats | Ints, *, rng: np.random.Generator
) -> Ints:
    """For each masked position, a candidate of its own with the nearest value of `feature`.

    The largest values choose first, since they have the fewest matches. Ties fall at random.
    """
    candidates = rng.permutation(candidates)
    free = feature[candidates].astype(np.float64)
    matches = np.empty_like(masked)
    for slot in np.argsort(-feature[masked], kind="stable"):
        nearest = np.argmin(np.abs(free - feature[masked[slot]]))
        matches[slot], free[nearest] = candidates[nearest], np.inf
    return matches


def nearest_in_rank(masked: Ints, is_allowed: Bools, *, rng: np.random.Generator) -> Ints:
    """As many other positions. Masking any gene moves its neighbours in rank, as these do."""
    others = np.setdiff1d(np.flatnonzero(is_allowed), masked)
    return matched_positions(masked, others, np.arange(len(is_allowed)), rng=rng)
