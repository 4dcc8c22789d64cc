"""Sets a stage's cell types on its geometry, as the cells of a maximum-entropy model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.lineage.geometry import Geometry
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.covariances import Cells
from embryome.maxent.terms import Layout

SIDES = ("right", "left")


@dataclass(frozen=True)
class NamedLayout:
    layout: Layout
    cell_names: Sequence[str]  # of one side
    type_names: Sequence[str]

    def whole_embryo(self) -> pd.DataFrame:
        """Every cell, in the order of J."""
        types = [self.type_names[cell_type] for cell_type in self.layout.types]
        side = pd.DataFrame({"blastomere": self.cell_names, "cell_type": types})
        sides = [side.assign(side=name) for name in SIDES[: self.layout.copies]]
        return pd.concat(sides, ignore_index=True)


def unplaced_layout(cells: Cells, type_names: Sequence[str], n_pcs: int) -> NamedLayout:
    """With no positions: as many cells of each type as any embryo has, and no contacts."""
    types = np.repeat(np.arange(cells.n_types), cells.counts.max(axis=0).astype(int))
    names = [f"cell {number + 1}" for number in range(len(types))]
    return NamedLayout(Layout(types, n_pcs), names, type_names)


def placed_layout(
    cells: Cells,
    type_names: Sequence[str],
    n_pcs: int,
    geometry: Geometry,
    placement: Mapping[str, str],
) -> NamedLayout:
    """`placement` gives each blastomere's cell type."""
    if set(placement) != set(geometry.blastomeres) or set(placement.values()) != set(type_names):
        raise InputError(
            f"the placement must give one of the types {', '.join(type_names)} to each of "
            f"{', '.join(geometry.blastomeres)}, and use every type. Check `type_names`."
        )
    types = np.array([list(type_names).index(placement[name]) for name in geometry.blastomeres])
    layout = Layout(
        types, n_pcs, geometry.sides, geometry.contacts, geometry.sisters, geometry.midline
    )
    for name, found, places in zip(type_names, cells.counts.max(axis=0), layout.sizes, strict=True):
        if found > places:
            raise InputError(
                f"an embryo has {found:.0f} cells of type {name}, which is placed on only "
                f"{places}. Check `type_names` and `sides`."
            )
    return NamedLayout(layout, geometry.blastomeres, type_names)


def stage_layout(
    zygotic: NamedExpression,
    relations: pd.DataFrame | None,
    placement: pd.DataFrame | None,
    *,
    copies: int,
) -> NamedLayout:
    """From a stage's contacts and each blastomere's type, or from neither."""
    sample = zygotic.expression.cells, zygotic.type_names, len(zygotic.expression.components)
    if relations is None or placement is None:
        return unplaced_layout(*sample)
    types = dict(zip(placement.blastomere, placement.cell_type, strict=True))
    return placed_layout(*sample, Geometry.from_table(relations, sides=copies), types)
