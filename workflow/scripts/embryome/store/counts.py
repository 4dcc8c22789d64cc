"""Reads the workflow's own counts.h5ad, a block of cells at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from embryome.arrays import Bools

BLOCK_CELLS = 4096


def in_scipy_type(values: Any) -> Any:
    """SciPy's sparse matrices hold no half-precision numbers."""
    return values.astype("float32") if values.dtype == "float16" else values


def csr_blocks(
    group: h5py.Group, *, shape: tuple[int, int], cells: int = BLOCK_CELLS
) -> Iterator[sparse.csr_matrix]:
    n_cells, n_genes = shape
    indptr = group["indptr"][:]
    for start in range(0, n_cells, cells):
        ends = indptr[start : start + cells + 1]
        span = slice(int(ends[0]), int(ends[-1]))
        parts = in_scipy_type(group["data"][span]), group["indices"][span], ends - ends[0]
        yield sparse.csr_matrix(parts, shape=(len(ends) - 1, n_genes))


def chunks(path: Path, *, cells: int = BLOCK_CELLS) -> Iterator[sparse.csr_matrix]:
    """Blocks of int32 counts in the cells' order, with sorted indices and no stored zeros."""
    with h5py.File(path) as file:
        yield from csr_blocks(file["X"], shape=file["X"].attrs["shape"], cells=cells)


def stored_size(path: Path) -> tuple[int, int, int]:
    """Its cells, its genes, and its counts above zero."""
    with h5py.File(path) as file:
        cells, genes = map(int, file["X"].attrs["shape"])
        return cells, genes, len(file["X/data"])


def beside(
    blocks: Iterable[sparse.csr_matrix], kept: Bools
) -> Iterator[tuple[sparse.csr_matrix, Bools]]:
    """Each block, with its own part of a flag for every cell."""
    start = 0
    for block in blocks:
        yield block, kept[start : (start := start + block.shape[0])]


def blocks_with_kept(counts: Path, kept: Bools) -> Iterator[tuple[sparse.csr_matrix, Bools]]:
    return beside(chunks(counts), kept)


def read_cells(counts: Path, chosen: Bools) -> sparse.csr_matrix:
    """In float32, and written straight to their place, so that they are never held twice."""
    with h5py.File(counts) as file:
        sizes, genes = np.diff(file["X/indptr"][:])[chosen], file["X"].attrs["shape"][1]
    data, indices, end = np.empty(sizes.sum(), np.float32), np.empty(sizes.sum(), np.int32), 0
    for block, rows in blocks_with_kept(counts, chosen):
        span = slice(end, end := end + (own := block[rows]).nnz)
        data[span], indices[span] = own.data, own.indices
    return sparse.csr_matrix((data, indices, np.append(0, sizes.cumsum())), (len(sizes), genes))
