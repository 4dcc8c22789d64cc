"""The tables of a lineage's stages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import pandas as pd

from embryome.tables import read_table, write_table


class NamedPaths(Protocol):
    def __getitem__(self, name: str, /) -> Path: ...

    def get(self, name: str, /) -> Path | None: ...


def write_named(
    tables: Mapping[str, pd.DataFrame], paths: NamedPaths, *, stage: int | None = None
) -> None:
    """Each to the path of its name. A `stage` goes in front, so that stages can be stacked."""
    for name, table in tables.items():
        labelled = table if stage is None else table.assign(stage=stage)[["stage", *table.columns]]
        write_table(labelled, paths[name])


def read_caveat(signal: Path) -> str:
    """What a reader must know before trusting the stage's fits."""
    return str(read_table(signal, text=["caveat"]).caveat.fillna("").iloc[0])
