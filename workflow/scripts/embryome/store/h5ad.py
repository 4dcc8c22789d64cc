"""Writes an h5ad a block of cells at a time, so that memory does not grow with their number."""

from collections.abc import Iterable
from pathlib import Path

import anndata as ad
import h5py
import numpy as np
import pandas as pd
from numpy.typing import DTypeLike
from scipy import sparse


def write_in_blocks(
    path: Path,
    *,
    obs: pd.DataFrame,
    var: pd.DataFrame,
    blocks: Iterable[sparse.csr_matrix],
    dtype: DTypeLike,
) -> None:
    ad.AnnData(obs=obs, var=var).write_h5ad(path)
    options = {"indptr_dtype": np.int64, "chunks": (2**15,)}
    with h5py.File(path, "a") as file:
        empty = sparse.csr_matrix((0, len(var)), dtype=dtype)
        ad.io.write_elem(file, "X", empty, dataset_kwargs=options)
        stored = ad.io.sparse_dataset(file["X"])
        for block in blocks:
            stored.append(block)
