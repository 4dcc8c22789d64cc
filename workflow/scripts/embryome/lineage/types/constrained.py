"""Clustering in which each cluster has room for the same number of cells from every embryo."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numba import njit

from embryome.arrays import Bools, Floats, Ints

LLOYD_ROUNDS = 4
SMALLEST_GAIN = 1e-9

compiled = njit(cache=True, nogil=True, error_model="numpy")


@dataclass(frozen=True)
class EmbryoPlaces:
    """Cells that are sorted by embryo, and the room that an embryo has for them."""

    starts: Ints  # where each embryo's cells begin, and where the last one's end
    places: int  # cells in a complete embryo
    copies: int  # cells of an embryo that must share a cluster: 2 for mirror images, else 1

    @classmethod
    def of(cls, embryos: Ints, *, places: int, copies: int) -> Self:
        sizes = np.unique(embryos, return_counts=True)[1]
        if (np.diff(embryos) < 0).any() or sizes.max() > places or places % copies:
            raise ValueError(f"cells must be sorted by embryo, at most {places} from each")
        return cls(np.concatenate([[0], np.cumsum(sizes)]), places, copies)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def embryos(self) -> Ints:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def blastomeres(self) -> int:
        return self.places // self.copies

    def centre(self, values: Floats) -> Floats:
        """Cells x genes, less each embryo's mean."""
        means = np.add.reduceat(values, self.starts[:-1]) / self.sizes[:, None]
        return values - np.repeat(means, self.sizes, axis=0).astype(values.dtype)


@compiled
def _distance(first: Floats, row: int, second: Floats, other: int) -> float:
    total = 0.0
    for gene in range(first.shape[1]):
        total += (first[row, gene] - second[other, gene]) ** 2
    return total


@compiled
def _shift(values: Floats, cell: int, means: Floats, sizes: Ints, cluster: int, by: int) -> None:
    """Adds a cell to a cluster's mean (by 1), or takes it out (by -1)."""
    sizes[cluster] += by
    for gene in range(values.shape[1]):
        step = by * (values[cell, gene] - means[cluster, gene])
        means[cluster, gene] += step / max(sizes[cluster], 1)


@compiled
def _k_means(values: Floats, luck: Floats, centres: Floats, means: Floats, sizes: Ints) -> None:
    """Fills `centres` by k-means++ and a few of Lloyd's rounds."""
    nearest = np.empty(len(values))
    for cluster in range(len(centres)):
        total = 0.0
        for cell in range(len(values)):
            if cluster == 0:
                nearest[cell] = 1.0
            else:
                distance = _distance(values, cell, centres, cluster - 1)
                nearest[cell] = distance if cluster == 1 else min(distance, nearest[cell])
            total += nearest[cell]
        chosen, left = 0, luck[cluster] * total - nearest[0]
        while left > 0 and chosen < len(values) - 1:
            chosen += 1
            left -= nearest[chosen]
        for gene in range(values.shape[1]):
            centres[cluster, gene] = means[cluster, gene] = values[chosen, gene]
    for _ in range(LLOYD_ROUNDS):
        for cell in range(len(values)):
            best, least = 0, np.inf
            for cluster in range(len(centres)):
                distance = _distance(values, cell, centres, cluster)
                if distance < least:
                    best, least = cluster, distance
            _shift(values, cell, means, sizes, best, 1)
        for cluster in range(len(centres)):
            sizes[cluster] = 0
            for gene in range(values.shape[1]):
                centres[cluster, gene] = means[cluster, gene]


@compiled
def _improve(
    values: Floats, starts: Ints, labels: Ints, means: Floats, sizes: Ints, free: Ints, due: Ints
) -> None:
    """Swaps and moves cells within embryos, while the sum of squares falls.

    `free` counts each embryo's empty places in each cluster. Only the clusters that are `due`,
    having changed in this sweep or the last, can offer a gain.
    """
    changed = True
    while changed:
        changed = False
        for embryo in range(len(starts) - 1):
            for cell in range(starts[embryo], starts[embryo + 1]):
                for other in range(cell + 1, starts[embryo + 1]):
                    home, away = labels[cell], labels[other]
                    if home == away or due[home] + due[away] == 0:
                        continue
                    along = length = 0.0
                    for gene in range(values.shape[1]):
                        step = values[other, gene] - values[cell, gene]
                        along += step * (means[home, gene] - means[away, gene])
                        length += step * step
                    product = sizes[home] * sizes[away]
                    gain = 2 * along * product + length * (sizes[home] + sizes[away])
                    if gain > SMALLEST_GAIN * product:
                        for gene in range(values.shape[1]):
                            step = values[other, gene] - values[cell, gene]
                            means[home, gene] += step / sizes[home]
                            means[away, gene] -= step / sizes[away]
                        labels[cell], labels[other] = away, home
                        due[home] = due[away] = 2
                        changed = True
                for away in range(len(sizes)):
                    home = labels[cell]
                    if free[embryo, away] == 0 or home == away or sizes[home] == 1:
                        continue
                    if due[home] + due[away] == 0:
                        continue
                    saved = _distance(values, cell, means, home) * sizes[home] / (sizes[home] - 1)
                    added = _distance(values, cell, means, away) * sizes[away] / (sizes[away] + 1)
                    if saved - added > SMALLEST_GAIN:
                        _shift(values, cell, means, sizes, home, -1)
                        _shift(values, cell, means, sizes, away, 1)
                        free[embryo, home] += 1
                        free[embryo, away] -= 1
                        labels[cell] = away
                        due[home] = due[away] = 2
                        changed = True
        for cluster in range(len(due)):
            due[cluster] = max(due[cluster] - 1, 0)


