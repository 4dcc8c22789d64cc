"""Writes `cell_embeddings.h5ad`, and reads the cells of it that passed QC."""

from pathlib import Path

import anndata as ad
import pandas as pd

from embryome.arrays import Bools, Floats
from embryome.names import name_order
from embryome.tables import NAME_COLUMNS

LABELS = ("time", "time_order", "embryo", "domain", "cell_type")


def read_kept_embeddings(path: Path) -> tuple[pd.DataFrame, Floats]:
    """Each cell's name and labels, and its embedding, in the order of the names."""
    data = ad.read_h5ad(path)
    order = name_order(data.obs_names)
    kept = order[data.obs["kept"].to_numpy(bool)[order]]
    cells = data.obs.filter(LABELS).rename_axis("cell").reset_index()
    return cells.iloc[kept].reset_index(drop=True), data.obsm["X_zebraformer"][kept]


def write_embeddings(path: Path, cells: pd.DataFrame, *, embeddings: Floats, kept: Bools) -> None:
    """`cells` is the table of cells, whose names become categories in their own order."""
    # Plain objects, because anndata's older readers cannot open pandas 3's own strings.
    obs = pd.DataFrame(index=pd.Index(cells["cell"], dtype=object, name="cell"))
    for name, values in cells.drop(columns="cell").items():
        if name in NAME_COLUMNS:
            order = cells.get(f"{name}_order", values).sort_values().index
            categories = pd.Index(values[order].dropna().unique(), dtype=object)
            obs[name] = pd.Categorical(values, categories=categories)
        else:
            obs[name] = values.to_numpy()
    obs["kept"] = kept
    ad.AnnData(obs=obs, obsm={"X_zebraformer": embeddings}).write_h5ad(path)
