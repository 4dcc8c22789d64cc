"""A class of genes with its PCs, as it passes between the steps from residuals to modes."""

from pathlib import Path

import numpy as np

from embryome.lineage.modes.placement import NamedLayout, stage_layout
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.covariances import Cells
from embryome.maxent.resampling import NoisyCells
from embryome.store.stage_tables import NamedPaths
from embryome.tables import read_table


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
        known=named.known,
    )


def read_expression(path: Path) -> NamedExpression:
    with np.load(path) as saved:
        cells = Cells(saved["types"], saved["embryos"], len(saved["type_names"]))
        expression = NoisyCells(saved["mean"], saved["error"], cells, saved["components"])
        names = saved["genes"].tolist(), saved["type_names"].tolist()
        return NamedExpression(expression, *names, saved["known"])


def read_layout(paths: NamedPaths, *, copies: int) -> NamedLayout:
    """From `zygotic` and, if the cells have positions, `geometry` and `placement`."""
    relations, placement = (
        read_table(path) if (path := paths.get(name)) else None
        for name in ("geometry", "placement")
    )
    return stage_layout(read_expression(paths["zygotic"]), relations, placement, copies=copies)
