"""Reads the embeddings of the cells that passed QC."""

from pathlib import Path

import anndata as ad
import pandas as pd

from embryome.arrays import Floats

LABELS = ("time", "time_order", "embryo", "domain", "cell_type")


def read_kept_embeddings(path: Path) -> tuple[pd.DataFrame, Floats]:
    """Each cell's name and labels, and its embedding."""
    data = ad.read_h5ad(path)
    kept = data.obs["kept"].to_numpy(bool)
    cells = data.obs.filter(LABELS).rename_axis("cell").reset_index()
    return cells[kept].reset_index(drop=True), data.obsm["X_zebraformer"][kept]
