"""The Gaussian model p(x) = N(0, inverse of J), and its distance from measured covariances.

With mirror symmetry J = [[A, B], [B, A]], which splits into the halves A + B (both sides alike)
and A - B (the sides opposed). Without it there is one half, J itself.
"""

import copy
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, average, within
from embryome.maxent.inverse import invert
from embryome.maxent.terms import (
    DIRECTED,
    Layout,
    Term,
    adjacency,
    candidate_terms,
    within_terms,
)

# A within-cell variance is raised to this share of the mean one before it is inverted.
LEAST_VARIANCE = 1e-4


def design_matrix(layout: Layout, terms: Sequence[Term]) -> sparse.csr_array:
    """A row for each term: flattened halves H, such that the term adds H + H' to those of J."""
    n_pcs, size = layout.n_pcs, layout.n_cells * layout.n_pcs
    split = np.array([[1.0, 1.0], [1.0, -1.0]])[: layout.copies, : layout.copies]

    @functools.cache
    def entries(family: str, cells: tuple[int, ...]) -> tuple[Ints, Floats]:
        halves = np.tensordot(split, adjacency(layout, family, cells), axes=1)
        half, first, second = halves.nonzero()
        return (half * size + first * n_pcs) * size + second * n_pcs, halves[half, first, second]

    columns, weights = [], []
    for family, cells, (i, j) in terms:
        corners, values = entries(family, cells)
        columns.append(corners + i * size + j)
        weights.append(values / 2 if i == j and family != DIRECTED else values)
    starts = np.cumsum([0, *map(len, columns)])
    shape = (len(terms), layout.copies * size * size)
    return sparse.csr_array((np.concatenate(weights), np.concatenate(columns), starts), shape)


def readout_matrix(layout: Layout, scales: Floats) -> sparse.csr_array:
    """Takes the flattened inverses of J's halves to the flattened type-level covariances."""
    n_pcs, n_types, size = layout.n_pcs, layout.n_types, layout.n_cells * layout.n_pcs
    half, p, i, q, j = np.indices((layout.copies, *(layout.n_cells, n_pcs) * 2)).reshape(5, -1)
    first, second = layout.types[p], layout.types[q]
    between = np.zeros((n_types, n_types), dtype=np.int64)
    between[np.triu_indices(n_types)] = np.arange(n_types, len(scales))
    parts = [
        (p == q, first, 1.0),
        ((half == 0) & (first <= second), between[first, second], float(layout.copies)),
        (p == q, between[first, first], -1.0),
    ]
    rows, columns, weights = [], [], []
    for chosen, block, weight in parts:
        # Reading both triangles makes the gradient with respect to each inverse symmetric.
        for row, column in ((p * n_pcs + i, q * n_pcs + j), (q * n_pcs + j, p * n_pcs + i)):
            rows.append(((block * n_pcs + i) * n_pcs + j)[chosen])
            columns.append(((half * size + row) * size + column)[chosen])
            weights.append(weight / 2 * scales[block[chosen]])
    where = (np.concatenate(rows), np.concatenate(columns))
    shape = (len(scales) * n_pcs**2, layout.copies * size * size)
    return sparse.csr_array((np.concatenate(weights), where), shape)


def join_halves(halves: Floats) -> Floats:
    """The matrix over the whole embryo: one side's cells, then their mirror images."""
    if len(halves) == 1:
        return halves[0]
    same, across = (halves[0] + halves[1]) / 2, (halves[0] - halves[1]) / 2
    return np.block([[same, across], [across, same]])


@dataclass(frozen=True)
class State:
    """A model's parameters, set against one target."""

    parameters: Floats
    inverses: Floats
    residuals: Floats  # predicted less measured, flat; zero where either is undefined

    @property
    def loss(self) -> float:
        return float(self.residuals @ self.residuals)


