"""The genes' cosine moments as Parquet, a time point at a time, since all of them are large."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("time", "embryo", "level", "name", "gene")]
    + [("cells", pa.int32()), ("similarity", pa.float32()), ("variance", pa.float32())]
)


def write_cosines(time_points: Iterable[pd.DataFrame], path: Path) -> None:
    with pq.ParquetWriter(path, SCHEMA) as writer:
        for table in time_points:
            writer.write_table(pa.Table.from_pandas(table, SCHEMA, preserve_index=False))


def read_cosines(paths: Sequence[Path], cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """In order, the time points of `cells` that have any rows."""
    stored = ds.dataset(paths)
    for time in cells.sort_values("time_order")["time"].dropna().unique():
        if len(table := stored.to_table(filter=ds.field("time") == time)):
            yield table.to_pandas()
