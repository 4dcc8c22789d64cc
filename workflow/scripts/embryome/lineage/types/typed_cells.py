"""One stage's expression, with each cell's type."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.arrays import Floats, Ints
from embryome.lineage.geometry import natural_order
from embryome.lineage.name_order import in_name_order


@dataclass(frozen=True)
class TypedCells:
    expression: Floats
    error: Floats
    genes: pd.DataFrame
    cells: pd.DataFrame
    labels: Ints  # indices into `types`
    types: list[str]

    @classmethod
    def of(cls, expression: AnnData, cell_types: pd.DataFrame) -> Self:
        """`cell_types` has the columns `cell`, `embryo` and `cell_type`, in any order of rows."""
        expression = in_name_order(expression)
        cells = cell_types.set_index("cell").loc[list(expression.obs_names)].reset_index()
        cells["mother"] = expression.obs.reindex(columns=["mother"]).mother.to_numpy()
        cells["provisional"] = cells.get("provisional", False)
        for name in ("blastomere", "side"):
            cells[name] = cells[name].astype(object).fillna("") if name in cells else ""
        types = sorted(set(cells.cell_type), key=natural_order)
        mean, error = (np.asarray(x, float) for x in (expression.X, expression.layers["error"]))
        labels = pd.Index(types).get_indexer(cells.cell_type)
        return cls(mean, error, expression.var, cells, labels, types)

    def pooled(self, pools: Mapping[str, str]) -> Self:
        """Each type that `pools` names takes the name of its pool."""
        cells = self.cells.assign(cell_type=[pools.get(t, t) for t in self.cells.cell_type])
        types = sorted(set(cells.cell_type), key=natural_order)
        labels = pd.Index(types).get_indexer(cells.cell_type)
        return replace(self, cells=cells, labels=labels, types=types)