class Model:
    """Its parameters are each type's within-cell couplings (upper triangle), then interactions."""

    def __init__(self, layout: Layout, design: sparse.csr_array) -> None:
        self.layout, self.design = layout, design.sorted_indices()
        self.n_within = layout.n_types * layout.n_pcs * (layout.n_pcs + 1) // 2
        self.n_terms = design.shape[0] - self.n_within
        whole = np.tile(layout.types, layout.copies)
        counts = Cells(whole, np.zeros_like(whole), layout.n_types).observations
        self.scales = np.divide(1, counts, out=np.zeros_like(counts), where=counts > 0)
        self._readout = readout_matrix(layout, self.scales)
        self._design_t, self._readout_t = self.design.T, self._readout.T
        self._undefined = np.repeat(np.where(counts > 0, 0.0, np.nan), layout.n_pcs**2)
        self._shape = (layout.copies, *[layout.n_cells * layout.n_pcs] * 2)

    @classmethod
    def with_terms(cls, layout: Layout, terms: Sequence[Term]) -> Self:
        return cls(layout, design_matrix(layout, [*within_terms(layout), *terms]))

    @classmethod
    def with_candidates(cls, layout: Layout) -> Self:
        return cls.with_terms(layout, candidate_terms(layout))

    def tied(self, ties: sparse.csr_array) -> Self:
        """The model whose each interaction is a row of `ties`: a weighted sum of this one's."""
        own, terms = self.design[: self.n_within], self.design[self.n_within :]
        model = copy.copy(self)  # the readout stays, and takes longer to build than a small fit
        model.design = sparse.vstack([own, ties @ terms], format="csr").sorted_indices()
        model.n_terms, model._design_t = ties.shape[0], model.design.T
        return model

    def pack(self, couplings: Floats, values: Floats | Sequence[float]) -> Floats:
        """The parameters, from each type's within-cell matrix and each interaction's value."""
        first, second = np.triu_indices(self.layout.n_pcs)
        return np.concatenate([couplings[:, first, second].ravel(), values])

    def independent(self, target: Floats) -> Floats:
        """The best parameters with no interactions: the inverse within-cell covariances."""
        own = within(target)
        variances, axes = np.linalg.eigh(np.where(np.isnan(own), average(own), own))
        variances = np.maximum(variances, LEAST_VARIANCE * variances.mean())
        return self.pack(axes / variances[:, None, :] @ axes.swapaxes(1, 2), np.zeros(self.n_terms))

    def halves(self, parameters: Floats) -> Floats:
        one_way = (self._design_t @ parameters).reshape(self._shape)
        return one_way + one_way.swapaxes(1, 2)

    def inverses(self, parameters: Floats) -> Floats:
        """Of each half. Raises `LinAlgError` unless J is positive definite."""
        halves = self.halves(parameters)
        if not all(map(invert, halves)):
            raise np.linalg.LinAlgError("J is not positive definite")
        return halves

    def covariances(self, parameters: Floats) -> Floats:
        flat = self._readout @ self.inverses(parameters).ravel() + self._undefined
        return flat.reshape(-1, self.layout.n_pcs, self.layout.n_pcs)

    def evaluate(self, parameters: Floats, target: Floats) -> State:
        inverses = self.inverses(parameters)
        residuals = self._readout @ inverses.ravel() + self._undefined - target.ravel()
        residuals[np.isnan(residuals)] = 0
        return State(parameters, inverses, residuals)

    def gradient(self, state: State) -> Floats:
        """Of the loss, with respect to every parameter."""
        pull = (self._readout_t @ state.residuals).reshape(self._shape)
        pulled, cells = np.empty_like(pull), (self.layout.n_cells, self.layout.n_pcs)
        np.matmul(pull[0], state.inverses[0], out=pulled[0])
        if self.layout.copies == 2:  # only each cell's own block of this half is ever read out
            own = np.einsum("pipj->pij", pull[1].reshape(*cells, *cells))
            np.matmul(own, state.inverses[1].reshape(*cells, -1), out=pulled[1].reshape(*cells, -1))
        return -4 * (self.design @ (state.inverses @ pulled).ravel())
