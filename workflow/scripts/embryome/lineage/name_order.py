"""Cells and genes in the order of their names, so that the order of a file changes no result."""

import numpy as np
from anndata import AnnData

from embryome.arrays import Ints


def name_order(data: AnnData) -> tuple[Ints, Ints]:
    """Of the cells, and of the genes. A table of gene names changes neither."""
    cells = np.argsort(data.obs_names.to_numpy(str))
    ids = data.var.get("gene_id", data.var_names)
    return cells, np.lexsort([data.var_names.to_numpy(str), ids.to_numpy(str)])


def in_name_order(data: AnnData) -> AnnData:
    cells, genes = name_order(data)
    layers = {name: data.layers[name][np.ix_(cells, genes)] for name in data.layers if name}
    values = data.X[np.ix_(cells, genes)]
    return AnnData(values, obs=data.obs.iloc[cells], var=data.var.iloc[genes], layers=layers)
