"""Normalises one stage's counts with Sanity."""

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.lineage.name_order import name_order
from embryome.lineage.sanity import normalize


def stage_expression(counts: AnnData, *, threads: int = 1) -> AnnData:
    """From one stage's dense counts: the log expression of each gene with a read, and its error."""
    counts = counts[:, counts.X.any(axis=0)]
    reads, order = np.asarray(counts.X), np.ix_(*name_order(counts))
    posterior, (mean, error) = normalize(reads[order], threads=threads), np.empty((2, *reads.shape))
    mean[order], error[order] = posterior.mean, posterior.error
    by_embryo = pd.DataFrame(reads > 0).groupby(counts.obs["embryo"].to_numpy(str)).any()
    var = counts.var.assign(
        most_reads=reads.max(axis=0), in_every_embryo=by_embryo.all().to_numpy()
    )
    return AnnData(mean, obs=counts.obs.copy(), var=var, layers={"error": error})
