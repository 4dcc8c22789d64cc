"""Deals each cell's molecules at random into a half that is seen and a half that is hidden."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints

TOSSES_AT_ONCE = 2**20


class Halves(NamedTuple):
    seen: csr_matrix
    hidden: csr_matrix


def heads(tosses: Ints, rng: np.random.Generator) -> Ints:
    """Binomial draws with a fair coin. Counting random bits is ten times as fast as NumPy's."""
    drawn = np.empty_like(tosses)
    for start in range(0, len(tosses), TOSSES_AT_ONCE):
        part = np.minimum(tosses[start : start + TOSSES_AT_ONCE], 63)
        bits = rng.integers(2**63, size=len(part), dtype=np.uint64)
        drawn[start : start + len(part)] = np.bitwise_count(bits >> (63 - part).astype(np.uint64))
    many = np.flatnonzero(tosses > 63)
    drawn[many] = rng.binomial(tosses[many], 0.5)
    return drawn


def deal(counts: csr_matrix, rng: np.random.Generator, shares: Floats | None = None) -> Halves:
    """A molecule is seen with its cell's chance in `shares`, or else with one of a half."""

    def holding(values: Ints) -> csr_matrix:
        half = csr_matrix((values, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
        half.eliminate_zeros()
        return half

    whole = counts.data.astype(np.int32, copy=False)
    if shares is None:
        seen = heads(whole, rng)
    else:
        chances = np.repeat(shares, np.diff(counts.indptr))
        seen, many = (rng.random(len(whole)) < chances).astype(np.int32), np.flatnonzero(whole != 1)
        seen[many] = rng.binomial(whole[many], chances[many])
    hidden = whole - seen  # first, because `holding` overwrites its values
    return Halves(holding(seen), holding(hidden))


def target_shares(hidden: csr_matrix) -> csr_matrix:
    """log(1 + count), scaled to sum to 1 in each cell that has any."""
    logs = hidden.astype(np.float32).log1p()
    totals: Floats = logs.sum(axis=1).A1
    logs.data /= np.repeat(totals, np.diff(logs.indptr))
    return logs


def mean_shares(counts: csr_matrix, *, dealings: float = 1) -> Floats:
    """The mean of `target_shares`, with no zero. Each cell takes up `dealings` of the rows."""
    sums = target_shares(counts).sum(axis=0, dtype=np.float64).A1
    sums += 0.5 * dealings * counts.shape[0] / max(counts.nnz, 1)  # half a sighting of each gene
    return sums / sums.sum()
