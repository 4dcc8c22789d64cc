"""An AnnData's raw counts, checked and tidied exactly as the workflow does a file's."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from anndata import AnnData
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs.counts import Counts, checked_counts
from embryome.inputs.matrix import layered_matrix, row_blocks
from embryome.inputs.text import tidy
from embryome.names import name_order

WHERE = Path("The AnnData")


def raw_counts(adata: AnnData, settings: Mapping[str, Any]) -> Counts:
    """Its `blocks` are copies, and refuse values that are not whole numbers."""
    if not isinstance(adata, AnnData):
        raise InputError(f"Give an AnnData of raw counts, not a {type(adata).__name__}.")
    matrices = {name: adata.layers[name] for name in adata.layers if name is not None}
    matrices |= {} if adata.X is None else {"X": adata.X}
    matrices |= {} if adata.raw is None else {"raw": adata.raw.X}

    def blocks(layer: str) -> Iterator[sparse.csr_matrix]:
        values = matrices[layer]
        by_cell = values.tocsr() if sparse.issparse(values) else values
        return (block.copy() for block in row_blocks(by_cell))

    matrix = layered_matrix(
        WHERE,
        settings["layer"],
        {name: name for name in matrices},
        adata.obs_names,
        lambda layer: (adata.raw if layer == "raw" else adata).var,
        blocks,
    )
    counts = checked_counts(matrix, WHERE, settings)
    for note in counts.notes:
        logging.getLogger(__name__).info(note)
    return counts


def by_name(adata: AnnData) -> AnnData:
    """Its cells in the workflow's order. What is no AnnData is left for `raw_counts` to refuse."""
    if not isinstance(adata, AnnData):
        return adata
    order = name_order(map(tidy, adata.obs_names))
    return adata if (np.diff(order) > 0).all() else adata[order]
