"""Covariances between cells that are known only by their type and embryo.

A set of covariances is an array of PC x PC blocks: first one within a cell of each type, then one
between two cells for each pair of types t <= t'. A block that no pair of cells informs is NaN.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints


def indicator(groups: Ints, n_groups: int) -> sparse.csr_array:
    """The matrix that sums rows by group."""
    members = np.arange(len(groups))
    return sparse.csr_array((np.ones(len(groups)), (groups, members)), (n_groups, len(groups)))


@dataclass(frozen=True)
class Cells:
    """The type and the embryo of each measured cell, both numbered from zero."""

    types: Ints
    embryos: Ints
    n_types: int

    @cached_property
    def n_embryos(self) -> int:
        return int(self.embryos.max()) + 1

    @cached_property
    def by_type(self) -> sparse.csr_array:
        return indicator(self.types, self.n_types)

    @cached_property
    def _by_both(self) -> sparse.csr_array:
        return indicator(self.embryos * self.n_types + self.types, self.n_embryos * self.n_types)

    def sums(self, values: Floats) -> Floats:
        """Cells x features, summed to embryos x types x features."""
        return (self._by_both @ values).reshape(self.n_embryos, self.n_types, -1)

    @cached_property
    def counts(self) -> Floats:
        """Embryos x types."""
        return self.sums(np.ones((len(self.types), 1)))[..., 0]

    @cached_property
    def observations(self) -> Floats:
        """How many cells, or ordered pairs of cells, lie behind each block."""
        totals = self.counts.sum(axis=0)
        pairs = self.counts.T @ self.counts - np.diag(totals)
        return np.concatenate([totals, pairs[np.triu_indices(self.n_types)]])


def count_types(covariances: Floats) -> int:
    """Inverts blocks = t + t (t + 1) / 2."""
    return (math.isqrt(9 + 8 * covariances.shape[-3]) - 3) // 2


def within(covariances: Floats) -> Floats:
    return covariances[..., : count_types(covariances), :, :]


def between(covariances: Floats) -> Floats:
    return covariances[..., count_types(covariances) :, :, :]


def block_types(n_types: int) -> tuple[Ints, Ints]:
    """The two types of each block."""
    own, (first, second) = np.arange(n_types), np.triu_indices(n_types)
    return np.concatenate([own, first]), np.concatenate([own, second])


def measure(scores: Floats, cells: Cells) -> Floats:
    """The covariances of centred cells x PCs. A missing cell drops out of its own pairs only."""
    n_types, n_pcs = cells.n_types, scores.shape[1]
    products = (scores[:, :, None] * scores[:, None, :]).reshape(len(scores), -1)
    own = (cells.by_type @ products).reshape(n_types, n_pcs, n_pcs)
    sums = cells.sums(scores).reshape(cells.n_embryos, -1)
    pairs = (sums.T @ sums).reshape(n_types, n_pcs, n_types, n_pcs).transpose(0, 2, 1, 3)
    pairs[np.diag_indices(n_types)] -= own
    totals = np.concatenate([own, pairs[np.triu_indices(n_types)]])
    return totals / np.where(cells.observations > 0, cells.observations, np.nan)[:, None, None]


def average(draws: Floats) -> Floats:
    """The mean over the first axis, of the draws in which each block was seen."""
    seen = np.isfinite(draws).sum(axis=0)
    return np.nansum(draws, axis=0) / np.where(seen > 0, seen, np.nan)


def eta(measured: Floats, predicted: Floats) -> float:
    """The share of the measured covariances' sum of squares that the prediction explains."""
    shared = np.isfinite(measured) & np.isfinite(predicted)
    total = np.square(measured[shared]).sum()
    return float(1 - np.square(measured - predicted)[shared].sum() / total) if total else math.nan
