"""An atlas's cells and genes in the order of their names, so that a file's own changes nothing."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from embryome.arrays import Ints
from embryome.inputs.counts import Counts
from embryome.names import name_order
from embryome.store.counts import BLOCK_CELLS


def with_genes_in_order(counts: Counts) -> Counts:
    order, columns = name_order(counts.genes.index), counts.gene_of_column
    places = np.where(columns < 0, columns, np.argsort(order)[columns])
    return replace(counts, genes=counts.genes.iloc[order], gene_of_column=places)


def rows_in_order(blocks: Iterable[sparse.csr_matrix], order: Ints) -> Iterator[sparse.csr_matrix]:
    """The rows `order` of all the blocks. They wait in a file, so that memory does not grow."""
    if (np.diff(order) > 0).all():
        yield from blocks
        return
    places, start = np.argsort(order), 0
    offsets: list[list[int]] = [[] for _ in range(0, len(order), BLOCK_CELLS)]
    with tempfile.TemporaryFile(prefix="embryome-") as file:
        for block in blocks:
            own = places[start : (start := start + block.shape[0])]
            for target in np.unique(own // BLOCK_CELLS):
                offsets[target].append(file.tell())
                goes_there = own // BLOCK_CELLS == target
                pickle.dump((own[goes_there], block[goes_there]), file)
        for parts in offsets:
            stored = []
            for offset in parts:
                file.seek(offset)
                stored.append(pickle.load(file))
            rows, matrices = zip(*stored, strict=True)
            yield sparse.vstack(matrices, format="csr")[np.argsort(np.concatenate(rows))]
