"""Similarity within each embryo, pooled across embryos and filtered as in the paper."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.atlas.similarity.cosines import pair_moments
from embryome.replicates import has_embryos

# The fate of a gene, in the order in which the filters are applied.
STATUSES = ("too_few_embryos", "too_few_cells", "too_variable", "kept")


def pool_embryos(per_embryo: pd.DataFrame, *, by: Sequence[str]) -> pd.DataFrame:
    """Pools each embryo's `similarity` and `variance`, weighted by its number of `cells`.

    An embryo with a single cell has no pair, and does not count.
    """
    has_pair = per_embryo["cells"] >= 2
    weight = per_embryo["cells"].where(has_pair, 0)
    # Distances from 1 keep their digits when they are squared.
    distance = (1 - per_embryo["similarity"].astype(float)).where(has_pair, 0)
    terms = per_embryo[list(by)].assign(
        embryos=has_pair.astype(int),
        cells=weight,
        distance=weight * distance,
        squared=weight * distance**2,
        within=weight * per_embryo["variance"].astype(float).where(has_pair, 0),
    )
    sums = terms.groupby(list(by), observed=True, sort=False).sum()
    means = sums[["distance", "squared", "within"]].div(sums["cells"], axis=0)
    between = (means["squared"] - means["distance"] ** 2).clip(lower=0)
    pooled = sums[["embryos", "cells"]].assign(
        similarity=1 - means["distance"],
        pooled_sd=np.sqrt(means["within"] + between),
        between_embryo_sd=np.sqrt(between).where(sums["embryos"] > 1),
    )
    return pooled.reset_index()


def gene_filters(options: Mapping[str, Any], cells: pd.DataFrame) -> dict[str, Any]:
    """`filter_status`'s limits. With no embryos, a time point's cells are a single pool."""
    filters = {key: options[key] for key in ("min_embryos", "more_cells_than", "max_pooled_sd")}
    return filters if has_embryos(cells) else filters | {"min_embryos": 1}


def filter_status(
    pooled: pd.DataFrame, *, min_embryos: int, more_cells_than: float, max_pooled_sd: float
) -> pd.Categorical:
    """For each gene, the first filter that removes it, or `kept`."""
    fails = [
        pooled["embryos"] < min_embryos,
        pooled["cells"] <= more_cells_than * pooled["embryos"],
        pooled["pooled_sd"] >= max_pooled_sd,
    ]
    return pd.Categorical.from_codes(np.select(fails, range(len(fails)), len(fails)), STATUSES)


def summarise_genes(pooled: pd.DataFrame, *, by: Sequence[str], min_genes: int) -> pd.DataFrame:
    """For each group, how many genes met each fate, and the quantiles of those that were kept.

    A group with fewer than `min_genes` kept genes gets no quantiles.
    """
    groups = [pooled[column] for column in by]

    def grouped(values: pd.DataFrame | pd.Series) -> pd.api.typing.DataFrameGroupBy:
        return values.groupby(groups, observed=True, sort=False)

    summary = grouped(pd.get_dummies(pooled["status"], dtype=int)).sum()
    summary.columns = list(STATUSES)
    summary.insert(0, "genes", summary.sum(axis=1))
    reached_last_filter = pooled["status"].isin(STATUSES[-2:])
    summary["median_pooled_sd"] = grouped(pooled["pooled_sd"].where(reached_last_filter)).median()
    kept = grouped(pooled["similarity"].where(pooled["status"] == "kept"))
    for name, share in {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}.items():
        summary[name] = kept.quantile(share).where(summary["kept"] >= min_genes)
    return summary.reset_index()


def cell_similarity(embeddings: Floats, labels: pd.DataFrame) -> pd.DataFrame:
    """The moments of the cosines between the cells that share every label. Blanks are left out."""
    rows = []
    numbered = labels.reset_index(drop=True)
    for key, members in numbered.groupby(list(labels), observed=True, sort=False):
        mean = variance = np.nan
        if len(members) >= 2:
            units = embeddings[members.index].astype(np.float64)
            units /= np.linalg.norm(units, axis=1, keepdims=True)
            (mean,), (variance,) = pair_moments(units[None], np.ones((1, len(units))))
        rows.append((*key, len(members), mean, variance))
    return pd.DataFrame(rows, columns=[*labels, "cells", "similarity", "variance"])
