"""STAR's counts for a batch of runs, in a file that is named after the batch."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from embryome.arrays import Ints


def write_batch(
    path: Path, *, reads: Sequence[int], mapped: int, counts: Sequence[tuple[int, int, int]]
) -> None:
    entries = np.array(counts, dtype=np.int64).reshape(-1, 3)
    np.savez(path, reads=reads, mapped=mapped, counts=entries)


def read_batches(paths: Iterable[Path]) -> dict[str, dict[str, Ints]]:
    batches = {}
    for path in paths:
        with np.load(path) as arrays:
            batches[path.stem] = dict(arrays)
    return batches
