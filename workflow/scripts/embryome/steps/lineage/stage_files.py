"""Reads the files that several of a stage's steps share."""

from dataclasses import dataclass
from pathlib import Path

import anndata
import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.errors import InputError
from embryome.lineage.geometry import natural_order
from embryome.tables import read_table


@dataclass(frozen=True)
class TypedCells:
    expression: Floats
    genes: pd.DataFrame
    cells: pd.DataFrame
    labels: Ints  # indices into `types`
    types: list[str]


def stage_counts(counts: anndata.AnnData, stage: int) -> anndata.AnnData:
    """One stage's cells, as dense counts of every gene."""
    is_here = (counts.obs["stage"] == stage).to_numpy()
    if not is_here.any():
        stages = ", ".join(map(str, sorted(set(counts.obs["stage"]))))
        raise InputError(f"no cell is at stage {stage}. The stages are {stages}.")
    return anndata.AnnData(counts.X[is_here].toarray(), obs=counts.obs[is_here], var=counts.var)


def read_typed_cells(expression: Path, cell_types: Path) -> TypedCells:
    data = anndata.read_h5ad(expression)
    cells = read_table(cell_types).set_index("cell").loc[list(data.obs_names)].reset_index()
    types = sorted(set(cells.cell_type), key=natural_order)
    labels = pd.Index(types).get_indexer(cells.cell_type)
    return TypedCells(np.asarray(data.X, np.float64), data.var, cells, labels, types)
