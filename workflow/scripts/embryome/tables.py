"""The workflow's own TSV files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

# Columns of names, which stay text even when they read `NA` or `001`.
NAME_COLUMNS = frozenset(
    """batch blastomere cell cell_a cell_b cell_type cluster domain embryo gene gene_name hub
    library mother name node pooled_as source stage target term time type_a type_b""".split()  # noqa: SIM905
)


def read_table(path: Path, *, text: Iterable[str] = ()) -> pd.DataFrame:
    """Only an empty field is missing. `text` names more columns to keep as text."""
    return pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys([*NAME_COLUMNS, *text], str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )


def read_tables(paths: Iterable[Path], *, text: Iterable[str] = ()) -> pd.DataFrame:
    """Several tables as one."""
    text = list(text)
    tables = [read_table(path, text=text) for path in paths]
    # An empty table has no column types, and would turn the others' numbers into objects.
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def read_stages(paths: Iterable[Path], stages: Iterable[str]) -> pd.DataFrame:
    """One table for each stage, as one that has the column `stage`."""
    tables = dict(zip(stages, map(read_table, paths), strict=True))
    return pd.concat(tables, names=["stage"]).reset_index("stage")


def write_table(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, sep="\t", index=False)
