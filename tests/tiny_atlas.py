"""One small simulated atlas and a model trained on it, made once for all the tests.

Both are shared, so copy the AnnData before you change it.
"""

import functools

import anndata
import pandas as pd

import embryome as em
from simulated_atlases import counts_of, make_atlas

SETTINGS = {
    "preset": "small",
    "device": "cpu",
    "tokens": {"max_tokens": 48},
    "model": {"width": 32, "feed_forward": 64},
    "training": {"epochs": 4, "mixed_precision": False},
}


@functools.cache
def tiny_atlas():
    """Raw counts. `obs` and `var` hold the planted truth, such as `time`, `embryo` and `domain`."""
    atlas = make_atlas(cells=1200, genes=600)
    obs, var = atlas.cells.set_index("cell"), atlas.genes.set_index("gene")
    var["mt"] = var["role"] == "mitochondrial"
    obs.index, var.index = (pd.Index(part.index, dtype=object) for part in (obs, var))
    return anndata.AnnData(counts_of(atlas), obs=obs, var=var)


@functools.cache
def tiny_model():
    """A `Zebraformer`, with `.tokenize(adata)`, `.encoder()`, `.vocabulary` and `.settings`."""
    return em.train(tiny_atlas(), **SETTINGS)
