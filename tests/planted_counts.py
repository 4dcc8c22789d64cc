"""Poisson counts with planted cell types and batches, or with neither."""

import anndata
import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix


def planted_counts(cells=400, genes=80, *, types=0.8, batches=0.0, depths=0.3, mean=1.0, seed=0):
    """Four types crossed with two batches. Each effect is the SD of a log fold change."""
    rng, kind, batch = np.random.default_rng(seed), np.arange(cells) % 4, np.arange(cells) // 4 % 2
    logs = rng.normal(size=genes) + rng.normal(0, types, (4, genes))[kind]
    rates = np.exp(logs + rng.normal(0, batches, (2, genes))[batch])
    rates *= mean * rng.lognormal(0, depths, (cells, 1)) / rates.mean(axis=1, keepdims=True)
    obs = pd.DataFrame(
        {"type": kind, "batch": batch}, pd.Index(map(str, range(cells)), dtype=object)
    )
    var = pd.DataFrame(index=pd.Index([f"g{gene}" for gene in range(genes)], dtype=object))
    return anndata.AnnData(csr_matrix(rng.poisson(rates)), obs=obs, var=var)
