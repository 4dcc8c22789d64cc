"""A count matrix that is read a block of cells at a time, whatever its format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs.messages import suggest
from embryome.store.counts import BLOCK_CELLS, csr_blocks, in_scipy_type

DENSE_BLOCK_VALUES = 2**24


@dataclass(frozen=True)
class Matrix:
    where: str  # the file and its field, for messages
    cells: pd.Index
    genes: pd.DataFrame  # indexed by name
    blocks: Callable[[], Iterator[sparse.csr_matrix]]
    advice: Callable[[], str] = lambda: ""  # where else in the file the counts may be
    findings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what to tell the user


def row_blocks(values: Any) -> Iterator[sparse.csr_matrix]:
    """Blocks of a CSR matrix, or of a dense array in memory or on disk."""
    cells, genes = values.shape
    size = BLOCK_CELLS if sparse.issparse(values) else max(1, DENSE_BLOCK_VALUES // max(genes, 1))
    for start in range(0, cells, size):
        yield sparse.csr_matrix(in_scipy_type(values[start : start + size]))


def stored_blocks(group: Any, *, shape: tuple[int, int]) -> Iterator[sparse.csr_matrix]:
    """Blocks of a user's CSR matrix on disk. SciPy would crash on an index that is out of range."""
    if group["indptr"].shape != (shape[0] + 1,):
        raise ValueError("the matrix has another shape than it states")
    ends = group["indptr"][:].astype(np.int64)
    steps, sizes = np.diff(ends), {group["data"].size, group["indices"].size}
    if ends[0] or sizes != {ends[-1]} or (steps < 0).any() or (steps > 2 * shape[1]).any():
        raise ValueError("the parts of the sparse matrix do not fit together")
    for block in csr_blocks(group, shape=shape):
        block.check_format(full_check=True)
        yield block


def layered_matrix(
    path: Path,
    layer: str,
    choices: Mapping[str, str],
    cells: pd.Index,
    genes: Callable[[str], pd.DataFrame],
    blocks: Callable[[str], Iterator[sparse.csr_matrix]],
) -> Matrix:
    """One of a file's matrices. `choices` gives each layer's key for `genes` and `blocks`."""

    def advice() -> str:
        for name, key in choices.items():
            values = next(blocks(key), sparse.csr_matrix((0, 0))).data if name != layer else []
            if len(values) and np.all((np.round(values) == values) & (np.min(values) >= 0)):
                return f"Layer {name!r} looks like counts: set `layer: {name}`."
        return "No other layer of the file looks like counts."

    if layer not in choices:
        raise InputError(f"{path} has no layer {layer!r}. {suggest(layer, choices)} {advice()}")
    key = choices[layer]
    return Matrix(f"{path} ({key or layer})", cells, genes(key), lambda: blocks(key), advice)
