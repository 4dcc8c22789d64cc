"""Deals each embryo's cells to their unknown places, as often as a model makes each deal likely."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numba
import numpy as np
from scipy.optimize import linear_sum_assignment

from embryome.arrays import Bools, Floats, Ints
from embryome.maxent.covariances import Cells

MISSING = -1


@numba.njit(cache=True, fastmath=True)
def _sweep(
    values: Floats,
    fields: Floats,
    occupants: Ints,
    allowed: Bools,
    pairs: Ints,
    coupling: Floats,
    roots: Floats,
    weights: Floats,
    sweeps: int,
    rng: np.random.Generator,
) -> None:
    """Gibbs sampling: offers each pair of places a swap, and draws each missing cell anew.

    `fields` is `values @ coupling`, and is kept so. `roots` are those of each place's covariance
    when all other places are given.
    """
    n_pcs, size = roots.shape[1], values.shape[1]
    step, pull = np.empty(n_pcs), np.empty(n_pcs)
    for embryo in range(len(values)):
        x, field, held = values[embryo], fields[embryo], occupants[embryo]
        for _ in range(sweeps):
            for pair in range(len(pairs)):
                p, q = pairs[pair, 0], pairs[pair, 1]
                if held[p] != MISSING and not allowed[held[p], q]:
                    continue
                if held[q] != MISSING and not allowed[held[q], p]:
                    continue
                a, b, rise = p * n_pcs, q * n_pcs, 0.0
                for i in range(n_pcs):
                    step[i] = x[b + i] - x[a + i]
                for i in range(n_pcs):
                    bend = 0.0
                    for j in range(n_pcs):
                        own = coupling[a + i, a + j] + coupling[b + i, b + j]
                        bend += step[j] * (own - 2 * coupling[a + i, b + j])
                    rise += step[i] * (field[a + i] - field[b + i] + bend / 2)
                if rng.random() * (1 + np.exp(min(weights[embryo] * rise, 50.0))) < 1:
                    held[p], held[q] = held[q], held[p]
                    for i in range(n_pcs):
                        x[a + i], x[b + i] = x[b + i], x[a + i]
                        change, one, other = step[i], coupling[a + i], coupling[b + i]
                        for at in range(size):
                            field[at] += change * (one[at] - other[at])
            for p in range(len(held)):
                if held[p] != MISSING:
                    continue
                a = p * n_pcs
                for i in range(n_pcs):
                    pull[i] = rng.standard_normal() / np.sqrt(weights[embryo])
                    for j in range(n_pcs):
                        pull[i] -= roots[p, j, i] * field[a + j]
                for i in range(n_pcs):
                    change = 0.0
                    for j in range(n_pcs):
                        change += roots[p, i, j] * pull[j]
                    x[a + i] += change
                    for at in range(size):
                        field[at] += change * coupling[a + i, at]


def own_blocks(matrix: Floats, n_places: int) -> Floats:
    """Each place's PC x PC block, as a view."""
    n_pcs = len(matrix) // n_places
    return np.einsum("pipj->pij", matrix.reshape(n_places, n_pcs, n_places, n_pcs))


def exchangeable(matrix: Floats, place_types: Ints) -> Floats:
    """The mean of a matrix over places x PCs, over every order of each type's places."""
    n_places, members = len(place_types), np.eye(place_types.max() + 1)[place_types].T
    sizes, own = members.sum(axis=1), own_blocks(matrix, n_places)
    own_sums = np.tensordot(members, own, axes=1)
    pooling = np.kron(members, np.eye(own.shape[1]))
    sums = (pooling @ matrix @ pooling.T).reshape(len(sizes), -1, *own_sums.shape[:2])
    sums[np.arange(len(sizes)), :, np.arange(len(sizes))] -= own_sums
    means = sums / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)[:, None, :, None]
    result = np.ascontiguousarray(means[place_types][:, :, place_types]).reshape(matrix.shape)
    own_blocks(result, n_places)[:] = (own_sums / sizes[:, None, None])[place_types]
    return result


@dataclass(frozen=True)
class Embryos:
    """Cells whose embryo and type are known, and the places that each of them may have."""

    scores: Floats  # cells x PCs, centred
    cells: Cells
    place_types: Ints  # over the whole embryo
    allowed: Bools  # cells x places

    @classmethod
    def by_type(cls, scores: Floats, cells: Cells, place_types: Ints) -> Self:
        return cls(scores, cells, place_types, cells.types[:, None] == place_types)

    def deal(self, costs: Floats) -> "Arrangement":
        """The deal of the least cost, which is cells x places."""
        n_embryos, costs = self.cells.n_embryos, np.where(self.allowed, costs, np.inf)
        occupants = np.full((n_embryos, len(self.place_types)), MISSING)
        for embryo in range(n_embryos):
            own = np.flatnonzero(self.cells.embryos == embryo)
            rows, places = linear_sum_assignment(costs[own])
            occupants[embryo, places] = own[rows]
        values = np.where(occupants[:, :, None] == MISSING, 0.0, self.scores[occupants])
        pairs = np.argwhere(np.triu(self.place_types[:, None] == self.place_types, 1))
        return Arrangement(
            values.reshape(n_embryos, -1), occupants, self.allowed, np.ascontiguousarray(pairs)
        )

    def deal_at_random(self, rng: np.random.Generator) -> "Arrangement":
        return self.deal(rng.random(self.allowed.shape))

    def drawn_from(self, covariance: Floats, *, rng: np.random.Generator) -> Self:
        """New values for the same cells, of which just as much is known."""
        occupants = self.deal_at_random(rng).occupants
        root = np.linalg.cholesky(covariance)
        draws = rng.standard_normal((len(occupants), len(root))) @ root.T
        scores, is_held = np.empty_like(self.scores), occupants != MISSING
        scores[occupants[is_held]] = draws.reshape(*occupants.shape, -1)[is_held]
        return replace(self, scores=scores)


@dataclass(frozen=True)
class Arrangement:
    """One deal of every embryo, which `shuffle` changes in place."""

    values: Floats  # embryos x (places and PCs), with a guess for each missing cell
    occupants: Ints  # embryos x places: the cell, or MISSING
    allowed: Bools
    pairs: Ints  # of places of one type

    def repeated(self, chains: int) -> Self:
        values, occupants = (
            self.values.repeat(chains, axis=0),
            self.occupants.repeat(chains, axis=0),
        )
        return replace(self, values=values, occupants=occupants)

    def shuffle(
        self, coupling: Floats, weights: Floats, *, sweeps: int, rng: np.random.Generator
    ) -> None:
        """Under J = `coupling`, times each embryo's weight."""
        next(self.shuffles(coupling, weights, sweeps=sweeps, rng=rng))

    def shuffles(
        self, coupling: Floats, weights: Floats, *, sweeps: int, rng: np.random.Generator
    ) -> Iterator[Floats]:
        """Endless. Yields each embryo's x'Jx after each shuffle, and then reads `weights` anew."""
        roots = np.linalg.cholesky(np.linalg.inv(own_blocks(coupling, self.occupants.shape[1])))
        fields = self.values @ coupling
        state = self.values, fields, self.occupants, self.allowed, self.pairs
        while True:
            _sweep(*state, coupling, roots, weights, sweeps, rng)
            yield (fields * self.values).sum(axis=1)
