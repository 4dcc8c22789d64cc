"""Reads the counts a block at a time, with each block's share of a mark on the cells."""

from collections.abc import Iterator
from pathlib import Path

from scipy.sparse import csr_matrix

from embryome.arrays import Bools
from embryome.inputs.stored import chunks


def blocks_with_kept(counts: Path, kept: Bools) -> Iterator[tuple[csr_matrix, Bools]]:
    start = 0
    for block in chunks(counts):
        yield block, kept[start : (start := start + block.shape[0])]
