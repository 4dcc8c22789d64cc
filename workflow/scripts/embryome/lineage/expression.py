"""Normalises one stage's counts with Sanity."""

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.lineage.sanity import normalize


def stage_expression(counts: AnnData, *, threads: int = 1) -> AnnData:
    """From one stage's dense counts: the log expression of each gene with a read, and its error."""
    has_reads = counts.X.any(axis=0)
    reads = counts.X[:, has_reads]
    posterior = normalize(reads, threads=threads)
    by_embryo = pd.DataFrame(reads > 0).groupby(counts.obs["embryo"].to_numpy(str)).any()
    return AnnData(
        np.ascontiguousarray(posterior.mean),
        obs=counts.obs,
        var=counts.var[has_reads].assign(
            most_reads=reads.max(axis=0), in_every_embryo=by_embryo.all().to_numpy()
        ),
        layers={"error": np.ascontiguousarray(posterior.error)},
    )
