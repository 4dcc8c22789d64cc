"""The files that pass between the steps from residuals to modes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from embryome.lineage.geometry import Geometry
from embryome.lineage.modes.placement import NamedLayout, placed_layout, unplaced_layout
from embryome.maxent.covariances import Cells
from embryome.maxent.resampling import NoisyCells
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


@dataclass(frozen=True)
class NamedExpression:
    expression: NoisyCells
    genes: list[str]
    type_names: list[str]


def write_expression(named: NamedExpression, path: Path) -> None:
    expression = named.expression
    np.savez(
        path,
        mean=expression.mean,
        error=expression.error,
        types=expression.cells.types,
        embryos=expression.cells.embryos,
        components=expression.components,
        genes=np.array(named.genes, dtype=str),
        type_names=np.array(named.type_names, dtype=str),
    )


def read_expression(path: Path) -> NamedExpression:
    with np.load(path) as saved:
        cells = Cells(saved["types"], saved["embryos"], len(saved["type_names"]))
        expression = NoisyCells(saved["mean"], saved["error"], cells, saved["components"])
        return NamedExpression(expression, saved["genes"].tolist(), saved["type_names"].tolist())


def read_layout(job: Job) -> NamedLayout:
    """From the inputs `zygotic` and, if the cells have positions, `geometry` and `placement`."""
    named = read_expression(job.input["zygotic"])
    sample = named.expression.cells, named.type_names, len(named.expression.components)
    if job.input.get("placement") is None:
        return unplaced_layout(*sample)
    geometry = Geometry.from_table(read_table(job.input["geometry"]), sides=job.settings["copies"])
    rows = read_table(job.input["placement"])
    return placed_layout(*sample, geometry, dict(zip(rows.blastomere, rows.cell_type, strict=True)))


def read_caveat(job: Job) -> str:
    """What a reader must know before trusting the stage's fits, from the input `signal`."""
    return str(read_table(job.input["signal"], text=["caveat"]).caveat.fillna("").iloc[0])


def write_tables(job: Job, **tables: pd.DataFrame) -> None:
    """Each to the output of its name, with the stage in front so that stages can be stacked."""
    for name, table in tables.items():
        labelled = table.assign(stage=job.wildcards["stage"])
        write_table(labelled[["stage", *table.columns]], job.output[name])
