"""Reads the workflow's own counts.h5ad, a block of cells at a time."""

from collections.abc import Iterator
from pathlib import Path

import h5py
from scipy import sparse

BLOCK_CELLS = 4096


def csr_blocks(group: h5py.Group, *, cells: int = BLOCK_CELLS) -> Iterator[sparse.csr_matrix]:
    n_cells, n_genes = group.attrs["shape"]
    indptr = group["indptr"][:]
    for start in range(0, n_cells, cells):
        ends = indptr[start : start + cells + 1]
        span = slice(ends[0], ends[-1])
        parts = group["data"][span], group["indices"][span], ends - ends[0]
        yield sparse.csr_matrix(parts, shape=(len(ends) - 1, n_genes))


def chunks(path: Path, *, cells: int = BLOCK_CELLS) -> Iterator[sparse.csr_matrix]:
    """Blocks of int32 counts in the cells' order, with sorted indices and no stored zeros."""
    with h5py.File(path) as file:
        yield from csr_blocks(file["X"], cells=cells)
