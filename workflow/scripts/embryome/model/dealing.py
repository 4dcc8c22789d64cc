"""Deals each cell's molecules at random into a half that is seen and a half that is hidden."""

from typing import NamedTuple

import numba
import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints

TOSSES_AT_ONCE = 2**20
FEW_TOSSES = 60  # below which NumPy too draws by walking up the distribution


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


@numba.njit(cache=True, nogil=True)
def toss_again(
    counts: Ints, ends: Ints, chances: Floats, seen: Ints, rng: np.random.Generator
) -> None:
    """`rng.binomial` for each count but 1, with the work on a cell's chance done only once."""
    none = np.ones(FEW_TOSSES)  # the chance that so many tosses all go the likelier way
    for cell in range(len(chances)):
        rarer = min(chances[cell], 1 - chances[cell])
        odds = rarer / (1 - rarer)
        for tosses in range(1, FEW_TOSSES):
            none[tosses] = none[tosses - 1] * (1 - rarer)
        for entry in range(ends[cell], ends[cell + 1]):
            count = np.int64(counts[entry])
            if count == 1:
                continue
            if count >= FEW_TOSSES or count == 0 or rarer == 0:
                seen[entry] = rng.binomial(count, chances[cell])
                continue
            left = rng.random()
            drawn, chance = 0, none[count]
            while left > chance and drawn < count:
                left, drawn = left - chance, drawn + 1
                chance *= odds * (count - drawn + 1) / drawn
            seen[entry] = drawn if chances[cell] <= 0.5 else count - drawn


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
        seen = (rng.random(len(whole)) < chances).astype(np.int32)
        toss_again(whole, counts.indptr, shares, seen, rng)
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
