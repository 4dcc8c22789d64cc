"""Cosine moments of each gene's embeddings within groups of cells, on the embeddings' device."""

from collections.abc import Iterator

import numpy as np
import torch

from embryome.arrays import Floats, Ints
from embryome.atlas.similarity.cosines import pair_moments
from embryome.model.hardware import rows_per_batch

CPU_BLOCK_ENTRIES, GPU_BLOCK_ENTRIES = 2**20, 2**27
COPIES_OF_BLOCK = 6  # that `pair_moments` and its arguments hold at most
MAX_PADDING = 1.25


def blocks_of_like_size(sizes: Ints, *, max_rows: int) -> Iterator[Ints]:
    """Indices of the groups with two rows or more, in blocks that need little padding."""
    order = np.argsort(sizes, kind="stable")
    ascending = sizes[order]
    start = int(np.searchsorted(ascending, 2))
    while start < len(order):
        longest = int(ascending[start] * MAX_PADDING)
        stop = int(np.searchsorted(ascending, longest, side="right"))
        stop = min(stop, start + max(1, max_rows // longest))
        yield order[start:stop]
        start = stop


def grouped_moments(units: torch.Tensor, keys: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """Each distinct key, its number of rows, and the mean and variance of their cosines.

    Rows with a negative key are left out. A key with a single row has no pair, and gets NaN.
    """
    order = np.argsort(keys, kind="stable")[np.count_nonzero(keys < 0) :]
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    device, width = units.device, units.shape[1]
    rows = torch.from_numpy(order).to(device)

    moments = torch.full((2, len(sizes)), torch.nan, dtype=units.dtype, device=device)
    entries = CPU_BLOCK_ENTRIES if device.type == "cpu" else GPU_BLOCK_ENTRIES
    row_bytes = COPIES_OF_BLOCK * width * units.element_size()
    max_rows = min(entries // width, rows_per_batch(device, row_bytes=row_bytes))
    for block in blocks_of_like_size(sizes, max_rows=max_rows):
        index, first, size = torch.from_numpy(np.stack([block, starts[block], sizes[block]])).to(
            device
        )
        steps = torch.arange(int(sizes[block[-1]]), device=device)
        present = steps < size[:, None]
        padded = units.index_select(0, rows[first[:, None] + steps * present].ravel())
        padded = padded.view(len(block), len(steps), width)
        moments[:, index] = torch.stack(pair_moments(padded, present.to(units.dtype)))
    mean, variance = moments.cpu().numpy()
    return keys[order[starts]], sizes, mean, variance


def plan_shards(occurrences: Ints, *, max_rows: int) -> Ints:
    """A shard number for each gene. A shard exceeds `max_rows` by less than its last gene."""
    return np.unique((occurrences.cumsum() - occurrences) // max_rows, return_inverse=True)[1]
