"""Three ways from raw counts to cell embeddings, each on one thread and told no label or batch."""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

import scanpy as sc
import torch
from anndata import AnnData
from threadpoolctl import threadpool_limits

import embryome as em
from embryome.arrays import Floats

HAS_SCVI = find_spec("scvi") is not None
VARIABLE_GENES, COMPONENTS = 2000, 50


class Embedded(NamedTuple):
    cells: Floats
    cpu_seconds: float
    seconds: float


def timed(embed: Callable[..., Floats], adata: AnnData, **settings: Any) -> Embedded:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        cpu, clock = time.process_time(), time.perf_counter()
        cells = embed(adata, **settings)
        return Embedded(cells, time.process_time() - cpu, time.perf_counter() - clock)


def by_zebraformer(adata: AnnData, *, seed: int, preset: str = "standard") -> Floats:
    return em.train(adata, preset=preset, seed=seed, device="cpu").embed(adata)


def by_pca(adata: AnnData, *, seed: int) -> Floats:
    """Of all genes' log counts, with each cell scaled to the median depth."""
    logs = AnnData(adata.X.astype("float32"))
    sc.pp.normalize_total(logs)
    sc.pp.log1p(logs)
    return sc.pp.pca(logs.X, n_comps=COMPONENTS, random_state=seed)


def by_scvi(adata: AnnData, *, seed: int) -> Floats:
    """With its defaults, on the variable genes of its tutorials, which makes it faster."""
    import scvi

    scvi.settings.seed = seed
    chosen = AnnData(adata.X.astype("float32"))
    sc.pp.highly_variable_genes(chosen, n_top_genes=VARIABLE_GENES, flavor="seurat_v3", subset=True)
    scvi.model.SCVI.setup_anndata(chosen)
    model = scvi.model.SCVI(chosen)
    model.train(accelerator="cpu", enable_progress_bar=False)
    return model.get_latent_representation()
