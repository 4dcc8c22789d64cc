"""Pools the similarity within each embryo across the embryos, as in the paper."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

GROUP = ["level", "name", "time", "time_order"]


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
