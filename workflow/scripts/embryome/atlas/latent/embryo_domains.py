"""An atlas as embryos of a few large "cells": each domain of each embryo is one unit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, indicator
from embryome.maxent.residuals import Removal, subtract_means

USED, SMALL, ALONE, RARE = "used", "too few cells", "alone at its time", "domain in too few embryos"
ELSEWHERE = "embryo used at another time"
# The embryos, less one for each time point, that it takes to test a pair on one PC.
LEAST_FREEDOM = 5


@dataclass(frozen=True)
class Units:
    members: sparse.csr_array  # units x cells of the atlas
    cells: Cells  # a unit's type is its domain
    times: Ints
    domains: list[str]

    @cached_property
    def sizes(self) -> Floats:
        return self.members.sum(axis=1)[:, None]

    @cached_property
    def groups(self) -> Ints:
        """Numbers each time point and domain."""
        return np.unique(self.times * self.cells.n_types + self.cells.types, return_inverse=True)[1]

    def means(self, values: Floats) -> Floats:
        return self.members @ values / self.sizes

    def sampling_variances(self, values: Floats) -> Floats:
        """Of `means`, had a unit's cells been drawn again."""
        centred = values - self.members.T @ self.means(values)
        return self.means(np.square(centred)) / (self.sizes - 1)

    def remove_means(self, values: Floats, cells: Cells) -> Removal:
        """Of each time point and domain."""
        leverage = 1 / np.bincount(self.groups)[self.groups]
        return Removal(subtract_means(values, self.groups), leverage)


def find_units(labels: pd.DataFrame, *, fewest_cells: int) -> tuple[pd.DataFrame, Units]:
    """Every unit with its status, and those that are used, from each cell's labels.

    A replicate counts once: one that spans time points is used where it has the most cells.
    """
    embryo = labels.groupby(["time", "embryo"], observed=True).ngroup().to_numpy()
    domain, domains = pd.factorize(labels["domain"], sort=True)
    embryos = labels[["time", "embryo"]].iloc[np.unique(embryo, return_index=True)[1]].astype(str)
    table = embryos.merge(pd.DataFrame({"domain": [str(name) for name in domains]}), how="cross")
    # Cells with no domain go to one more row, which is then dropped.
    unit = np.where(domain < 0, len(table), embryo * len(domains) + domain)
    table["cells"] = np.bincount(unit, minlength=len(table) + 1)[:-1]

    at_time = table.groupby(["embryo", "time"], sort=False)["cells"].transform("sum")
    fullest = at_time.groupby(table["embryo"]).transform("idxmax")
    is_elsewhere = table["time"] != table["time"].to_numpy()[fullest.to_numpy(int)]
    is_large = (table["cells"] >= fewest_cells) & ~is_elsewhere
    peers = is_large.groupby([table["time"], table["domain"]]).transform("sum")
    freedom = (is_large * (1 - 1 / peers.clip(lower=1))).groupby(table["domain"]).transform("sum")
    faults = [is_elsewhere, ~is_large, peers < 2, freedom.round() < LEAST_FREEDOM]
    table["status"] = np.select(faults, [ELSEWHERE, SMALL, ALONE, RARE], USED)

    used = np.flatnonzero(table["status"] == USED)
    types, names = np.unique(used % max(len(domains), 1), return_inverse=True)[::-1]
    owners = np.unique(used // max(len(domains), 1), return_inverse=True)[1]
    units = Units(
        indicator(unit, len(table) + 1)[used],
        Cells(types, owners, len(names)),
        pd.factorize(table["time"].iloc[used])[0],
        [str(name) for name in domains[names]],
    )
    return table, units
