"""Counts added up over each embryo's cells, and their means over embryos.

A gene's share of the molecules is the same at any depth, as the log of a cell's count is not.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Bools, Floats
from embryome.atlas.estimates import MIN_EMBRYOS

LABELS = ["embryo", "stage", "time", "cell_type"]
FULL_CELLS = 30  # an embryo with fewer cells counts in proportion


def summing(groups: np.ndarray, size: int) -> sparse.csr_matrix:
    """The matrix that adds up the rows of each group. A row of group -1 is left out."""
    (rows,) = np.nonzero(groups >= 0)
    return sparse.csr_matrix((np.ones(len(rows)), (groups[rows], rows)), (size, len(groups)))


@dataclass(frozen=True)
class Pools:
    labels: pd.DataFrame  # with each pool's `cells` and `molecules`
    counts: sparse.csr_matrix  # pools x genes, or x programmes

    @classmethod
    def of_cells(
        cls, blocks: Iterable[sparse.csr_matrix], cells: pd.DataFrame, kept: Bools
    ) -> Self:
        """`blocks` holds the counts of all `cells`, in their order. Pools are in order of time."""
        labels = cells[kept].sort_values("time_order", kind="stable").filter(LABELS)
        groups = labels.groupby(list(labels), sort=False, dropna=False)
        pool = groups.ngroup().reindex(cells.index, fill_value=-1).to_numpy()
        counts, start = sparse.csr_matrix((groups.ngroups, 0)), 0
        for block in blocks:
            sums = summing(pool[start : start + block.shape[0]], groups.ngroups) @ block
            counts, start = counts + sums if start else sums, start + block.shape[0]
        labels = labels.assign(pool=groups.ngroup()).groupby("pool").first()
        return cls(
            labels.assign(cells=np.bincount(pool[kept]), molecules=counts.sum(axis=1).A1), counts
        )

    def by_embryo_and(self, label: str) -> "Pools":
        groups = self.labels.groupby([label, "embryo"], sort=False)
        labels = groups[["cells", "molecules"]].sum().reset_index()
        # An embryo's weight is shared among its cells. Were it capped in each group, small and
        # large groups would mix the embryos differently, and differ for that alone.
        totals = labels["embryo"].map(self.labels.groupby("embryo")["cells"].sum())
        labels["weight"] = labels["cells"] * (FULL_CELLS / totals).clip(upper=1)
        pool = groups.ngroup().fillna(-1).to_numpy(int)
        return Pools(labels, summing(pool, len(labels)) @ self.counts)

    def where(self, chosen: pd.Series) -> "Pools":
        return Pools(self.labels[chosen], self.counts[chosen.to_numpy()])


class EmbryoMean(NamedTuple):
    share: Floats
    without: pd.DataFrame  # by embryo, the share if it is left out
    embryos: float  # the number of equal embryos that would be worth as much
    molecule: float  # the share that one molecule adds

    @property
    def is_replicated(self) -> bool:
        return round(self.embryos) >= MIN_EMBRYOS

    def log_shifts(self, floor: float | Floats) -> pd.DataFrame:
        """Each embryo's part in the jackknife: the squares add up to the variance of the log."""
        shifts = np.log(self.without + floor) - np.log(self.share + floor)
        return shifts * np.sqrt(1 - 1 / self.embryos)

    def log_variance(self, floor: float | Floats) -> Floats:
        """Never less than that of counting molecules, though a few embryos may agree by luck."""
        jackknife = np.square(self.log_shifts(floor).to_numpy()).sum(axis=0)
        return np.maximum(jackknife, self.molecule / (self.share + floor))


def embryo_mean(pools: Pools) -> EmbryoMean:
    """The mean of each column's share of the molecules, over pools from `by_embryo_and`."""
    weights = pools.labels["weight"].to_numpy()
    weights = weights / weights.sum()
    per_molecule = weights / pools.labels["molecules"].to_numpy()
    embryo, names = pd.factorize(pools.labels["embryo"])
    parts = (summing(embryo, len(names)).multiply(per_molecule) @ pools.counts).toarray()
    share, own = parts.sum(axis=0), np.bincount(embryo, weights)
    without = (share - parts).clip(0) / (1 - own[:, None]) if len(names) > 1 else parts
    return EmbryoMean(
        share, pd.DataFrame(without, names), 1 / np.square(own).sum(), weights @ per_molecule
    )
