"""The controls' working files: thinned tokens, the cells drawn, and each draw's network."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from embryome.atlas.networks.samples import ControlSample, DrawnNetwork

TYPES = [pa.string(), *[pa.int64()] * 4, *[pa.list_(pa.int32())] * 3, pa.list_(pa.float32())]
SCHEMA = pa.schema(zip(DrawnNetwork._fields, TYPES, strict=True))
ARRAYS = ["tokens", "source", "target", "weight"]


def write_sample(sample: ControlSample, path: Path) -> None:
    np.savez(path, balanced=sample.balanced, permuted=sample.permuted)


def read_sample(path: Path) -> ControlSample:
    with np.load(path) as stored:
        return ControlSample(stored["balanced"], stored["permuted"])


def write_networks(networks: Iterable[DrawnNetwork], path: Path) -> None:
    """One row group each, so that no more than one is ever held."""
    with pq.ParquetWriter(path, SCHEMA) as writer:
        for network in networks:
            writer.write_table(pa.Table.from_pylist([network._asdict()], SCHEMA))


def read_networks(path: Path, *, part: int, parts: int) -> Iterator[tuple[int, DrawnNetwork]]:
    """One of `parts` shares of the networks, each with its place in the file."""
    with pq.ParquetFile(path) as stored:
        for place in range(part, stored.num_row_groups, parts):
            row = stored.read_row_group(place)
            (facts,) = row.drop_columns(ARRAYS).to_pylist()
            arrays = {name: row[name][0].values.to_numpy() for name in ARRAYS}
            yield place, DrawnNetwork(**facts, **arrays)
