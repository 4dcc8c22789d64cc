"""A sparse matrix times a narrow dense one, with SciPy's sums but a cached tile at a time."""

import numba
import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints

TILE_BYTES, ROWS_PER_TILE = 2**18, 512


@numba.njit(cache=True, nogil=True)
def add_products(
    ends: Ints,
    columns: Ints,
    entries: Floats,
    values: Floats | None,
    rows: Ints,
    dense: Floats,
    sums: Floats,
    is_transposed: bool,
) -> None:
    """Unsigned indices spare the loop numba's check for negative ones."""
    size, width = len(sums if is_transposed else dense), sums.shape[1]
    step = max(1, TILE_BYTES // (4 * width))
    at = np.empty(ROWS_PER_TILE, np.uint64)
    for top in range(0, len(rows), ROWS_PER_TILE):
        for left in range(0, size, step):
            for row in range(top, min(top + ROWS_PER_TILE, len(rows))):
                entry = at[row - top] if left else np.uint64(ends[rows[row]])
                end = np.uint64(ends[rows[row] + 1])
                while entry < end and columns[entry] < left + step:
                    value = entries[entry] if values is None else values[np.uint32(entries[entry])]
                    source, target = np.uint32(columns[entry]), np.uint32(row)
                    if is_transposed:
                        source, target = target, source
                    for place in range(width):
                        sums[target, place] += value * dense[source, place]
                    entry += np.uint64(1)
                at[row - top] = entry


def product(
    matrix: csr_matrix, dense: Floats, rows: Ints | None, values: Floats | None, is_transposed: bool
) -> Floats:
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    sizes = (len(rows), matrix.shape[1])[:: -1 if is_transposed else 1]
    if len(dense) != sizes[1]:
        raise ValueError(f"a matrix of shape {sizes} cannot multiply {len(dense)} rows")
    sums, dense = np.zeros((sizes[0], dense.shape[1]), dense.dtype), np.ascontiguousarray(dense)
    if sums.size:
        parts = matrix.indptr, matrix.indices, matrix.data
        add_products(*parts, values, rows, dense, sums, is_transposed)
    return sums


def over_columns(
    matrix: csr_matrix, dense: Floats, *, rows: Ints | None = None, values: Floats | None = None
) -> Floats:
    """`matrix[rows] @ dense`. With `values`, each entry stands for the value at that place."""
    return product(matrix, dense, rows, values, False)


def over_rows(
    matrix: csr_matrix, dense: Floats, *, rows: Ints | None = None, values: Floats | None = None
) -> Floats:
    """`matrix[rows].T @ dense`, likewise."""
    return product(matrix, dense, rows, values, True)
