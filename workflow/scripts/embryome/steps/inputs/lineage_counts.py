"""Writes a lineage dataset's raw counts, with each cell's embryo, stage and mother."""

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import in_order_of
from embryome.inputs.counts import Counts, open_counts
from embryome.inputs.h5ad import write_h5ad
from embryome.inputs.lineage_cells import embryo_table, read_lineage_cells
from embryome.inputs.messages import some
from embryome.steps.job import Job


def open_lineage(job: Job) -> tuple[Counts, pd.DataFrame, pd.DataFrame]:
    """The counts, their cells and their embryos."""
    path, sheet = job.input["counts"], job.input.get("cells")
    listed = read_lineage_cells(job.settings["columns"], counts=path, sheet=sheet)
    counts = open_counts(path, job.settings, listed=listed.index)
    cells = in_order_of(counts.cells, listed, sheet or path)
    if len(absent := listed.index.difference(cells.index, sort=False)):
        counts.notes.append(f"Cells of the sheet with no counts ({len(absent):,}): {some(absent)}.")
    is_empty = [total == 0 for block in counts.blocks() for total in block.getnnz(axis=1)]
    if any(is_empty):
        raise InputError(
            f"{path} has no counts at all for {some(cells.index[is_empty])}. Remove those cells "
            "from the sheet, and set `only_listed_cells: true`."
        )
    return counts, cells, embryo_table(cells, sides=job.settings["sides"], path=sheet or path)


def run(job: Job) -> None:
    counts, cells, _ = open_lineage(job)
    for note in counts.notes:
        job.tell(note)
    obs = cells.astype({name: object for name in cells if name != "stage"})
    for name in obs.columns.drop("stage"):
        obs[name] = pd.Categorical(obs[name], pd.Index(sorted(set(obs[name])), dtype=object))
    write_h5ad(job.output["counts"], obs=obs, var=counts.genes, counts=counts.blocks())
