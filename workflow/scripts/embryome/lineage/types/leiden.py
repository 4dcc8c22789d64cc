"""The usual single-cell clustering, which knows nothing of embryos, for comparison."""

import anndata
import numpy as np
import scanpy as sc

from embryome.arrays import Floats, Ints

VARIABLE_GENES, COMPONENTS, NEIGHBOURS = 2000, 50, 15


def standard_leiden(counts: Floats, *, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each cell's cluster and first two PCs, by the steps and settings of scanpy's tutorial."""
    seed = int(rng.integers(2**31))
    data = anndata.AnnData(counts[:, counts.any(axis=0)].astype(np.float32))
    sc.pp.normalize_total(data)
    sc.pp.log1p(data)
    if data.n_vars > VARIABLE_GENES:
        sc.pp.highly_variable_genes(data, n_top_genes=VARIABLE_GENES, subset=True)
    sc.pp.pca(data, n_comps=min(COMPONENTS, min(data.shape) - 1), random_state=seed)
    sc.pp.neighbors(data, n_neighbors=min(NEIGHBOURS, data.n_obs - 1), random_state=seed)
    sc.tl.leiden(data, flavor="igraph", n_iterations=2, random_state=seed)
    return data.obs["leiden"].cat.codes.to_numpy(), data.obsm["X_pca"][:, :2]
