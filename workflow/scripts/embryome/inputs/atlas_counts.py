"""An atlas's counts, without its cells' labels, so that reading those retrains no model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from embryome.errors import InputError
from embryome.inputs.cell_sheet import in_order_of, read_cell_sheet
from embryome.inputs.counts import Counts, open_counts


def open_atlas(path: Path, settings: Mapping[str, Any], *, sheet: Path | None) -> Counts:
    if sheet is None:
        return open_counts(path, settings)
    listed = read_cell_sheet(sheet, cell=settings["columns"]["cell"])
    counts = open_counts(path, settings, listed=listed.index)
    if sheet.samefile(path):
        raise InputError(
            f"{sheet} is both `counts` and `cells`, so the cells' labels would count as genes. "
            "Move those columns to a sheet of their own."
        )
    in_order_of(counts.cells, listed, sheet)  # what the sheet lacks may be no cell at all
    return counts