@compiled
def _cluster(
    values: Floats, starts: Ints, copies: int, luck: Floats, found: Ints, rooms: Ints
) -> None:
    """Fills the labels and the clusters' room for 2, 3, ... clusters, a row for each."""
    count, n_genes = len(luck), values.shape[1]
    centres, means = np.empty((count, n_genes)), np.empty((count, n_genes))
    sizes, room, due = (
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
    )
    free, labels = np.empty((len(starts) - 1, count), np.int64), np.empty(len(values), np.int64)
    for cluster in range(count):
        sizes[cluster], room[cluster], due[cluster] = 0, copies, 1
    _k_means(values, luck, centres, means, sizes)
    # A greedy assignment is enough, because the swaps that follow finish it.
    for embryo in range(len(starts) - 1):
        for cluster in range(count):
            free[embryo, cluster] = copies
        for cell in range(starts[embryo], starts[embryo + 1]):
            best, least = 0, np.inf
            for cluster in range(count):
                distance = _distance(values, cell, centres, cluster)
                if free[embryo, cluster] > 0 and distance < least:
                    best, least = cluster, distance
            labels[cell] = best
            free[embryo, best] -= 1
            _shift(values, cell, means, sizes, best, 1)

    while True:
        _improve(values, starts, labels, means, sizes[:count], free, due)
        if count - 2 < len(found):
            for cell in range(len(values)):
                found[count - 2, cell] = labels[cell]
            for cluster in range(count):
                rooms[count - 2, cluster] = room[cluster]
        if count == 2:
            return
        kept, gone, least = 0, 1, np.inf
        for first in range(count):
            for second in range(first + 1, count):
                weight = sizes[first] * sizes[second] / max(sizes[first] + sizes[second], 1)
                cost = weight * _distance(means, first, means, second)
                if cost < least:
                    kept, gone, least = first, second, cost
        # Ward's merge. The last cluster then takes the number that has come free.
        count -= 1
        for cell in range(len(values)):
            if labels[cell] == gone:
                labels[cell] = kept
                _shift(values, cell, means, sizes, kept, 1)
            elif labels[cell] == count:
                labels[cell] = gone
        room[kept] += room[gone]
        room[gone], sizes[gone], due[kept] = room[count], sizes[count], 1
        for gene in range(n_genes):
            means[gone, gene] = means[count, gene]
        for embryo in range(len(starts) - 1):
            free[embryo, kept] += free[embryo, gone]
            free[embryo, gone] = free[embryo, count]


@dataclass(frozen=True)
class Clusterings:
    """Row k - 2 of each array describes the clustering into k."""

    labels: Ints  # a cluster for each cell, or -1 for a cell that was left out
    rooms: Ints  # each cluster's cells in a complete embryo


def cluster(
    values: Floats,
    layout: EmbryoPlaces,
    *,
    most: int,
    rng: np.random.Generator,
    present: Bools | None = None,
) -> Clusterings:
    """Clusters the `present` cells of cells x genes into 2, 3, ... `most` clusters.

    It starts from one cluster for each blastomere, and merges them a pair at a time.
    """
    if not 2 <= most <= layout.blastomeres:
        raise ValueError(f"{layout.blastomeres} blastomeres cannot form {most} clusters")
    cells = np.arange(len(values)) if present is None else np.flatnonzero(present)
    found, rooms = np.empty((most - 1, len(cells)), np.int64), np.zeros((most - 1, most), np.int64)
    chosen = np.ascontiguousarray(values[cells], dtype=np.float64)
    starts = np.searchsorted(cells, layout.starts)
    _cluster(chosen, starts, layout.copies, rng.random(layout.blastomeres), found, rooms)
    labels = np.full((most - 1, len(values)), -1)
    labels[:, cells] = found
    return Clusterings(labels, rooms)
