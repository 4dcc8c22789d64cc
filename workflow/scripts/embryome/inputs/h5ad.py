"""AnnData files: dense or sparse, with counts in X, a layer or raw, in any layout."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import anndata as ad
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs.matrix import Matrix, row_blocks
from embryome.inputs.messages import suggest
from embryome.inputs.stored import csr_blocks


def open_hdf5(path: Path) -> h5py.File:
    try:
        return h5py.File(path)
    except OSError as error:
        raise InputError(f"{path} is damaged or incomplete: {error}. Copy it again.") from None


def is_h5ad(path: Path) -> bool:
    if not (path.is_file() and h5py.is_hdf5(path)):
        return False
    with open_hdf5(path) as file:
        return "obs" in file and "var" in file


def read_part(path: Path, key: str) -> Any:
    """One element of the file, such as `obs` or `raw/var`, whole."""
    with warnings.catch_warnings(action="ignore"):  # about old layouts and repeated names
        with open_hdf5(path) as file:
            if isinstance(file["obs"], h5py.Group):
                return ad.io.read_elem(file[key])
        # Before anndata 0.7 a table's categories lay elsewhere, so only the whole file makes sense.
        part = ad.read_h5ad(path)
    for name in key.split("/"):
        part = getattr(part, name) if hasattr(part, name) else part[name]
    return part


def layers(path: Path) -> dict[str, str]:
    """Each value that `layer` can take, and the element that it stands for."""
    with open_hdf5(path) as file:
        found = {"X": "X"} if "X" in file else {}
        if "raw/X" in file or "raw.X" in file:
            found["raw"] = "raw/X"
        return found | {name: f"layers/{name}" for name in file.get("layers", [])}


def blocks(path: Path, key: str) -> Iterator[sparse.csr_matrix]:
    with open_hdf5(path) as file:
        element = file.get(key)
        if isinstance(element, h5py.Dataset):
            yield from row_blocks(element)
        elif element is not None and element.attrs.get("encoding-type") == "csr_matrix":
            yield from csr_blocks(element)
        else:  # stored by gene, or in the oldest layout, so that rows cannot be read alone
            yield from row_blocks(sparse.csr_matrix(read_part(path, key)))


def looks_like_counts(path: Path, key: str) -> bool:
    values = next(blocks(path, key)).data
    return bool(len(values) and np.all((values >= 0) & (values == np.round(values))))


def read_h5ad(path: Path, *, layer: str) -> Matrix:
    choices = layers(path)

    def advice() -> str:
        for name, key in choices.items():
            if name != layer and looks_like_counts(path, key):
                return f"Layer {name!r} looks like counts: set `layer: {name}`."
        return "No other layer of the file looks like counts."

    if layer not in choices:
        raise InputError(f"{path} has no layer {layer!r}. {suggest(layer, choices)} {advice()}")
    key = choices[layer]
    genes = read_part(path, "raw/var" if key == "raw/X" else "var")
    cells = read_part(path, "obs").index
    return Matrix(f"{path} ({key})", cells, genes, lambda: blocks(path, key), advice)


def write_h5ad(
    path: Path, *, obs: pd.DataFrame, var: pd.DataFrame, counts: Iterable[sparse.csr_matrix]
) -> None:
    """Appends block by block, so that memory does not grow with the number of cells."""
    obs, var = (table.set_axis(pd.Index(list(table.index), dtype=object)) for table in (obs, var))
    ad.AnnData(obs=obs, var=var).write_h5ad(path)
    options = {"indptr_dtype": np.int64, "chunks": (2**15,)}
    with h5py.File(path, "a") as file:
        empty = sparse.csr_matrix((0, len(var)), dtype=np.int32)
        ad.io.write_elem(file, "X", empty, dataset_kwargs=options)
        stored = ad.io.sparse_dataset(file["X"])
        for block in counts:
            stored.append(block)
