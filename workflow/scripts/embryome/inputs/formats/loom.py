"""Loom files, which hold genes x cells with the annotations of both."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs.matrix import DENSE_BLOCK_VALUES, Matrix, layered_matrix, row_blocks
from embryome.inputs.messages import some
from embryome.inputs.refusals import require_shape_within
from embryome.inputs.sheets import folded

# The attributes that hold the names, by the format's convention and as other programs write them.
CELL_NAMES = ["CellID", "obs_names", "cell_names", "cell", "barcode"]
GENE_NAMES = ["Gene", "var_names", "gene_names", "gene_name", "Accession"]


def is_loom(path: Path) -> bool:
    if not (path.is_file() and h5py.is_hdf5(path)):
        return False
    with h5py.File(path) as file:
        return "matrix" in file and "col_attrs" in file


def open_loom(path: Path) -> Any:
    with h5py.File(path) as file:
        genes, cells = file["matrix"].shape
    require_shape_within(path, cells=cells, genes=genes, is_dense=True)
    import loompy  # takes seconds, and no other format needs it

    return loompy.connect(str(path), mode="r", validate=False)


def annotations(path: Path, attributes: Any, names: Sequence[str]) -> pd.DataFrame:
    columns = {key: values for key, values in attributes.items() if values.ndim == 1}
    keys = [key for name in names for key in columns if folded(key) == folded(name)]
    if not keys:
        raise InputError(
            f"{path} has no attribute {names[0]!r}, but only {some(columns) or 'the counts'}. "
            "Store the names under it."
        )
    return pd.DataFrame(columns, index=pd.Index([*map(str, columns[keys[0]])], dtype=object))


def loom_cells(path: Path) -> pd.DataFrame:
    with open_loom(path) as file:
        return annotations(path, file.ca, CELL_NAMES)


def read_loom(path: Path, *, layer: str) -> Matrix:
    with open_loom(path) as file:
        genes = annotations(path, file.ra, GENE_NAMES)
        cells = annotations(path, file.ca, CELL_NAMES).index
        choices = {name or "X": name for name in file.layers.keys()}  # noqa: SIM118

    def blocks(key: str) -> Iterator[sparse.csr_matrix]:
        size = max(1, DENSE_BLOCK_VALUES // max(len(genes), 1))
        with open_loom(path) as file:
            for start in range(0, file.shape[1], size):
                yield from row_blocks(file.layers[key][:, start : start + size].T)

    return layered_matrix(path, layer, choices, cells, lambda _: genes, blocks)
