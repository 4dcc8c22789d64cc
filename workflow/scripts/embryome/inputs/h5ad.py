"""AnnData as h5ad or zarr: dense or sparse, with counts in X, a layer or raw, in any layout."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import zarr
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs.formats.loom import is_loom, loom_cells, read_loom
from embryome.inputs.matrix import Matrix, layered_matrix, row_blocks, stored_blocks
from embryome.inputs.refusals import (
    damage_reported,
    require_open_format,
    require_shape_within,
    require_within,
)
from embryome.store.h5ad import write_in_blocks


def is_zarr(path: Path) -> bool:
    return path.is_dir() and any((path / name).exists() for name in ("zarr.json", ".zgroup"))


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The file's top group. Both containers hold the same layout."""
    with (
        damage_reported(path),
        nullcontext(zarr.open_group(path, mode="r")) if is_zarr(path) else h5py.File(path) as file,
    ):
        yield file


def is_h5ad(path: Path) -> bool:
    """Whether the counts come with their annotations, as in an h5ad. Zarr and loom do too."""
    require_open_format(path)
    if not (is_zarr(path) or (path.is_file() and h5py.is_hdf5(path))):
        return False
    with opened(path) as file:
        return ("obs" in file and "var" in file) or is_loom(path)


def is_array(element: Any) -> bool:
    return hasattr(element, "dtype")


def read_part(path: Path, key: str) -> Any:
    """One element of the file, such as `obs` or `raw/var`, whole."""
    # The warnings are about old layouts and repeated names.
    with warnings.catch_warnings(action="ignore"), opened(path) as file:
        if not is_array(file["obs"]):
            return ad.io.read_elem(file[key])
        # Before anndata 0.7 a table's categories lay elsewhere, so only the whole file makes sense.
        require_shape_within(path, cells=file["obs"].shape[0], genes=file["var"].shape[0])
        part = ad.read_zarr(path) if is_zarr(path) else ad.read_h5ad(path)
    for name in key.split("/"):
        part = getattr(part, name) if hasattr(part, name) else part[name]
    return part


def read_column(path: Path, table: Any, name: str, *, rows: str) -> Any:
    element = table[name]
    for array in [element] if is_array(element) else [element[part] for part in element]:
        require_within(path, rows, array.size)
    values = ad.io.read_elem(element)
    if "__categories" in table and name in table["__categories"]:  # anndata 0.7 and SeuratDisk
        return pd.Categorical.from_codes(values, ad.io.read_elem(table["__categories"][name]))
    return values


def read_annotations(path: Path, key: str, wanted: Collection[str] = ()) -> pd.DataFrame:
    """`obs`, `var` or `raw/var`. A column that cannot be read matters only if it is wanted."""
    with warnings.catch_warnings(action="ignore"), opened(path) as file:
        if is_loom(path):
            return loom_cells(path)
        if is_array(file["obs"]):
            return read_part(path, key)
        table, rows = file[key], "cells" if key == "obs" else "genes"
        index = table.attrs.get("_index", "_index")
        index = np.ravel(index).astype(str)[0]  # R writes it as an array of one
        names = read_column(path, table, index, rows=rows)
        frame = pd.DataFrame(index=pd.Index([*map(str, names)], dtype=object))
        for name in dict.fromkeys([*table, *filter(table.__contains__, wanted)]):
            if name in wanted:
                try:
                    frame[name] = read_column(path, table, name, rows=rows)
                except Exception as error:
                    raise InputError(
                        f"{path}: column {name!r} of {key} is damaged, or from a newer anndata "
                        f"({error}). Save it again as plain text or numbers."
                    ) from error
            elif name != index:
                with suppress(Exception):
                    frame[name] = read_column(path, table, name, rows=rows)
        return frame


def layers(path: Path) -> dict[str, str]:
    """Each value that `layer` can take, and the element that it stands for."""
    with opened(path) as file:
        found = {"X": "X"} if "X" in file else {}
        if "raw/X" in file or "raw.X" in file:
            found["raw"] = "raw/X"
        return found | {name: f"layers/{name}" for name in sorted(file.get("layers", []))}


def require_chunks(group: Any) -> None:
    """Zarr reads a missing file as zeros."""
    for array in (group["data"], group["indices"]):
        if array.size > 1 and array.nchunks_initialized < array.nchunks:
            raise ValueError(f"files are missing from {array.path}")


def blocks(path: Path, key: str) -> Iterator[sparse.csr_matrix]:
    with opened(path) as file:
        if is_array(file["obs"]):
            yield from row_blocks(sparse.csr_matrix(read_part(path, key)))
            return
        element = file[key]
        attributes = element.attrs
        if is_array(element):
            cells, genes = element.shape
        else:
            cells, genes = map(int, attributes.get("shape", attributes.get("h5sparse_shape")))
        require_shape_within(path, cells=cells, genes=genes, is_dense=is_array(element))
        if is_array(element):
            yield from row_blocks(element)
            return
        if is_zarr(path):
            require_chunks(element)
        form = attributes.get("encoding-type", attributes.get("h5sparse_format"))
        form = np.ravel(form).astype(str)[0].removesuffix("_matrix")
        if form == "csr":
            yield from stored_blocks(element, shape=(cells, genes))
        elif form == "csc":  # stored by gene, so that cells cannot be read alone
            require_within(path, "values to hold in memory", element["data"].size)
            by_gene = sparse.vstack(list(stored_blocks(element, shape=(genes, cells))))
            yield from row_blocks(by_gene.T.tocsr())
        else:
            raise ValueError(f"{key} is stored as {form!r}, not as a dense, CSR or CSC matrix")


def read_h5ad(path: Path, *, layer: str, gene_column: str | None = None) -> Matrix:
    if is_loom(path):
        return read_loom(path, layer=layer)

    def genes(key: str) -> pd.DataFrame:
        wanted = [gene_column] if gene_column else []
        return read_annotations(path, "raw/var" if key == "raw/X" else "var", wanted)

    cells = read_annotations(path, "obs").index
    return layered_matrix(path, layer, layers(path), cells, genes, partial(blocks, path))


def write_h5ad(
    path: Path, *, obs: pd.DataFrame, var: pd.DataFrame, counts: Iterable[sparse.csr_matrix]
) -> None:
    """Whole counts, under names that every version of anndata stores alike."""
    obs, var = (table.set_axis(pd.Index(list(table.index), dtype=object)) for table in (obs, var))
    write_in_blocks(path, obs=obs, var=var, blocks=counts, dtype=np.int32)
