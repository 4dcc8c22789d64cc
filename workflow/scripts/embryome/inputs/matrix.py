"""A count matrix that is read a block of cells at a time, whatever its format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy import sparse

from embryome.inputs.stored import BLOCK_CELLS

DENSE_BLOCK_VALUES = 2**24


@dataclass(frozen=True)
class Matrix:
    where: str  # the file and its field, for messages
    cells: pd.Index
    genes: pd.DataFrame  # indexed by name
    blocks: Callable[[], Iterator[sparse.csr_matrix]]
    advice: Callable[[], str] = lambda: ""  # where else in the file the counts may be


def row_blocks(values: Any) -> Iterator[sparse.csr_matrix]:
    """Blocks of a CSR matrix, or of a dense array in memory or on disk."""
    cells, genes = values.shape
    size = BLOCK_CELLS if sparse.issparse(values) else max(1, DENSE_BLOCK_VALUES // max(genes, 1))
    for start in range(0, cells, size):
        block = values[start : start + size]
        # SciPy's sparse matrices hold no half-precision numbers.
        yield sparse.csr_matrix(block.astype("float32") if block.dtype == "float16" else block)
