"""The genes' cosine moments as Parquet, a time point at a time, since all of them are large."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

NAMES = ["time", "embryo", "level", "name", "gene"]
SCHEMA = pa.schema(
    [(name, pa.dictionary(pa.int32(), pa.string())) for name in NAMES]
    + [("cells", pa.int32()), ("similarity", pa.float32()), ("variance", pa.float32())]
)


def write_cosines(time_points: Iterable[pd.DataFrame], path: Path) -> None:
    with pq.ParquetWriter(path, SCHEMA, use_dictionary=NAMES) as writer:
        for table in time_points:
            writer.write_table(pa.Table.from_pandas(table, SCHEMA, preserve_index=False))


def read_cosines(paths: Sequence[Path], cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """In order, the time points of `cells` that have any rows. A row group holds only one."""
    files = [pq.ParquetFile(path, read_dictionary=NAMES) for path in paths]
    groups = [
        (file.metadata.row_group(number).column(0).statistics.min, file, number)
        for file in files
        for number in range(file.num_row_groups)
        if file.metadata.row_group(number).num_rows
    ]
    for time in cells.sort_values("time_order")["time"].dropna().unique():
        if parts := [file.read_row_group(at) for own, file, at in groups if own == time]:
            table = pa.concat_tables(parts).to_pandas()
            yield table.assign(**{name: in_order(table[name]) for name in NAMES})


def in_order(names: pd.Series) -> pd.Series:
    return names.cat.reorder_categories(names.cat.categories.sort_values())
