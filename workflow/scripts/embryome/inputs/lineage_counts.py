"""A lineage dataset's counts, joined to its cells and embryos."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import in_order_of
from embryome.inputs.counts import Counts, open_counts
from embryome.inputs.gene_table import with_table_names
from embryome.inputs.lineage_cells import embryo_table, read_lineage_cells
from embryome.inputs.messages import some


def open_lineage(
    path: Path, settings: Mapping[str, Any], *, sheet: Path | None, gene_table: Path | None = None
) -> tuple[Counts, pd.DataFrame, pd.DataFrame]:
    """The counts, their cells and their embryos."""
    listed = read_lineage_cells(settings["columns"], counts=path, sheet=sheet)
    counts = open_counts(path, settings, listed=listed.index)
    counts = replace(counts, genes=with_table_names(counts.genes, gene_table))
    cells = in_order_of(counts.cells, listed, sheet or path)
    if len(absent := listed.index.difference(cells.index, sort=False)):
        counts.notes.append(f"Cells of the sheet with no counts ({len(absent):,}): {some(absent)}.")
    is_empty = [total == 0 for block in counts.blocks() for total in block.getnnz(axis=1)]
    if any(is_empty):
        raise InputError(
            f"{path} has no counts at all for {some(cells.index[is_empty])}. Remove those cells "
            "from the sheet, and set `only_listed_cells: true`."
        )
    return counts, cells, embryo_table(cells, sides=settings["sides"], path=sheet or path)


def as_obs(cells: pd.DataFrame) -> pd.DataFrame:
    """With names as categories, which every version of anndata stores alike."""
    obs = cells.astype({name: object for name in cells if name != "stage"})
    for name in obs.columns.drop("stage"):
        obs[name] = pd.Categorical(obs[name], pd.Index(sorted(set(obs[name])), dtype=object))
    return obs
