"""Writes each cell's mapping rate, and whether it is kept."""

import numpy as np
import pandas as pd

from embryome.inputs.lineage_cells import read_lineage_cells
from embryome.inputs.mapping import Mapped, judge_cells, sum_runs
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def read_batches(job: Job) -> tuple[Mapped, pd.DataFrame, list[str]]:
    """The summed counts, their cells and their genes."""
    sheet = job.input["cells"]
    cells = read_lineage_cells(job.settings["columns"], counts=sheet, sheet=sheet)
    genes = job.input["genes"].read_text(encoding="utf-8").splitlines()
    runs = read_table(job.input["runs"], text=["batch"])
    batches = {}
    for path in job.input.all("batches"):
        with np.load(path) as arrays:
            batches[path.stem] = dict(arrays)
    return sum_runs(batches, runs, cells.index, len(genes)), cells, genes


def run(job: Job) -> None:
    mapped, cells, _ = read_batches(job)
    rates = judge_cells(mapped, **job.settings["star"])
    table = cells[["embryo", "stage"]].reset_index(names="cell").join(rates)
    write_table(table, job.output["rates"])
