"""The usual single-cell clustering, which knows nothing of embryos, for comparison."""

import anndata
import numpy as np
import pandas as pd
import scanpy as sc
from sklearn.metrics import adjusted_rand_score

from embryome.arrays import Floats, Ints
from embryome.lineage.name_order import in_name_order
from embryome.lineage.stage_counts import stage_counts
from embryome.streams import stream

VARIABLE_GENES, COMPONENTS, NEIGHBOURS = 2000, 50, 15
FEWEST_CELLS = 4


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


def compare_with_leiden(
    counts: anndata.AnnData, cell_types: pd.DataFrame, *, seed: int
) -> dict[str, pd.DataFrame]:
    """Each typed stage's `clusters`, and their `agreement` with the types and with the embryos."""
    typed, tables, scores = cell_types.set_index("cell"), [], []
    for stage in sorted(set(counts.obs["stage"][typed.index])):
        data = in_name_order(stage_counts(counts, stage))
        cells = typed.loc[list(data.obs_names), ["embryo", "cell_type"]].reset_index()
        labels: Ints = np.zeros(len(cells), int)
        pcs: Floats = np.zeros((len(cells), 2))
        if len(cells) >= FEWEST_CELLS:
            labels, pcs = standard_leiden(data.X, rng=stream(seed, "lineage.leiden"))
        names = [f"L{label + 1}" for label in labels]
        tables.append(cells.assign(stage=stage, cluster=names, pc1=pcs[:, 0], pc2=pcs[:, 1]))
        scores.append(
            {"stage": stage, "clusters": len(set(names))}
            | {f"ari_{key}": adjusted_rand_score(cells[key], names) for key in cells.columns[1:]}
        )
    return {"clusters": pd.concat(tables), "agreement": pd.DataFrame(scores)}
