"""How active each programme is at each time point, and in each cell type."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from embryome.atlas.modules.pooled import Pools, embryo_mean

LEVELS = ("time", "cell_type")


def core_genes(genes: pd.DataFrame) -> pd.DataFrame:
    """A programme's genes are those that it holds at two stages, or at the only one that it has."""
    held = genes.groupby(["programme", "gene"])["stage"].transform("size")
    stages = genes.groupby("programme")["stage"].transform("nunique")
    return genes[held >= stages.clip(upper=2)]


def programme_pools(pools: Pools, genes: pd.Index, core: pd.DataFrame) -> Pools:
    """A column for each programme, from 1 on, in which an average molecule counts as one.

    A gene is weighed down by the root of its abundance, so that the commonest do not decide alone.
    """
    core = core.drop_duplicates(["programme", "gene"])
    rows, columns = genes.get_indexer(core["gene"]), core["programme"].to_numpy(int) - 1
    totals = pools.counts.sum(axis=0).A1[rows].clip(1)
    scales = np.bincount(columns, totals) / np.bincount(columns, np.sqrt(totals))
    weights = sparse.csr_matrix(
        (scales[columns] / np.sqrt(totals), (rows, columns)), (len(genes), len(scales))
    )
    return Pools(pools.labels, pools.counts @ weights)


def programme_activity(pools: Pools) -> pd.DataFrame:
    """A programme's share of the molecules, where 1 is its mean over the time points."""
    means, cells = {}, {}
    for level in pools.labels.columns.intersection(list(LEVELS)):
        units = pools.by_embryo_and(level)
        for name, rows in units.labels.groupby(level, sort=False):
            means[level, name] = embryo_mean(units.where(units.labels[level] == name))
            cells[level, name] = rows["cells"]
    usual = np.mean([mean.share for (level, _), mean in means.items() if level == "time"], axis=0)

    tables = []
    for (level, name), mean in means.items():
        low = high = np.full(len(usual), np.nan)
        if mean.is_replicated:
            floor = mean.molecule / 2
            margin = special.stdtrit(mean.embryos - 1, 0.975) * np.sqrt(mean.log_variance(floor))
            low, high = ((mean.share + floor) * np.exp([-margin, margin]) - floor).clip(0)
        group = {"level": level, "name": name, "cells": cells[level, name].sum()}
        values = {"activity": mean.share / usual, "low": low / usual, "high": high / usual}
        programmes = {"programme": np.arange(len(usual)) + 1}
        tables.append(pd.DataFrame(programmes | group | {"embryos": len(mean.without)} | values))
    return pd.concat(tables, ignore_index=True)
